import os
import subprocess
import sys

from tests.support import harness

KERNEL_SOURCE = """
from bandit_core.numerics.jit import compile_kernel
from constants import VALUE

@compile_kernel
def get_value():
    return VALUE
"""


def test_editing_sibling_module_invalidates_cached_kernel(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL_SOURCE)
    script = "from kernel import get_value as f; print(f(), len(f.stats.cache_hits))"
    script = f"import sys; sys.path.append({str(harness.ROOT)!r}); {script}"

    def run_kernel(value):
        (tmp_path / "constants.py").write_text(f"VALUE = {value}")
        command = [sys.executable, "-B", "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    assert [run_kernel(value) for value in (1, 1, 2)] == ["1 0", "1 1", "2 0"]


def test_kernels_load_without_writable_cache_directory():
    # This locator needs NUMBA_CACHE_DIR, so numba finds no directory, even as root.
    locator = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    script = "from bandit_core.monitoring.models.arm_means.sums_kernel import add_rows"
    command = [sys.executable, "-c", f"{script}; print(add_rows.stats.cache_path)"]
    output = subprocess.check_output(command, cwd=harness.ROOT, env=os.environ | locator, text=True)
    assert output.strip() == "None"
