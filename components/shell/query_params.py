"""Keep each page and its URL equal, in both directions.

A visit starts with a load, a reload, Back, Forward or `open_page`. The page then rebuilds its state
from the query in `restore_page`, and every script run ends with `write_query`. A click on the top
bar starts no visit, so the pages keep their state. js/page_url.js does the same for the player.

Streamlit's own `st.switch_page` and writes to `st.query_params` each add a history entry that no
viewer asked for, so query_params.js changes the URL instead.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st

from bandit_core.errors import InputError
from bandit_core.formatting import to_kebab_case
from bandit_core.settings.confidence_parameters import ConfidenceParameters
from bandit_core.settings.record import Setting, Settings
from bandit_core.settings.validators import IntegerValidator
from bandit_core.simulation.scenario import Scenario

from ..player.streamlit_component import SeekCommand, create_initial_seek
from ..server.channel_component import encode_data
from .page_spelling import PLAYER_PARAMETERS, POSITION_PARAMETERS, format_for_address, parse_query
from .session_state import find_state, get_state, store_state
from .watch_arguments import is_watch_mode

SCENARIO_PARAMETERS = frozenset(map(to_kebab_case, Scenario.get_definitions()))
_SCRIPT_PATH = Path(__file__).with_suffix(".js")
_MAX_QUERY_LENGTH = 30_000  # servers refuse a longer request line
_MAX_ERROR_COUNT = 3
_VISIT_PARAMETER = "_visit"  # as in query_params.js
# Parameters that mail, advertising and social sites append to links. This also matches
# `_VISIT_PARAMETER`.
_TRACKING_PATTERN = re.compile(
    r"(utm|mc|gad|pk|mtm|hsa)?_.*|.*clid|[gw]braid|igsh(id)?|mkt_tok|ref(_src)?|si|srsltid|trk",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Link:
    url_path: str
    query: str
    is_redirect: bool  # whether it replaces the current history entry


@dataclass
class _Visit:
    id: str = ""
    url_path: str = ""
    is_first: bool = True  # of this session
    pending_query: dict[str, str] | None = None  # until the page has restored itself from it
    link: _Link | None = None  # set until the browser has followed it


def _get_visit() -> _Visit:
    return get_state(_Visit, _Visit)


def track_visit(url_path: str) -> None:
    """Detect the start of a visit. Call this in every script run, before the page at `url_path`."""
    visit, parameters = find_state(_Visit), st.query_params.to_dict()
    visit_id = parameters.get(_VISIT_PARAMETER, visit.id if visit else "")
    query = {key: text for key, text in parameters.items() if not _TRACKING_PATTERN.fullmatch(key)}
    # The top bar clears the query, so another page with a query comes from the history, even if
    # query_params.js has not loaded yet.
    if visit is None or visit_id != visit.id or (url_path != visit.url_path and query):
        visit = store_state(_Visit(visit_id, url_path, visit is None, query))
        if is_watch_mode() and not url_path and not _has_simulation_parameters(query):
            visit.link = _Link("monitor", urlencode(query), is_redirect=True)
    elif url_path != visit.url_path:
        visit = store_state(_Visit(visit_id, url_path, is_first=False))
    if visit.link:
        write_query({})
        st.stop()


def restore_page(restore_state: Callable[[dict[str, str]], None]) -> None:
    """Call `restore_state` with the query, if a visit has started since the last call."""
    visit = _get_visit()
    if visit.pending_query is not None:
        restore_state(visit.pending_query)
        visit.pending_query = None  # last, because a rerun can interrupt `restore_state`


def open_page(url_path: str, query: Mapping[str, str]) -> NoReturn:
    """Start a visit to another page, in a new history entry."""
    _get_visit().link = _Link(url_path, _encode_query(query), is_redirect=False)
    st.rerun()


def write_query(query: Mapping[str, str], has_player: bool = False) -> None:
    """Replace the page's parameters in the URL, without a history entry.

    The player's parameters are kept if `has_player`, and removed otherwise.
    """
    visit, text = _get_visit(), _encode_query(query)
    if text != urlencode(query, safe=","):
        st.warning(
            "These settings are too long for an address, so a link will not bring them back."
        )
    data = {
        "visit_id": visit.id,
        "url_path": visit.url_path,  # the script runs again only if `data` changes
        "query": text,
        "preserved": PLAYER_PARAMETERS if has_player else (),
        "link": visit.link and asdict(visit.link),
    }
    _register_component()(key="address", data=encode_data(data))


def _encode_query(query: Mapping[str, str]) -> str:
    text = urlencode(query, safe=",")
    return text if len(text) <= _MAX_QUERY_LENGTH else "settings=too-long-for-an-address"


@cache
def _register_component() -> Any:
    return st.components.v2.component(
        "banditscope_address", js=_SCRIPT_PATH.read_text("utf-8"), isolate_styles=False
    )


def _has_simulation_parameters(query: Mapping[str, str]) -> bool:
    names = SCENARIO_PARAMETERS - ConfidenceParameters.get_definitions().keys()
    return any(to_kebab_case(key) in names for key in query)


def drop_shared_parameters(query: Mapping[str, str]) -> dict[str, str]:
    """Return the parameters that belong neither to the player nor to the scenario."""
    shared = SCENARIO_PARAMETERS.union(PLAYER_PARAMETERS)
    return {key: text for key, text in query.items() if to_kebab_case(key) not in shared}


def parse_valid_parameters[Record: Settings](
    record_type: type[Record], query: Mapping[str, str]
) -> tuple[Record, list[str]]:
    return select_valid_parameters(partial(parse_query, record_type), query)


def select_valid_parameters[Record](
    parse_record: Callable[[Mapping[str, str]], Record], query: Mapping[str, str]
) -> tuple[Record, list[str]]:
    """Return the record of all valid parameters, and error messages for the first invalid ones.

    A parameter may require a later one, so the invalid ones are retried until none is accepted.
    """
    valid_query: dict[str, str] = {}
    while True:
        valid_count, validation_errors = len(valid_query), []
        for key, text in query.items():
            try:
                if key not in valid_query:
                    parse_record(valid_query | {key: text})
                    valid_query[key] = text
            except InputError as error:
                validation_errors.append(format_for_address(error))
        if len(valid_query) == valid_count:
            return parse_record(valid_query), validation_errors[:_MAX_ERROR_COUNT]


def parse_position(
    query: Mapping[str, str], max_round: int, validation_errors: list[str]
) -> tuple[str, int] | None:
    """Return the name and the round of the first valid parameter among `POSITION_PARAMETERS`.

    An invalid one is appended to `validation_errors`.
    """
    for name in POSITION_PARAMETERS:
        try:
            if name in query:
                setting = Setting(name, "", IntegerValidator(0, max_round))
                return name, setting.parse_value(name, query[name])
        except InputError as error:
            validation_errors.append(format_for_address(error))
    return None


def create_visit_seek(start_round: int | None, playing: bool) -> SeekCommand:
    """Return the seek of the current visit, with which the player also rereads the URL.

    A session's first visit may be a reconnection, after which the player keeps its position.
    """
    visit = _get_visit()
    if visit.is_first:
        return create_initial_seek(start_round, playing)
    return SeekCommand(start_round, playing, f"visit-{visit.id}")  # the prefix is in js/player.js
