import threading
import tracemalloc
from contextlib import closing

import numpy as np
import pytest

from bandit_core import Audit, Comparison, InputError, Scenario, Sweep
from bandit_core.experiments import experiment
from bandit_core.experiments.execution import create_thread_pool

EXPERIMENTS = {
    "audit": lambda: Audit(Scenario(true_noise=1.2), 700, 300),
    "sweep": lambda: Sweep(runs=350, rounds=300, vary={"lam": [1, 10]}),
    "compare": lambda: Comparison(runs=150, rounds=300),
}
parametrize_experiments = pytest.mark.parametrize(
    "create_experiment", EXPERIMENTS.values(), ids=EXPERIMENTS
)


def serialize_result(result):
    table = {name: column.tolist() for name, column in result.table().items()}
    return result.summary(), table, [path.run for path in getattr(result, "paths", ())]


def list_pool_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("experiment")]


@parametrize_experiments
def test_result_is_independent_of_worker_count_and_batch_size(create_experiment, monkeypatch):
    with create_thread_pool(1) as single_thread_pool:
        expected = serialize_result(create_experiment().run(single_thread_pool))
    monkeypatch.setattr(experiment, "_MIN_BATCH_SECONDS", 0.001)
    with create_thread_pool(5) as five_thread_pool:
        assert serialize_result(create_experiment().run(five_thread_pool)) == expected


@parametrize_experiments
def test_interrupted_experiment_resumes_to_same_result(create_experiment, monkeypatch):
    monkeypatch.setattr(experiment, "_MIN_BATCH_SECONDS", 0.005)
    interrupted = create_experiment()
    with closing(interrupted.play()) as steps:
        next(done for done in steps if done > 0.6 * interrupted.total)
    partial = interrupted.result()
    before = serialize_result(partial)
    assert interrupted.done < interrupted.total
    assert (
        serialize_result(interrupted.run()) == serialize_result(create_experiment().run()) != before
    )
    assert serialize_result(partial) == before


def test_closing_generator_cancels_runs_and_joins_threads():
    with closing(Audit(Scenario(d=100, arms=1000), 10**6, 10**9).play()) as steps:
        assert next(steps) == 0
        assert list_pool_threads()
    assert not list_pool_threads()


@pytest.mark.parametrize("experiment_class", [Audit, Comparison])
def test_memory_is_independent_of_round_count(experiment_class):
    def measure_peak_bytes(rounds):
        tracemalloc.start()
        with create_thread_pool(1) as single_thread_pool:
            experiment_class(Scenario(d=1, arms=2, policy="greedy"), 2, rounds).run(
                single_thread_pool
            )
        _, peak_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak_bytes

    measure_peak_bytes(10)
    assert measure_peak_bytes(500_000) < 1.5 * measure_peak_bytes(50_000)


def test_last_seed_above_maximum_is_rejected():
    assert np.array_equal(Audit(Scenario(seed=10**15), 1, 1).run().table()["seed"], [10**15])
    with pytest.raises(InputError, match="lower seed"):
        Audit(Scenario(seed=10**15), 2)
