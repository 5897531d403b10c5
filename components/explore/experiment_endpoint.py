"""Report an experiment's progress to the chart grid, and handle its buttons."""

import json
import logging
import math
import time
from collections.abc import Callable, Generator
from io import BytesIO
from typing import Any

import numpy as np

from bandit_core.table_writer import write_table

from ..player.board_spec import Panel
from ..player.frame_values import ConditionalValue
from ..player.protocol import Download
from ..player.serialization import encode_message, to_json_object
from .audit_charts import build_audit_charts
from .chart_elements import ExperimentCharts, RunLink
from .comparison_charts import build_comparison_charts
from .experiment_job import ExperimentJob
from .plan_charts import build_plan_charts
from .sweep_charts import build_sweep_charts

_CHART_BUILDERS: dict[str, Callable[[Any, int], ExperimentCharts]] = {
    "audit": build_audit_charts,
    "sweep": build_sweep_charts,
    "compare": build_comparison_charts,
    "plan": build_plan_charts,
}
# The first reply waits this long for runs, so that the charts are not drawn empty.
_INITIAL_WAIT_SECONDS = 0.25
_WAIT_STEP_SECONDS = 0.02


class ExperimentEndpoint:
    """Each request keeps `job` alive. Its `action` may be "cancel", "continue" or "csv"."""

    def __init__(self, job: ExperimentJob) -> None:
        self.job = job
        self.run_links: dict[str, RunLink] = {}  # of every reply, since a click may be late
        self._initial_wait_deadline = time.monotonic() + _INITIAL_WAIT_SECONDS

    def handle_payload(self, payload: dict[str, Any]) -> Generator[bytes | None]:
        job, action = self.job, payload.get("action")
        if action == "cancel":
            job.cancel()
        elif action == "continue":
            job.resume()
        job.keep_alive()
        while job.is_running and (job.cancelled or time.monotonic() < self._initial_wait_deadline):
            job.keep_alive(_WAIT_STEP_SECONDS)
            yield None
        try:
            reply = self._create_reply(includes_file=action == "csv")
        except Exception:
            logging.getLogger(__name__).exception("An experiment failed")
            reply = {"message": "This experiment failed. The server’s log says why."}
        yield encode_message({"id": payload.get("id"), **reply})

    def _create_reply(self, includes_file: bool) -> dict[str, Any]:
        job, experiment = self.job, self.job.experiment
        if job.error:
            raise job.error
        (done, result), name = job.progress, experiment.command_name
        charts = _CHART_BUILDERS[name](result, experiment.runs)
        self.run_links |= charts.run_links
        # An audit has a row for each run. The others report a trial once all its runs are done.
        has_rows = done >= (1 if name == "audit" else experiment.runs)
        is_incomplete = done < experiment.total
        sentence = result.sentence()
        if has_rows and is_incomplete:
            sentence = f"So far, {sentence[0].lower()}{sentence[1:]}"
        view = {
            "sentence": sentence,
            "note": charts.note,
            "done": done,
            "total": experiment.total,
            "is_cancelled": job.cancelled,
            "has_rows": has_rows,
            "link_label": charts.link_label,
            "link_names": list(charts.run_links),
            "link_placeholder": "No run crossed" if has_rows else "No run to open yet",
            "layout": charts.layout,
            "panels": json.dumps(charts.panels, default=to_json_value, allow_nan=False),
        }
        reply: dict[str, Any] = {"view": view}
        if is_incomplete and not job.cancelled:
            reply["refresh_ms"] = 1000 * min(0.2 + experiment.estimated_seconds / 20, 1)
        if includes_file and has_rows:
            write_table(result.table(), table := BytesIO())
            reply["file"] = Download(f"banditscope-{name}.csv", table.getvalue())
        return reply


def to_json_value(value: Panel | ConditionalValue | np.ndarray | np.generic) -> Any:
    """Convert `value` for `json.dumps`. A colour keeps both variants for the browser's theme."""
    if isinstance(value, Panel):
        return to_json_object(value)
    if isinstance(value, ConditionalValue):
        return {"dark": value.on, "light": value.off}
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        numbers = value.tolist()
        return [float(f"{number:.6g}") if math.isfinite(number) else None for number in numbers]
    return value.tolist()
