"""How often the design checks stop a clean log, and how often they catch a faulty one.

python -m benchmarks.design_alarms
"""

from itertools import product

import pandas as pd

from bandit_core import Monitor
from tests.support.design_logs import (
    FAULTY_LOGS,
    SETTINGS,
    generate_clean_log,
    generate_outcome_log,
)

SEED_COUNT = 40
CLEAN_DESIGNS = {
    "15% against 30%": {},
    "2% against 2.4%": {"rate": 0.02, "lift": 0.2},
    "Both at 50%": {"rate": 0.5, "lift": 0},
    "40% against 72%": {"rate": 0.4, "lift": 0.8},
    "15% against 30%, split 95 to 5": {"share": 0.05},
}


def list_design_alarms(log: pd.DataFrame) -> list[tuple[str, str]]:
    monitor = Monitor(**SETTINGS)
    monitor.extend(log)
    return [(alarm.kind, alarm.column) for alarm in monitor.report().alarms if alarm.column]


def main() -> None:
    print("| Clean log | Rows | False alarms |\n|---|--:|--:|")
    for (name, design), row_count in product(CLEAN_DESIGNS.items(), (40, 300, 5000)):
        logs = (generate_clean_log(seed, row_count, **design) for seed in range(SEED_COUNT))
        alarm_count = sum(bool(list_design_alarms(log)) for log in logs)
        print(f"| {name} | {row_count:,} | {alarm_count} of {SEED_COUNT} |")
    logs = (generate_outcome_log(seed, 5000) for seed in range(SEED_COUNT))
    alarm_count = sum(bool(list_design_alarms(log)) for log in logs)
    print(f"| 15% against 30%, with time on page | 5,000 | {alarm_count} of {SEED_COUNT} |")
    print("\n| Fault, in 3,000 rows | Column | Detected |\n|---|---|--:|")
    for kind, generate_log, column in FAULTY_LOGS:
        logs = (generate_log(seed) for seed in range(SEED_COUNT))
        alarm_count = sum((kind, column) in list_design_alarms(log) for log in logs)
        print(f"| `{kind}` | {column} | {alarm_count} of {SEED_COUNT} |")
    print()


if __name__ == "__main__":
    main()
