"""The arms and θ* that a viewer is editing, which may be invalid until they are applied."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bandit_core.errors import InputError
from bandit_core.formatting import quote_value
from bandit_core.settings.validators import VectorValidator
from bandit_core.simulation.run import Run
from bandit_core.simulation.scenario import Scenario
lazy from bandit_core.simulation.arm_table import ArmTable, convert_arm_table

BERNOULLI_NOISE = 0.5  # R for a reward in [0, 1]
_MAX_SUGGESTED_MEAN = 0.5


@dataclass(frozen=True)
class ArmDraft:
    """`columns` and `theta` have an entry for each of `feature_names`. None is a blank cell."""

    arm_names: Sequence[str | None]
    feature_names: Sequence[str]
    columns: Sequence[Sequence[float | None]]
    theta: Sequence[float | None]

    @classmethod
    def from_scenario(cls, scenario: Scenario) -> ArmDraft:
        """Random arms and a random θ* are shortened to three decimals."""
        environment = Run(scenario).world
        vectors = scenario.arm_vectors or _truncate_decimals(environment.first_arms)
        return cls(
            [scenario.get_arm_name(i) for i in range(scenario.arms)],
            [scenario.get_feature_name(i) for i in range(scenario.d)],
            np.transpose(vectors).tolist(),
            scenario.theta or _truncate_decimals(environment.theta_star).tolist(),
        )

    def load_table(self, table: ArmTable) -> ArmDraft:
        """Replace the arms. θ* keeps its entries by name, or is suggested if no name matches."""
        theta_by_name = dict(zip(self.feature_names, self.theta, strict=True))
        vectors = np.array(table.arm_vectors)
        theta = [theta_by_name.get(name, 0.0) for name in table.feature_names]
        if theta_by_name.keys().isdisjoint(table.feature_names):
            theta = list(_suggest_theta(vectors))
        return ArmDraft(table.arm_names, table.feature_names, vectors.T.tolist(), theta)

    def select_features(self, features: Mapping[int, tuple[str, float | None]]) -> ArmDraft:
        """Keep the columns at the keys of `features`, which gives each one's name and θ* entry.

        A key past the last column adds a column of zeros.
        """
        zeros = [0.0] * len(self.arm_names)
        return replace(
            self,
            feature_names=[name for name, _ in features.values()],
            columns=[self.columns[i] if i < len(self.columns) else zeros for i in features],
            theta=[entry for _, entry in features.values()],
        )

    def create_scenario(self, base: Scenario, is_bernoulli: bool) -> Scenario:
        """Return `base` with these arms and θ*, or raise an `InputError` that names the cell."""
        names = [name.strip() for name in self.feature_names]
        for index, (name, entry) in enumerate(zip(names, self.theta, strict=True)):
            if not name or name in names[:index]:
                problem = f"{quote_value(name)} is used twice" if name else "the name is blank"
                raise InputError(f"θ*, row {index + 1}, column 'feature': {problem}.")
            validator = VectorValidator.entry_validator
            if entry is None or not validator.low <= entry <= validator.high:
                raise InputError(f"θ* of {quote_value(name)} must be {validator.expected}.")
        name_column = "name"
        while name_column in names:
            name_column += "_"
        arm_names = [name or "" for name in self.arm_names]
        table = convert_arm_table(
            {name_column: arm_names} | dict(zip(names, self.columns, strict=True))
        )
        changes = dict.fromkeys(("d", "arms", "theta_norm", "fresh_arms")) | table._asdict()
        if table.arm_names != tuple(map(base.get_arm_name, range(base.arms))):
            changes["choices"] = None  # they are indices into the old table
        if is_bernoulli != (base.noise_kind == "bernoulli"):
            changes["noise_kind"] = "bernoulli" if is_bernoulli else None
            changes |= {"noise": BERNOULLI_NOISE if is_bernoulli else None, "true_noise": None}
        return base.copy_with(**changes, theta=self.theta)


def remove_own_arms(scenario: Scenario) -> Scenario:
    """Return `scenario` with random arms and a random θ*."""
    names = ["arm_vectors", "arm_names", "feature_names", "theta", "theta_norm", "choices"]
    names += ["arms", "d", *(["noise_kind", "noise"] if scenario.noise_kind == "bernoulli" else [])]
    return scenario.copy_with(**dict.fromkeys(names))


def _truncate_decimals(values: np.ndarray) -> np.ndarray:
    """Round towards zero, so that no norm grows past m₂."""
    return np.trunc(1000 * values) / 1000 + 0.0  # adding zero removes −0


def _suggest_theta(vectors: np.ndarray) -> list[float]:
    """Return a θ* shorter than 1, with means in [0, 1] if no feature is negative."""
    d = vectors.shape[1]
    scales = np.maximum(abs(vectors).max(axis=0), 1)
    theta = np.linspace(1, 1 / d, d) / scales
    theta *= _MAX_SUGGESTED_MEAN / max(abs(vectors @ theta).max(), math.hypot(*theta))
    return [float(f"{entry:.2g}") for entry in theta]
