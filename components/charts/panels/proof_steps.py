"""The panel of the proof's five steps, with each frame's values."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from bandit_core.formatting import format_compact
from bandit_core.numerics import confidence
from bandit_core.settings.confidence_parameters import ConfidenceParameters

from ...player.board_spec import Panel
from ...player.frame_values import PiecewiseConstant
from ..frame_batch import FrameBatch

_V, _S, _Z = (f"<i>{letter}</i><sub><i>s</i></sub>" for letter in "VSZ")
_ERROR, _INVERSE = '<span class="bs-hat">θ</span><sub><i>s</i></sub> − θ*', f"{_V}<sup>−1</sup>"
_INVERSE_NORM = "<sub><i>V</i>⁻¹</sub>"
_format_root = '√<span class="bs-root">{}</span>'.format
_STEPS = [
    (
        "The error has a noise part and a bias part.",
        f"{_ERROR} = {_INVERSE}{_S} − λ{_INVERSE}θ*",
    ),
    (
        "The bias term is small, if ‖θ*‖ ≤ m₂.",
        f"λ‖θ*‖{_INVERSE_NORM} ≤ {_format_root('λ')} <i>m</i><sub>2</sub>",
    ),
    (
        "Z is a nonnegative supermartingale from 1, so it rarely gets far.",
        f"P({_Z} ≥ 1/δ for some <i>s</i>) ≤ δ",
    ),
    (
        "While Z is under 1/δ, the noise term is small too.",
        f"‖{_S}‖{_INVERSE_NORM} &lt; <i>R</i> "
        + _format_root(f"2 log(1/δ) + log(det {_V} / λ<sup><i>d</i></sup>)"),
    ),
    (
        "So θ* is within the radius, in every round at once.",
        f"‖{_ERROR}‖<sub><i>V</i></sub> ≤ noise + bias ≤ ρ<sub><i>s</i>+1</sub>",
    ),
]
_STEPS_HTML = "<ol>{}</ol>".format(
    "".join(
        f'<li>{sentence}<div class="bs-formula"><span class="bs-math">{formula}</span>'
        f'<span data-slot="{number}"></span></div></li>'
        for number, (sentence, formula) in enumerate(_STEPS, 1)
    )
)


def build_proof_steps_panel(
    batch: FrameBatch, parameters: ConfidenceParameters, title: str = "The five steps"
) -> Panel:
    noise, bias, rho = map(batch.get_column, ("noise_term", "bias_term", "rho"))
    max_bias = np.full(len(rho), np.sqrt(parameters.lam) * parameters.m2)
    log_threshold = np.full(len(rho), confidence.compute_log_threshold(parameters))
    slots = {
        "1": _format_frames(_format_terms, noise, bias),
        "2": _format_frames(_format_inequalities, bias, max_bias),
        "3": _format_frames(_format_log_z, batch.get_column("log_z"), log_threshold),
        "4": _format_frames(_format_inequalities, noise, rho - max_bias),
        "5": _format_frames(_format_inequalities, batch.get_column("distance"), noise + bias, rho),
    }
    return Panel("steps", title, html=_STEPS_HTML, slots=slots)


def _format_frames(formatter: Callable[..., str], *columns: np.ndarray) -> PiecewiseConstant:
    return PiecewiseConstant(map(formatter, *(column.tolist() for column in columns), strict=True))


def _format_terms(noise: float, bias: float) -> str:
    return f"noise {format_compact(noise)}, bias {format_compact(bias)}"


def _format_log_z(log_z: float, log_threshold: float) -> str:
    return f"log Z: {_format_inequalities(log_z, log_threshold)}"


def _format_inequalities(*values: float) -> str:
    """Join `values` with ≤ or >, whichever holds, as in "1.00 ≤ 3.00 > 2.00"."""
    text = format_compact(values[0])
    for left, right in pairwise(values):
        text += (" ≤ " if left <= right + 1e-9 * abs(right) else " > ") + format_compact(right)
    return text
