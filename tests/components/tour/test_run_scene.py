import pytest

from components.tour.run_scene import RunSceneProvider
from components.tour.story import LAST_VISITOR, SCENES
from tests.support.board_inspection import check_figures, get_last_board


def get_final_state(number, variant_index=None):
    provider = RunSceneProvider(number - 1)
    if variant_index is not None:
        provider.toggle_variant(SCENES[number - 1].variants[variant_index])
    header, panels = get_last_board(provider, start=LAST_VISITOR)
    check_figures(panels)
    return " ".join(note.text for note in header.notes), provider.sampler.run.frame()


@pytest.mark.parametrize(
    ("number", "variant_index", "expected_text"),
    [
        (1, None, "after 2,000 visitors"),
        (4, None, "has not happened"),
        (4, 0, "it happened at visitor"),
        (5, None, "first failed at visitor"),
        (5, 0, "has held so far"),
        (6, None, "is 95% sure"),
        (6, 0, "is 99.99% sure"),
        (7, None, "first slipped out"),
        (7, 0, "has stayed inside"),
    ],
)
def test_caption_states_outcome_and_discloses_selected_seed(number, variant_index, expected_text):
    caption, _ = get_final_state(number, variant_index)
    scene = SCENES[number - 1]
    assert expected_text in caption
    variant = None if variant_index is None else scene.variants[variant_index]
    assert ("We chose this" in caption) == (scene.create_scenario(variant).seed != 0)


def test_greedy_variant_increases_regret():
    assert get_final_state(3, 0)[1].regret > 5 * get_final_state(3)[1].regret
