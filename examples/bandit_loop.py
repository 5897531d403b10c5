"""A Thompson sampling bandit that writes a log, and passes each row to a Monitor.

python -m examples.bandit_loop visits.csv
banditscope watch visits.csv --reward click --arm headline      (in a second terminal)
"""

import argparse
import csv
import random
import time
from pathlib import Path

from bandit_core import Monitor

CLICK_RATES = {"Plain": 0.05, "Question": 0.12, "List": 0.07}  # unknown to the policy
EXPLORATION_RATE = 0.3  # a verdict requires rows from every arm


def main(log: Path, pause: float) -> None:
    if log.exists():
        raise SystemExit(f"{log} exists. Name a new file.")
    generator = random.Random(0)
    beta_parameters = {headline: [1, 1] for headline in CLICK_RATES}  # 1 + non-clicks, 1 + clicks
    monitor = Monitor(reward="click", arm="headline")
    with log.open("w", newline="", buffering=1) as file:  # flush after each line
        writer = csv.writer(file)
        writer.writerow(["headline", "click"])
        for visit in range(1, 20_001):
            headline = max(
                beta_parameters,
                key=lambda name: generator.betavariate(*beta_parameters[name][::-1]),
            )
            if generator.random() < EXPLORATION_RATE:
                headline = generator.choice(list(beta_parameters))
            click = int(generator.random() < CLICK_RATES[headline])
            beta_parameters[headline][click] += 1

            writer.writerow([headline, click])
            monitor.observe(headline=headline, click=click)
            if visit % 2000 == 0:
                print(f"{visit:,} visits. {monitor.report().verdict}")
            if pause:
                time.sleep(pause)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", type=Path)
    parser.add_argument("--pause", type=float, default=0.002, help="Seconds between visits.")
    main(**vars(parser.parse_args()))
