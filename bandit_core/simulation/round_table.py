"""A run as a table with one row per round."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from ..formatting import escape_formula
from ..numerics import confidence
from ..table_writer import Columns, write_blocks
from .kernel_arrays import LAST, PLAYED_ARM
from .scenario import ROUNDS, Scenario
from .simulator import Simulator, estimate_round_seconds

_MAX_BLOCK_CELL_COUNT, _MAX_BLOCK_SECONDS = 2**20, 0.2


def round_blocks(scenario: Scenario, rounds: int) -> Iterator[dict[str, np.ndarray]]:
    """Simulate `scenario`, and yield every round in blocks of bounded size.

    Args:
        scenario: The run to simulate.
        rounds: The number of rounds, from 0 to 10⁹. With 0 there is one empty block.

    Yields:
        Consecutive rounds as a dict of equally long 1-D arrays: `round` (from 1), `arm` (its
        index), `a1` to `a{d}` (its vector), `reward`, and the values after the round of `rho`,
        `log_det_v`, `log_z` and the cumulative `regret`. With `arm_names`, `arm_name` follows
        `arm`. With `feature_names`, the vector's columns are `a_` and each feature's name.

    Raises:
        InputError: `rounds` is not an integer in that range.
    """
    return _generate_blocks(Simulator(scenario), ROUNDS.parse_value("rounds", rounds), False)


def write_rounds(
    simulator: Simulator, rounds: int, file: BinaryIO, as_parquet: bool = False
) -> Iterator[int]:
    """Advance a new `simulator` by `rounds` and write its table, yielding the row count so far."""
    blocks = _generate_blocks(simulator, rounds, escapes_formulas=not as_parquet)
    has_names = bool(simulator.scenario.arm_names or simulator.scenario.feature_names)
    # Dictionary encoding only costs time here, since few values repeat.
    return write_blocks(blocks, file, as_parquet, use_dictionary=False, quotes_text=has_names)


def _generate_blocks(
    simulator: Simulator, round_count: int, escapes_formulas: bool
) -> Iterator[Columns]:
    scenario = simulator.scenario
    arm_names = np.array(
        [escape_formula(name) if escapes_formulas else name for name in scenario.arm_names or ()],
        np.dtypes.StringDType(),
    )
    # The prefix prevents a formula in the header, and a collision with another column's name.
    vector_columns = [f"a_{name}" for name in scenario.feature_names or ()] or [
        f"a{i + 1}" for i in range(scenario.d)
    ]
    block_size = min(
        _MAX_BLOCK_CELL_COUNT // (scenario.d + 12),
        int(_MAX_BLOCK_SECONDS / estimate_round_seconds(scenario)),
    )
    for start in range(0, max(round_count, 1), block_size):
        stop = min(start + block_size, round_count)
        simulator.start_recording(np.arange(start, stop) + 1)
        simulator.play_rounds(stop - start)
        points = simulator.recording.points[0, :, LAST]
        arm_vectors = simulator.recording.vectors[0, :, PLAYED_ARM]
        yield {
            "round": points["round"],
            "arm": points["arm"],
            **({"arm_name": arm_names[points["arm"]]} if scenario.arm_names else {}),
            **dict(zip(vector_columns, arm_vectors.T, strict=True)),
            "reward": points["reward"],
            "rho": confidence.compute_radius(points["gain"], scenario),
            "log_det_v": confidence.compute_log_det_v(points["gain"], scenario.d, scenario),
            "log_z": points["log_z"],
            "regret": points["regret"],
        }
