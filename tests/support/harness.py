"""A real server and a real browser, for the benchmarks and the browser tests."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
lazy from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
BASELINES = ROOT / "benchmarks/baselines"
COMMAND = [sys.executable, str(ROOT / "cli.py")]
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def measure_seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure_process(
    command: Sequence[Any],
    status: int = 0,
    timeout_seconds: float = 600,
    max_megabytes: float = 8000,
) -> tuple[float, float]:
    """Return a process's seconds and its most megabytes. Fail past a cap, or on another status."""
    start, megabytes = time.perf_counter(), 0.0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = psutil.Popen(list(map(str, command)), **quiet)
    while child.poll() is None:
        with suppress(psutil.Error):
            megabytes = max(megabytes, child.memory_info().rss / 1e6)
        if megabytes > max_megabytes or time.perf_counter() - start > timeout_seconds:
            child.kill()
        time.sleep(0.005)
    if child.returncode != status:
        raise RuntimeError(f"Status {child.returncode}, at {megabytes:.0f} MB, from {command}")
    return time.perf_counter() - start, megabytes


def find_free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def start_server(command: Sequence[Any], port: int, **options: Any) -> Iterator[subprocess.Popen]:
    """Start a server, wait until it accepts connections, and end it afterwards."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    try:
        deadline = time.monotonic() + 60
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def start_dashboard(
    *arguments: Any, port: int | None = None, **options: Any
) -> Iterator[tuple[str, subprocess.Popen]]:
    """Run `banditscope ARGUMENTS`, and give its address and its process."""
    port = port or find_free_port()
    command = [*COMMAND, *arguments, "--port", port, "--no-browser"]
    with start_server(command, port, **options) as process:
        yield f"http://127.0.0.1:{port}", process


@contextmanager
def launch_chromium(*preferred: str) -> Iterator[Any]:
    """Start a preferred build of Chromium, or the usual one on PATH, or else Playwright's own."""
    names = (*preferred, "chromium", "chromium-browser")
    with sync_playwright() as playwright:
        path = next(filter(None, map(shutil.which, names)), None)
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def print_table(head: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    for cells in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print()
