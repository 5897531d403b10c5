"""The immutable state that an accumulator passes to views."""

from dataclasses import dataclass

from ..settings.log_settings import LogSettings
from .alarms import Alarm
from .assumption import RewardAssumption
from .design_layout import DesignLayout
from .log_findings import LogFindings
from .models.reward_model import RewardModel
from .result_cache import ResultCache
from .snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class MonitorState:
    """A `StatisticsAccumulator` at one round. It is immutable, so any thread may read it."""

    settings: LogSettings
    layout: DesignLayout
    model_class: type[RewardModel]
    assumption: RewardAssumption | None
    snapshots: tuple[Snapshot, ...]  # of the model's type, from round 0 to the latest
    checkpoints: tuple[Snapshot, ...]  # as `RewardModel.create_checkpoint` returned them
    candidate_alarms: tuple[Alarm, ...]  # each fires at some δ; evidence increases within a kind
    first_untestable_round: float  # with no range or noise stated, the first reward not 0 or 1
    cache: ResultCache
    findings: LogFindings
    delta_share: float = 1  # of δ, for the confidence sets of one arm's own model
