import numpy as np
import pytest

from bandit_core import LogSettings
from bandit_core.monitoring.models import registry
from bandit_core.monitoring.models.arm_means.arm_means_model import ArmMeansModel
from bandit_core.monitoring.models.linear.linear_model import LinearModel
from bandit_core.monitoring.models.reward_model import ModelResults
from bandit_core.monitoring.report import Verdict
from tests.support.log_generators import create_fed_monitor, generate_shop_log


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"arm": "arm"}, ArmMeansModel),
        ({"arm": "arm", "by": "country"}, ArmMeansModel),
        ({"arm": "arm", "features": "price"}, LinearModel),
        ({"arm": "arm", "categories": "country"}, LinearModel),
        ({}, LinearModel),
    ],
)
def test_settings_select_model_class(columns, expected):
    assert registry.select_model_class(LogSettings(reward="reward", **columns)) is expected


def test_registered_model_supplies_verdict_and_intervals(monkeypatch):
    class ConstantModel(ArmMeansModel):
        @staticmethod
        def compute_intervals(context, snapshots, column_indices):
            return np.full((len(snapshots), 3, len(column_indices)), 7.0)

        @staticmethod
        def create_results(context, snapshot, arms, can_compare):
            return ModelResults(arms, verdict=Verdict(f"Round {snapshot.round}."))

    monkeypatch.setattr(registry, "MODEL_CLASSES", (ConstantModel, *registry.MODEL_CLASSES))
    view = create_fed_monitor(generate_shop_log(100), arm="arm").view()
    assert str(view.report().verdict) == "Round 100."
    assert (view.bands([0, 1]).high == 7).all()
