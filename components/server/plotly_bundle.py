"""The plotly.js of the installed Plotly package, adjusted to start faster.

Both edits depend on the bundle's layout, which is why requirements.txt holds its minor version.
"""

import re
from functools import cache
from importlib.resources import files

# Positions in the list of trace modules in plotly.js's lib/index.js. Scatter is always registered.
_TRACE_MODULE_INDICES = {"bar": 0, "heatmap": 2}
_REGISTRATION_PATTERN = re.compile(r"(?<=\.register\(\[)(?:[\w$]+\(\),){40,}[\w$]+\(\)")
_FACTORY_START, _FACTORY_END = "this, () => {", "}));"


@cache
def read_plotly_script() -> str:
    """Return a script that defines the global `Plotly`, with scatter, bar and heatmap traces."""
    script = files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8")
    # Initializing the modules of maps and WebGL charts is most of the script's start-up time.
    script = _REGISTRATION_PATTERN.sub(_select_trace_modules, script, count=1)
    # V8 compiles a parenthesized function during the download, and not again on the main thread.
    script = script.replace(_FACTORY_START, "this, (function () {", 1)
    return script.rstrip().removesuffix(_FACTORY_END) + "})));"


def _select_trace_modules(registration: re.Match[str]) -> str:
    module_calls = registration[0].split(",")
    return ",".join(module_calls[index] for index in _TRACE_MODULE_INDICES.values())
