from dataclasses import replace

import pytest

from bandit_core import InputError, Scenario
from bandit_core.simulation.arm_table import read_arm_table
from components.live.arm_draft import ArmDraft, remove_own_arms

DRAFT = ArmDraft(["Hat", "Coat"], ["price", "name"], [[1, 0.5], [0, 1]], [0.25, 0.5])


def test_draft_round_trips_through_a_scenario():
    scenario = DRAFT.create_scenario(Scenario(lam=2, fresh_arms=True), is_bernoulli=True)
    assert scenario.arm_vectors == ((1, 0), (0.5, 1))
    assert (scenario.lam, scenario.noise, scenario.feature_names) == (2, 0.5, ("price", "name"))
    assert ArmDraft.from_scenario(scenario).create_scenario(scenario, True) == scenario
    assert remove_own_arms(scenario) == Scenario(lam=2)


def test_unedited_random_arms_keep_the_guarantee():
    draft = ArmDraft.from_scenario(Scenario())
    assert not draft.create_scenario(Scenario(), False).broken_assumptions


def test_upload_keeps_theta_by_name_or_suggests_valid_means():
    assert DRAFT.load_table(read_arm_table(b"item,new,price\nA,1,2\n")).theta == [0, 0.25]
    draft = DRAFT.load_table(read_arm_table(b"item,cost,stock\nA,250,1\nB,40,9000\n"))
    assert not draft.create_scenario(Scenario(), is_bernoulli=True).broken_assumptions


def test_features_can_be_renamed_deleted_and_added():
    draft = DRAFT.select_features({1: ("size", 0.1), 2: ("new", 0.2)})
    assert draft == ArmDraft(["Hat", "Coat"], ["size", "new"], [[0, 1], [0, 0]], [0.1, 0.2])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"columns": [[1, None], [0, 1]]}, "Row 2.*price"),
        ({"arm_names": ["Hat", None]}, "Row 2.*blank"),
        ({"feature_names": ["price", "price"]}, "row 2.*used twice"),
        ({"theta": [None, 0.5]}, "θ. of 'price'"),
        ({"theta": [0.25, 2]}, "'Coat'.*column 'name'"),
    ],
)
def test_error_names_the_cell(changes, message):
    with pytest.raises(InputError, match=message):
        replace(DRAFT, **changes).create_scenario(Scenario(), is_bernoulli=True)
