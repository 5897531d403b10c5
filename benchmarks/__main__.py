"""Run the benchmarks: all of them, or those named. Each prints Markdown tables."""

import os
import platform
import sys
from importlib import import_module

DEFAULT_BENCHMARKS = ("engine", "page", "server", "logs", "sources", "experiments")

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
for name in sys.argv[1:] or DEFAULT_BENCHMARKS:
    print(f"## {name}\n", flush=True)
    import_module(f"benchmarks.{name}").main()
