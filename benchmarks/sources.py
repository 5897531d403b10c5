"""Speed of the sources of rows: many files, SQL, and following each source.

python -m benchmarks.sources
"""

import math
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import sqlalchemy as sa

from bandit_core import Follower, LogSettings, read_log
from bandit_core.ingestion.sources import standard_input
from tests.support import postgresql
from tests.support.harness import COMMAND, measure_process

FILE_ROW_COUNT, FILE_COUNT, SQL_ROW_COUNT = 1_000_000, 1000, 200_000
ROWS_PER_POLL, POLL_COUNT, TARGET_ROWS_PER_SECOND = 2500, 12, 10_000
SETTINGS, QUERY = LogSettings(reward="reward", arm="arm"), "SELECT * FROM log"


def generate_log(row_count: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(row_count),
            "arm": random.choice([f"arm-{index}" for index in range(10)], row_count),
            "reward": (random.random(row_count) < 0.05).astype(int),
        }
    )


def print_ratio(name: str, function: Callable[[], object], baseline: Callable[[], object]) -> None:
    """Print the least time of each over three alternating runs."""
    seconds = np.empty((3, 2))
    for index in np.ndindex(seconds.shape):
        start = time.perf_counter()
        (function, baseline)[index[1]]()
        seconds[index] = time.perf_counter() - start
    own, other = seconds.min(axis=0)
    print(f"| {name} | {own:.2f} s | {other:.2f} s | {own / other:.2f}× |", flush=True)


def measure_files(directory: Path, suffix: str) -> None:
    log, part_size = generate_log(FILE_ROW_COUNT), FILE_ROW_COUNT // FILE_COUNT
    write_table = getattr(pd.DataFrame, f"to_{suffix}")
    parts, whole = directory / suffix, directory / f"whole.{suffix}"
    parts.mkdir()
    write_table(log, whole, index=False)
    for index in range(FILE_COUNT):
        part = log[index * part_size : (index + 1) * part_size]
        write_table(part, parts / f"part-{index}.{suffix}", index=False)

    def run_check(path: Path) -> None:
        measure_process([*COMMAND, "check", str(path), "--reward", "reward", "--arm", "arm"])

    name = f"{FILE_COUNT:,} {suffix} files against one"
    print_ratio(f"`check`, {name}", lambda: run_check(parts), lambda: run_check(whole))
    print_ratio(
        f"`read_log` alone, {name}",
        lambda: read_log(parts, SETTINGS).report(),
        lambda: read_log(whole, SETTINGS).report(),
    )


def measure_query(name: str, url: str, engine: sa.Engine) -> None:
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE log (id bigint PRIMARY KEY, arm text, reward int)")
        connection.exec_driver_sql(
            f"WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids "
            f"WHERE id < {SQL_ROW_COUNT}) INSERT INTO log "
            "SELECT -id, 'arm-' || (id - id / 10 * 10), CAST(id / 23 * 23 = id AS int) FROM ids"
        )
    print_ratio(
        f"`read_log` of {name} against `pandas.read_sql`",
        lambda: read_log(url, SETTINGS, query=QUERY).report(),
        lambda: pd.read_sql(QUERY, engine),
    )


def measure_following(
    name: str, follower: Follower, write_rows: Callable[[int, pd.DataFrame], object]
) -> None:
    """Print the rows counted per second of polling, with a new report after each write."""
    log, seconds = generate_log(ROWS_PER_POLL * POLL_COUNT), 0.0
    while follower.poll(math.inf).state == "reading":
        pass
    expected_count = follower.view().round
    for index in range(POLL_COUNT):
        write_rows(index, log[index * ROWS_PER_POLL : (index + 1) * ROWS_PER_POLL])
        expected_count += ROWS_PER_POLL
        start = time.perf_counter()
        while follower.view().round < expected_count:
            if error := follower.poll(math.inf).error:
                raise error
        follower.view().report()
        seconds += time.perf_counter() - start
    rate = len(log) / seconds
    print(f"| {name} | {rate:,.0f} | {rate / TARGET_ROWS_PER_SECOND:.1f}× |", flush=True)


def encode_rows(rows: pd.DataFrame, has_header: bool) -> bytes:
    return rows.to_csv(index=False, header=has_header).encode()


def measure_followed_files(directory: Path) -> None:
    def append_rows(path: Path, rows: pd.DataFrame) -> None:
        with path.open("ab") as file:
            file.write(encode_rows(rows, not file.tell()))

    def rotate_and_append(index: int, rows: pd.DataFrame) -> None:
        if index % 3 == 2:
            live_path.rename(f"{live_path}-{index}")
        append_rows(live_path, rows)

    path, live_path = directory / "single.csv", directory / "csv" / "live.csv"
    measure_following("A file", Follower(path, SETTINGS), lambda _, rows: append_rows(path, rows))
    name = f"A directory of {FILE_COUNT:,} files, with rotation"
    measure_following(name, Follower(live_path.parent, SETTINGS), rotate_and_append)
    read_descriptor, write_descriptor = os.pipe()
    spool = standard_input.InputSpool(read_descriptor)
    with patch.object(standard_input, "get_spool", lambda: spool):
        measure_following(
            "Standard input",
            Follower("-", SETTINGS),
            lambda index, rows: os.write(write_descriptor, encode_rows(rows, not index)),
        )


def measure_followed_query(name: str, url: str, engine: sa.Engine) -> None:
    measure_following(
        name,
        Follower(url, SETTINGS, query=QUERY, cursor="id"),
        lambda _, rows: rows.to_sql("log", engine, if_exists="append", index=False),
    )


def main() -> None:
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        urls = {"SQLite": f"sqlite:///{directory}/log.db"}
        if postgresql.find_binary_directory():
            urls["PostgreSQL"] = stack.enter_context(postgresql.run_cluster()).url
        databases = [(name, url, sa.create_engine(url)) for name, url in urls.items()]
        print("| Reading (target: 1.5×) | Time | Baseline | Ratio |\n|---|--:|--:|--:|")
        for suffix in ("csv", "parquet"):
            measure_files(directory, suffix)
        for database in databases:
            measure_query(*database)
        print("\n| Following | Rows a second | Of the target, 10,000 |\n|---|--:|--:|")
        measure_followed_files(directory)
        for database in databases:
            measure_followed_query(*database)
        print()


if __name__ == "__main__":
    main()
