import pytest

from components.monitor.short_labels import shorten_labels

PREFIX = "Summer sale 2025, hero banner with the blue button, "


def test_labels_keep_differing_word():
    names = [f"{PREFIX}{suffix}" for suffix in ("left A", "left B", "centre")] + ["Control"]
    assert shorten_labels(names, 15) == ["…left A", "…left B", "…centre", "Control"]


@pytest.mark.parametrize(
    "names",
    [
        ["x" * 50 + suffix for suffix in "abcd"],
        [f"{PREFIX}{side}, {PREFIX}{size}" for side in "AB" for size in "SL"],
        [PREFIX, PREFIX + "v2", PREFIX + "v22"],
    ],
)
def test_labels_are_distinct_and_within_max_length(names):
    labels = shorten_labels(names, 15)
    assert len(set(labels)) == len(names)
    assert max(map(len, labels)) <= 15
