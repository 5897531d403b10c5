"""The base class of experiments, which run trials over the same seeds and can resume."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from typing import Any, ClassVar, Protocol

from ..errors import InputError
from ..simulation.scenario import Scenario
from ..table_writer import Columns
from .execution import (
    CancellationEvent,
    SeedBatch,
    concatenate_columns,
    create_thread_pool,
    estimate_run_seconds,
    execute_in_order,
)
from .trials import ROUNDS, RUNS, Trial

# Short batches report progress early. Long jobs use longer ones, to limit the scheduler's load.
_MIN_BATCH_SECONDS, _MAX_BATCH_SECONDS, _TARGET_BATCH_COUNT = 0.025, 2.0, 2000
_MAX_SEED = Scenario.get_definitions()["seed"].validator.high  # type: ignore[attr-defined]


class ExperimentResult(Protocol):
    """The interface of every experiment's result."""

    def sentence(self) -> str:
        """Return the finding as one sentence."""

    def summary(self) -> dict[str, Any]:
        """Return the object that the command prints as JSON."""

    def table(self) -> Columns:
        """Return the columns that are saved as CSV or Parquet."""


class Experiment[Result: ExperimentResult](ABC):
    """Simulates each of `trials` with `runs` seeds. Run i has the scenario's seed + i.

    Attributes:
        done: The number of completed runs, over all trials.
        total: `runs` times the number of trials.
    """

    command_name: ClassVar[str]
    axes: Mapping[str, tuple[Any, ...]] = frozendict()  # the values of each varied setting

    def __init__(
        self,
        scenario: Scenario | None = None,
        runs: int = RUNS.default,
        rounds: int = ROUNDS.default,
    ) -> None:
        self.scenario = scenario or Scenario()
        self.runs, self.rounds = (
            RUNS.parse_value("runs", runs),
            ROUNDS.parse_value("rounds", rounds),
        )
        self.trials = self._build_trials(Trial(self.scenario, self.rounds))
        max_start_seed = max(trial.scenario.seed for trial in self.trials)
        if max_start_seed + self.runs - 1 > _MAX_SEED:
            raise InputError(
                f"The last run's seed would exceed {_MAX_SEED:,}; got seed={max_start_seed:,} and "
                f"runs={self.runs:,}. Use a lower seed.",
                setting="seed",
                value=max_start_seed,
            )
        self.done, self.total = 0, self.runs * len(self.trials)
        self._batch_results: list[Columns] = []  # of the current trial
        self._trial_summaries: list[Any] = []  # of the completed trials

    @property
    def estimated_seconds(self) -> float:
        """The estimated total time on one core."""
        return self.runs * sum(map(estimate_run_seconds, self.trials))

    def has_same_trials(self, other: Experiment[Any]) -> bool:
        """Return whether both simulate the same runs, ignoring base values of varied settings."""
        return type(self) is type(other) and (self.runs, self.trials, self.axes) == (
            other.runs,
            other.trials,
            other.axes,
        )

    def run(
        self, executor: Executor | None = None, report: Callable[[int], None] = lambda done: None
    ) -> Result:
        """Simulate all remaining runs, and return the result.

        Args:
            executor: Executes the batches. None means a thread for each core. The result does not
                depend on it.
            report: Called many times per second with the number of completed runs.
        """
        with closing(self.play(executor)) as steps:
            for done in steps:
                report(done)
        return self.result()

    def play(self, executor: Executor | None = None) -> Generator[int]:
        """Simulate like `run`, yielding the number of completed runs many times per second.

        Closing the generator cancels the work. A later call resumes after the completed runs.
        """
        with (
            nullcontext(executor) if executor else create_thread_pool() as pool,
            closing(
                execute_in_order(pool, self._measure_batch, self._generate_batches())
            ) as batch_results,
        ):
            for batch_result in batch_results:
                if batch_result:
                    self._store_batch(*batch_result)
                yield self.done

    def _generate_batches(self) -> Iterator[SeedBatch]:
        batch_seconds = min(
            max(self.estimated_seconds / _TARGET_BATCH_COUNT, _MIN_BATCH_SECONDS),
            _MAX_BATCH_SECONDS,
        )
        first_trial, first_run = divmod(self.done, self.runs)
        for trial in self.trials[first_trial:]:
            batch_size = max(1, int(batch_seconds / estimate_run_seconds(trial)))
            for start in range(first_run, self.runs, batch_size):
                yield SeedBatch(trial, range(start, min(start + batch_size, self.runs)))
            first_run = 0

    def _store_batch(self, batch: SeedBatch, measurements: Columns) -> None:
        self._batch_results.append(measurements)
        if batch.runs.stop == self.runs:
            trial_measurements, self._batch_results = concatenate_columns(self._batch_results), []
            self._trial_summaries.append(self._summarize_trial(batch.trial, trial_measurements))
        self.done += len(batch.runs)

    @abstractmethod
    def _build_trials(self, base: Trial) -> list[Trial]: ...

    @staticmethod
    @abstractmethod
    def _measure_batch(batch: SeedBatch, cancellation: CancellationEvent) -> Columns:
        """Simulate `batch`, possibly on another machine, and return one row per run."""

    @abstractmethod
    def _summarize_trial(self, trial: Trial, measurements: Columns) -> Any:
        """Return the summary of a completed `trial` from the `measurements` of all its runs."""

    @abstractmethod
    def result(self) -> Result:
        """Return the result so far. Later runs do not modify it."""
