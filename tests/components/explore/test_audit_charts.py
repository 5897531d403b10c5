from bandit_core import Audit, Scenario
from components.explore.audit_charts import build_audit_charts


def test_y_range_includes_small_delta():
    result = Audit(Scenario(delta=1e-6), 10, 5).run()
    for panel in build_audit_charts(result, 10).panels[1:]:
        assert panel.figure["layout"]["yaxis"]["range"][0] < -6
