import sys

import pytest

from bandit_core import InputError, Scenario
from banditscope import show


def test_show_without_extra_names_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ImportError, match=r"pip install anywidget"):
        show(Scenario())


def test_show_rejects_invalid_arguments():
    with pytest.raises(TypeError, match="Scenario or a Monitor; got str"):
        show("log.csv")
    with pytest.raises(InputError, match="round must be"):
        show(Scenario(), round=-1)
