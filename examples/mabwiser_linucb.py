"""Run MABWiser's LinUCB, and show that `per_arm` recovers its models from the log alone.

pip install mabwiser
python -m examples.mabwiser_linucb offers.csv
banditscope watch offers.csv --reward click --arm offer --features bias,loyalty,basket \
    --per-arm --no-intercept --lam 2
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from mabwiser.mab import MAB, LearningPolicy

from bandit_core import read_log

LAMBDA = 2.0
FEATURES = ["bias", "loyalty", "basket"]  # MABWiser adds no intercept, so `bias` is a constant 1
THETAS = {  # unknown to the policy
    "Discount": (0.3, -0.2, 0.2),
    "Points": (0.1, 0.5, 0.0),
    "Shipping": (0.2, 0.0, 0.3),
}
BATCH_COUNT, BATCH_SIZE = 100, 50


def run_bandit() -> tuple[MAB, pd.DataFrame]:
    """Return the trained bandit and its log."""
    random, batches = np.random.default_rng(0), []
    bandit = MAB(list(THETAS), LearningPolicy.LinUCB(alpha=1, l2_lambda=LAMBDA))
    for _ in range(BATCH_COUNT):
        contexts = np.column_stack([np.ones(BATCH_SIZE), random.random((BATCH_SIZE, 2))])
        offers = bandit.predict(contexts) if batches else random.choice(list(THETAS), BATCH_SIZE)
        rates = (contexts * [THETAS[offer] for offer in offers]).sum(axis=1)
        clicks = (random.random(BATCH_SIZE) < rates).astype(int)
        bandit.partial_fit(offers, clicks, contexts)
        batches.append(pd.DataFrame(contexts, columns=FEATURES).assign(offer=offers, click=clicks))
    return bandit, pd.concat(batches)


def main(log: Path) -> None:
    if log.exists():
        raise SystemExit(f"{log} exists. Name a new file.")
    bandit, rows = run_bandit()
    rows.to_csv(log, index=False)
    monitor = read_log(
        log,
        reward="click",
        arm="offer",
        features=FEATURES,
        per_arm=True,
        no_intercept=True,
        lam=LAMBDA,
    )
    max_difference = 0.0
    for model in monitor.report().models:
        beta = bandit._imp.arm_to_model[model.arm].beta  # MABWiser has no public accessor
        max_difference = max(max_difference, np.abs(model.estimate - beta).max())
        print(f"{model.arm}, {model.count:,} rows")
        print(f"  MABWiser     {beta}\n  banditscope  {model.estimate}")
    print(f"Largest difference: {max_difference:.1e}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path)
    main(**vars(parser.parse_args()))
