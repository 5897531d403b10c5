"""Plotly traces as dictionaries.

Validating a figure with `graph_objects` exceeds the time budget of a batch, so only the tests do.
"""

import html
from typing import Any

from .colours import Colour, apply_opacity

type Trace = Any  # a dictionary, or a PiecewiseConstant of dictionaries


def truncate_label(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def escape_label(text: str, max_length: int = 28) -> str:
    """Truncate a user's text, and escape it so that Plotly does not parse it as markup."""
    return html.escape(truncate_label(text, max_length), quote=False)


def create_line(
    x: Any, y: Any, colour: Colour, width: float = 2, dash: str = "solid", **attributes: Any
) -> Trace:
    style = {"color": colour, "width": width, "dash": dash, "simplify": False}
    return {"mode": "lines", "x": x, "y": y, "line": style, "hoverinfo": "skip"} | attributes


def add_fill(line: Trace, colour: Colour, opacity: float) -> Trace:
    return line | {"fill": "toself", "fillcolor": apply_opacity(colour, opacity)}


def create_markers(
    x: Any,
    y: Any,
    colour: Colour | str | list[Colour],
    size: float,
    symbol: str | list[str] = "circle",
    **attributes: Any,
) -> Trace:
    style = {"color": colour, "size": size, "symbol": symbol}
    return {"mode": "markers", "x": x, "y": y, "marker": style, "hoverinfo": "x+y"} | attributes


def create_label(
    x: Any, y: Any, colour: Colour, text: Any, position: Any = "middle right"
) -> Trace:
    trace = {"mode": "text", "x": x, "y": y, "hoverinfo": "skip"}
    return trace | _create_text_attributes(colour, text, position)


def add_marker_text(markers: Trace, text: Any, position: str) -> Trace:
    attributes = _create_text_attributes(markers["marker"]["color"], text, position)
    return markers | {"mode": "markers+text"} | attributes


def _create_text_attributes(colour: Colour, text: Any, position: Any) -> dict[str, Any]:
    return {"text": text, "textposition": position, "textfont": {"color": colour}}
