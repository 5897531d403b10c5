"""The sidebar's choice of the sliders that Live's exported file has."""

import streamlit as st

from bandit_core.errors import InputError
from bandit_core.simulation.scenario import Scenario

from ..shell.page_spelling import format_for_page
from ..shell.session_state import get_state
from ..shell.settings_form import escape_markdown
from .run_grid import MAX_GRID_RUN_COUNT, create_run_grid

_EXAMPLES = {"lam": "0.1,1,10", "delta": "0.01,0.05", "m2": "1,2", "d": "2,3,5"}


class _ExportValues(dict[str, str]):
    """Outlives the text fields, which exist only while their expander is open."""


def render_export_controls(scenario: Scenario) -> dict[str, str]:
    """Return comma-separated values for each setting that the export varies."""
    texts = get_state(_ExportValues, _ExportValues)
    expander = st.expander("Sliders in the export", key="live-export", on_change="rerun")
    if not expander.open:
        return dict(texts)
    with expander:
        for name, example in _EXAMPLES.items():
            label, key = f"Values of {Scenario.get_definitions()[name].label}", f"export-{name}"
            st.session_state.setdefault(key, texts.pop(name, ""))
            if text := st.text_input(label, key=key, placeholder=f"such as {example}").strip():
                texts[name] = text
        try:
            run_count = len(create_run_grid(scenario, texts.items()).scenarios)
        except InputError as error:
            st.error(escape_markdown(format_for_page(error)))
        else:
            st.caption(
                f"Export will save {run_count} of at most {MAX_GRID_RUN_COUNT} runs, "
                "one for each combination."
            )
    return dict(texts)
