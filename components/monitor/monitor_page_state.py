"""A viewer's state of the Monitor page, and its conversion to and from the query string."""

from dataclasses import dataclass, field

import streamlit as st

from ..player.streamlit_component import SeekCommand, create_initial_seek
from ..shell import query_params
from ..shell.page_spelling import PLAYER_PARAMETERS, to_query
from ..shell.session_state import get_state, store_state
from ..shell.watch_arguments import is_watch_mode
from . import log_selection
from .log_selection import LogSelection
lazy from .log_provider import LogFrameProvider

_MAX_ROUND = 10**15
_MAX_SAMPLE_ROW_COUNT = 10**6


@dataclass
class MonitorPageState:
    selection: LogSelection | None  # None shows the log chooser
    seek_command: SeekCommand = field(default_factory=lambda: SeekCommand(None))
    provider: LogFrameProvider | None = None
    upload: LogSelection | None = None  # retained for Back and Forward
    is_upload_missing: bool = False  # whether the address names an upload of another session

    def get_query(self) -> dict[str, str]:
        """Return the log, and the settings that differ from its own. An empty value unsets one."""
        selection = self.selection
        if selection is None:
            return {"log": "none"} if is_watch_mode() else {}
        if selection is self.upload:  # its column names are private too
            return {"log": "upload"}
        base, current = to_query(selection.base), to_query(selection.form.value)
        query = {"log": "sample"} if selection.log is None else {}
        query |= {
            key: current.get(key, "") for key in base | current if base.get(key) != current.get(key)
        }
        return query | ({"mapper": "1"} if selection.shows_mapper else {})


def get_page_state() -> MonitorPageState:
    return get_state(
        MonitorPageState,
        lambda: MonitorPageState(log_selection.get_watched_log(), create_initial_seek(None, True)),
    )


def select_log(selection: LogSelection | None) -> None:
    """Show `selection` from its last row, or with None show the log chooser."""
    is_upload = selection and not selection.is_growing
    _replace_state(MonitorPageState(selection, upload=selection if is_upload else None))


def restore_state(query: dict[str, str]) -> None:
    validation_errors: list[str] = []
    position = query_params.parse_position(query, _MAX_ROUND, validation_errors)
    position_name, start_round = position or ("follow", 0)
    upload, log_name = get_page_state().upload, query.get("log")
    selection: LogSelection | None
    match log_name:
        case "sample":
            row_count = min(start_round, _MAX_SAMPLE_ROW_COUNT)
            selection = log_selection.create_sample_selection(row_count)
        case "upload":
            selection = upload
        case "none":
            selection = None
        case _:
            selection = log_selection.get_watched_log()
    if selection and selection is not upload:
        form, page_names = selection.form, ("log", "mapper", *PLAYER_PARAMETERS)
        form.apply_query({key: text for key, text in query.items() if key not in page_names})
        form.validation_errors += validation_errors
        selection.shows_mapper = not selection.columns_are_fixed and (
            "mapper" in query or not form.value.reward
        )
    seek_command = query_params.create_visit_seek(
        None if position_name == "follow" else start_round, playing=position_name != "round"
    )
    is_upload_missing = log_name == "upload" and upload is None
    _replace_state(MonitorPageState(selection, seek_command, None, upload, is_upload_missing))


def _replace_state(state: MonitorPageState) -> None:
    store_state(state)
    for key in ("reward-answer", "model-answer"):  # their widgets derive them from the settings
        st.session_state.pop(key, None)
