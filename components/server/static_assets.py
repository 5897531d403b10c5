"""Read the JavaScript and CSS that the page and an exported file share."""

import json
from functools import cache
from pathlib import Path

_COMPONENTS_DIRECTORY = Path(__file__).parents[1]


@cache
def read_asset(relative_path: str) -> str:
    """Return the text of a file, given its path relative to `components/`."""
    return (_COMPONENTS_DIRECTORY / relative_path).read_text("utf-8")


def read_styles(directory: str) -> str:
    """Return the stylesheets under `components/DIRECTORY`, starting with DIRECTORY.css."""
    paths = (_COMPONENTS_DIRECTORY / directory).rglob("*.css")
    sorted_paths = sorted(paths, key=lambda path: (path.stem != directory, path))
    return "".join(path.read_text("utf-8") + "\n" for path in sorted_paths)


def read_module_sources() -> dict[str, str]:
    """Return the source of every ES module, by its path relative to `components/`."""
    paths = sorted(_COMPONENTS_DIRECTORY.rglob("*.js"))
    relative_paths = [path.relative_to(_COMPONENTS_DIRECTORY).as_posix() for path in paths]
    return {path: read_asset(path) for path in relative_paths}


@cache
def create_loader_script() -> str:
    """Return module code that embeds every ES module and defines `importModule(path)`."""
    # Escaping "<" keeps the sources from closing an HTML script element.
    sources = json.dumps(read_module_sources()).replace("<", r"\u003c")
    loader = read_asset("server/module_loader.js")
    return f"{loader}\nconst importModule = createModuleImporter({sources});\n"
