import pytest

from bandit_core import InputError, Scenario
from bandit_core.formatting import truncate_text


@pytest.mark.parametrize("name", ["Free\u00a0shipping", "送料\u3000無料", "👩\u200d🎨"])
def test_spaces_and_joiners_are_preserved(name):
    assert truncate_text(name) == name


def test_control_characters_are_escaped():
    assert truncate_text("\x1b[2Ja\u202eb\n") == r"\x1b[2Ja\u202eb\n"
    with pytest.raises(InputError, match=r"not '\\x1b\[2J'"):
        Scenario(lam="\x1b[2J")
