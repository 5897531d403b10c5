"""The panel of the proof's terms: the distance to θ*, noise + bias, and the radii."""

from dataclasses import dataclass, replace

from ...player.board_spec import Panel
from .. import colours
from ..frame_batch import FrameBatch
from ..time_chart import AxisRange, Curve, TimeChartLabels, build_time_chart


@dataclass(frozen=True, kw_only=True)
class ProofTermsLabels(TimeChartLabels):
    title: str = "The proof, live: distance ≤ noise term + bias term ≤ ρ<sub>t</sub>"
    caption: str = "θ* is inside as long as its distance stays under the radius."
    term_sum: str = "noise + bias"
    distance: str = "distance to θ*"
    tight_radius: str = "tight radius"
    radius: str = "radius ρ"


def build_proof_terms_panel(
    batch: FrameBatch, labels: ProofTermsLabels = ProofTermsLabels()
) -> Panel:
    rounds, noise = batch.get_series("noise_term", at_z_rounds=True)
    _, bias = batch.get_series("bias_term", at_z_rounds=True)
    term_sum = replace(noise, values=noise.values + bias.values, tips=noise.tips + bias.tips)
    distance = batch.get_series("distance", at_z_rounds=True)
    tight_radius = batch.get_series("tight_radius")
    curves = [
        Curve(labels.term_sum, colours.EVIDENCE, rounds, term_sum, 1.4),
        Curve(labels.distance, colours.TRUTH, *distance, 1.4),
        Curve(labels.tight_radius, colours.CONFIDENCE_SET, *tight_radius, 1.6, "dash"),
        Curve(labels.radius, colours.CONFIDENCE_SET, *batch.get_series("rho")),
    ]
    y_range = AxisRange.from_curves(curves)
    figure = build_time_chart(batch.rounds, curves, y_range, labels.round_axis, label_gap=0.06)
    return Panel("terms", labels.title, labels.caption, grow=1.2, figure=figure)
