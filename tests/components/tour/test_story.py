import re

import pytest

from components.tour.log_scene import LogSceneProvider
from components.tour.run_scene import RunSceneProvider
from components.tour.story import SCENES
from tests.support.board_inspection import request_batch, resolve_frame

JARGON_PATTERN = r"[α-ω₂]|\b(?:Z|[Rr]ounds?|[Aa]rms?|regret|seed|points|log det|[Ee]stimate)\b"
TEXT_FIELDS = {"text", "title", "caption", "label", "description", "headline", "round_label"}


def iterate_texts(node, is_text=False):
    if isinstance(node, str):
        yield from [node] if is_text else []
    elif isinstance(node, list):
        for child in node:
            yield from iterate_texts(child, is_text)
    elif fields := node if isinstance(node, dict) else getattr(node, "__dict__", None):
        for name, child in fields.items():
            yield from iterate_texts(child, name in TEXT_FIELDS)


@pytest.mark.parametrize("scene_index", range(len(SCENES)))
def test_board_has_no_symbols_or_technical_terms(scene_index):
    provider_type = LogSceneProvider if SCENES[scene_index].uses_log else RunSceneProvider
    board = resolve_frame(request_batch(provider_type(scene_index), start=1000).board, 0)
    text = " ".join(iterate_texts(board))
    assert SCENES[scene_index].title in text
    assert re.findall(JARGON_PATTERN, text) == []
