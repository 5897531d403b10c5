import inspect
import pickle

import pytest

from bandit_core import InputError, Scenario


def test_signature_shows_the_real_defaults():
    parameters = inspect.signature(Scenario).parameters
    assert [parameters[name].default for name in ("lam", "delta", "d")] == [1.0, 0.05, 3]


def test_implied_value_replaces_an_omitted_default_but_not_a_given_one():
    assert Scenario(theta=(0.6, 0.8)).d == Scenario(theta=(0.6, 0.8), d=None).d == 2
    with pytest.raises(InputError, match="d is 3"):
        Scenario(theta=(0.6, 0.8), d=3)


def test_record_round_trips_through_text_and_pickle():
    scenario = Scenario(theta=(0.6, 0.8), lam=0.1)
    assert scenario.to_text() == {"lam": "0.1", "theta": "0.6,0.8"}
    assert Scenario(**scenario.to_text()) == pickle.loads(pickle.dumps(scenario)) == scenario
