"""Let a route find a viewer's objects by a random token, and free them after the viewer leaves."""

import asyncio
import ctypes
import gc
import platform
import secrets
import time
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ..shell.session_state import get_state

BROWSER_COOKIE = "banditscope_browser"


class Endpoint(Protocol):
    """An object in session state that handles the requests of one component in the browser."""

    def handle_payload(self, payload: dict[str, Any]) -> Generator[bytes | None]:
        """Yield each message to send, or None where a newer request may cancel this one.

        This runs on worker threads, so it must not call Streamlit. The first step always runs.
        """


@dataclass
class ViewerSession:
    streamlit_id: str
    browser_id: str  # empty in a cross-site frame, which gets no cookie
    token: str = field(default_factory=secrets.token_urlsafe)
    endpoints: dict[str, Endpoint] = field(default_factory=dict)
    last_connected_at: float = field(default_factory=time.monotonic)


_sessions_by_token: dict[str, ViewerSession] = {}


def get_current_session() -> ViewerSession:
    """Return the session of the running script, and register it on first use."""
    return get_state(ViewerSession, _register_session)


def _register_session() -> ViewerSession:
    context = get_script_run_ctx()
    assert context is not None
    session = ViewerSession(context.session_id, st.context.cookies.get(BROWSER_COOKIE, ""))
    _sessions_by_token[session.token] = session
    return session


def find_endpoint(token: str, name: str, cookies: Mapping[str, str]) -> Endpoint | None:
    """Return the endpoint `name` of the session `token`, if `cookies` are its browser's."""
    session = _sessions_by_token.get(token)
    if session is None:
        return None
    if session.browser_id and not secrets.compare_digest(
        session.browser_id.encode(), cookies.get(BROWSER_COOKIE, "").encode()
    ):
        return None
    return session.endpoints.get(name)


async def expire_sessions() -> None:
    """Close each session that has been disconnected for half of Streamlit's time to live.

    When its own time to live ends, Streamlit only hides a session, and keeps its state and uploads
    until another viewer arrives. It has no documented way to close one, hence `runtime`.
    """
    timeout_seconds = st.get_option("server.disconnectedSessionTTL") / 2
    while True:
        await asyncio.sleep(max(timeout_seconds / 12, 0.05))
        if _close_expired_sessions(timeout_seconds):
            await asyncio.to_thread(_release_memory)


def _close_expired_sessions(timeout_seconds: float) -> int:
    streamlit_runtime, now, closed_count = runtime.get_instance(), time.monotonic(), 0
    for session in list(_sessions_by_token.values()):
        if streamlit_runtime.is_active_session(session.streamlit_id):
            session.last_connected_at = now
        elif now - session.last_connected_at > timeout_seconds:
            streamlit_runtime.close_session(session.streamlit_id)
            del _sessions_by_token[session.token]
            session.endpoints.clear()
            closed_count += 1
    return closed_count


def _release_memory() -> None:
    gc.collect()  # a session's state has reference cycles
    if platform.libc_ver()[0] == "glibc":  # which otherwise keeps freed pages
        ctypes.CDLL(None).malloc_trim(0)
