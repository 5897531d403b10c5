"""Runs simulated one at a time, as a reference for the batched experiments."""

from dataclasses import replace

from bandit_core import Run


def simulate_final_frames(scenario, runs, rounds):
    runs_by_seed = [Run(replace(scenario, seed=scenario.seed + i)) for i in range(runs)]
    for run in runs_by_seed:
        run.advance(rounds)
    return [run.frame() for run in runs_by_seed]
