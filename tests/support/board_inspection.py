"""Resolve a batch's frames as the player does, to inspect the boards that Python builds."""

from dataclasses import is_dataclass, replace

import numpy as np
import plotly.graph_objects as go

from components.player import frame_values
from components.player.protocol import FrameRequest, run_to_completion
from components.player.serialization import encode_message


def resolve_frame(node, frame_index, **options):
    """Return a copy of `node` in which each frame value is replaced by its value in one frame."""

    def resolve_child(child):
        return resolve_frame(child, frame_index, **options)

    match node:
        case frame_values.ConditionalValue():
            return resolve_child(node.on if options.get(node.option) else node.off)
        case frame_values.PiecewiseConstant():
            return resolve_child(
                node.values[np.searchsorted(node.starts, frame_index, "right") - 1]
            )
        case frame_values.PerFrameArray():
            return node.rows[frame_index if node.index is None else node.index[frame_index]]
        case frame_values.GrowingSeries():
            start = 0 if node.starts is None else node.starts[frame_index]
            return np.append(node.values[start : node.counts[frame_index]], node.tips[frame_index])
        case frame_values.GrowingBand():
            return np.append(resolve_child(node.out), resolve_child(node.back)[::-1])
        case dict():
            return {key: resolve_child(value) for key, value in node.items()}
        case list() | tuple():
            return list(map(resolve_child, node))
    return replace(node, **resolve_child(vars(node))) if is_dataclass(node) else node


def request_batch(provider, **request_fields):
    return run_to_completion(provider.handle_request(FrameRequest(**request_fields))).batch


def get_last_board(provider, options=None, **request_fields):
    """Request a batch, and return its last frame's header and its panels by id."""
    batch = request_batch(provider, **request_fields)
    encode_message({"batch": batch})  # raises if the batch cannot be serialized
    board = resolve_frame(batch.board, len(batch.rounds) - 1, **options or {})
    rows = [*board.screen_rows, *board.lower_rows]
    return board.header, {panel.id: panel for row in rows for panel in row.panels}


def check_figures(panels):
    """Assert that each figure matches Plotly's schema and has no empty axis range."""
    for panel in panels.values():
        if panel.figure is not None and "scene" in panel.figure:
            scene = panel.figure["scene"]
            assert np.isfinite(scene.ellipsoid).all(), panel.id
            for axis in scene.axes:
                assert len(set(axis.tick_labels)) == len(axis.tick_positions) > 0, panel.id
        elif panel.figure is not None:
            layout = go.Figure(panel.figure).layout
            for axis in (layout.xaxis, layout.yaxis):
                assert axis.range is None or axis.range[0] < axis.range[1], panel.id
