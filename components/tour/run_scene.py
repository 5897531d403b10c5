"""The frame provider of a simulated scene, which shows Live's panels with the story's labels."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import cast

from bandit_core.numerics import confidence
from bandit_core.simulation.run_frames import RunFrame
from bandit_core.simulation.scenario import Scenario

from ..charts.frame_batch import FrameBatch
from ..charts.panels.arm_choice import build_arm_choice_panel
from ..charts.panels.arm_picker import build_arm_picker_panel
from ..charts.panels.ellipse_2d import build_ellipse_panel
from ..charts.panels.regret import build_regret_panel
from ..charts.panels.z_statistic import build_z_panel
from ..charts.projected_data import ProjectedData
from ..live.frame_sampler import FrameSampler
from ..live.live_provider import LiveFrameProvider
from ..live.run_board import get_frame_tone, project_run
from ..player.board_spec import Action, Board, Figure, Panel
from ..player.frame_values import PiecewiseConstant
from ..player.protocol import FrameRequest
from . import scene_labels as labels
from .caption_values import compute_run_caption_values
from .fixed_time_panel import build_fixed_time_panel
from .scene_board import build_scene_board
from .scene_sliders import create_scene_sliders
from .story import LAST_VISITOR, OFFERS, SCENES, SceneVariant

_OFFER_ACTIONS = [
    Action(f"choose:{index}", name, keys=(str(index + 1),), tooltip=f"Key {index + 1}")
    for index, name in enumerate(OFFERS)
]


class RunSceneProvider(LiveFrameProvider):
    def __init__(self, scene_index: int) -> None:
        self.scene_index, self.scene = scene_index, SCENES[scene_index]
        super().__init__(self.scene.create_scenario(), LAST_VISITOR)
        self._initial_sampler = FrameSampler(self.sampler.scenario)
        self.is_by_hand = self.scene.controls == "offers"

    @property
    def identity(self) -> str:
        return f"{self.scene_index}-{super().identity}"

    @property
    def variant(self) -> SceneVariant | None:
        """The scene's variant whose scenario is the current one, if any."""
        scene, scenario = self.scene, self.sampler.scenario
        return next((v for v in scene.variants if scene.create_scenario(v) == scenario), None)

    def toggle_variant(self, variant: SceneVariant) -> None:
        self.set_scenario(self.scene.create_scenario(None if variant is self.variant else variant))

    def set_scenario(self, scenario: Scenario) -> None:
        """The scene's initial run is drawn in grey, if the change is to the analysis or policy."""
        super().set_scenario(scenario)
        initial = self._initial_sampler.scenario
        is_comparable = scenario != initial and all(
            getattr(scenario, name) == getattr(initial, name) for name in ("seed", "true_noise")
        )
        self.previous_sampler = self._initial_sampler if is_comparable else None

    def build_board(
        self, batch: FrameBatch, previous_run: FrameBatch | None, request: FrameRequest
    ) -> Board:
        scene, scenario, variant = self.scene, self.sampler.scenario, self.variant
        frames = cast(list[RunFrame], batch.frames)
        if scene.controls:
            batch = replace(batch, keyframes=[])  # their outlines would obscure the grey one
        data = project_run(
            self.sampler, batch, self.projection, request, previous_run, labels.AXIS_TITLES
        )
        data = replace(data, shows_arms=False)
        captions = PiecewiseConstant(
            scene.caption.format_map(compute_run_caption_values(scenario, frame, half_width))
            for frame, half_width in zip(frames, data.sets.half_widths[:, 1], strict=True)
        )
        tones = PiecewiseConstant(
            "plain" if tone == "good" else tone for tone in map(get_frame_tone, frames)
        )
        seed_reason = (variant and variant.seed_reason) or scene.seed_reason
        board = build_scene_board(
            self.scene_index,
            captions,
            tones,
            self._build_panels(data),
            _OFFER_ACTIONS if scene.controls == "offers" else self._create_variant_actions(variant),
            seed_reason and f"We chose this simulated shop because {seed_reason}.",
        )
        sliders = create_scene_sliders(scenario) if scene.controls == "sliders" else []
        return replace(board, sliders=sliders)

    def _create_variant_actions(self, active_variant: SceneVariant | None) -> list[Action]:
        return [
            Action(
                f"variant:{index}",
                variant.label,
                keys=() if index else ("t", "T"),
                tooltip=None if index else "Key T",
                pressed=variant is active_variant,
            )
            for index, variant in enumerate(self.scene.variants)
        ]

    def _build_panels(self, data: ProjectedData) -> list[Panel]:
        scenario, margin = self.sampler.scenario, self.scene.viewport_margin
        batch, previous_run = data.batch, data.previous_run
        radius = confidence.compute_fixed_time_radius(scenario.d, scenario.delta, scenario.noise)
        builders: dict[str, Callable[[], Panel]] = {
            "ellipse": lambda: build_ellipse_panel(data, labels.ELLIPSE_LABELS, None, margin),
            "lagged ellipses": lambda: build_ellipse_panel(
                data, labels.LAGGED_ELLIPSES_LABELS, None, margin
            ),
            "both ellipses": lambda: build_ellipse_panel(
                data, labels.BOTH_ELLIPSES_LABELS, radius, margin
            ),
            "picker": lambda: build_arm_picker_panel(data, scenario, labels.ARM_PICKER_LABELS),
            "choice": lambda: _build_offer_panel(data, scenario),
            "regret": lambda: replace(
                build_regret_panel(batch, previous_run, scenario, labels.REGRET_LABELS),
                caption=labels.PREVIOUS_REGRET_CAPTION if previous_run else "",
            ),
            "z": lambda: _build_unscaled_z_panel(batch, scenario),
            "distance": lambda: build_fixed_time_panel(batch, radius),
        }
        return [builders[name]() for name in self.scene.panels]


def _build_offer_panel(data: ProjectedData, scenario: Scenario) -> Panel:
    """Return the arm choice panel with wrapped tick labels, which fit a phone without rotation."""
    panel = build_arm_choice_panel(
        data.batch, scenario, data.projection, data.arm_names, labels.ARM_CHOICE_LABELS
    )
    tick_labels = ["<br>".join(textwrap.wrap(name, 8)) for name in OFFERS]
    cast(Figure, panel.figure)["layout"]["xaxis"] |= {"ticktext": tick_labels, "tickangle": 0}
    return panel


def _build_unscaled_z_panel(batch: FrameBatch, scenario: Scenario) -> Panel:
    """Return the Z panel without its y axis, whose ticks are powers of ten."""
    has_broken_assumption = bool(scenario.broken_assumptions)
    panel = build_z_panel(batch, None, scenario.delta, has_broken_assumption, labels.Z_LABELS)
    layout = cast(Figure, panel.figure)["layout"]
    layout["yaxis"]["visible"], layout["margin"]["l"], layout["hovermode"] = False, 8, False
    return panel
