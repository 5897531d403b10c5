"""Refuse a request whose Host or Origin header names another site.

This covers Streamlit's routes too, and replaces its own origin check, which asks a public service
for this machine's IP address.
"""

from collections.abc import Sequence
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .host_names import LOOPBACK_NAMES, matches_host_pattern


class AccessControlMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._allowed_hosts = st.get_option("server.allowedHosts")
        self._is_loopback = st.get_option("server.address") in LOOPBACK_NAMES

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        name = find_foreign_name(Headers(scope=scope), self._allowed_hosts, self._is_loopback)
        if scope["type"] == "http":
            await (self._app if name is None else _create_refusal(name))(scope, receive, send)
        elif name is None:  # without Origin, Streamlit skips its own check
            headers = [header for header in scope["headers"] if header[0] != b"origin"]
            await self._app({**scope, "headers": headers}, receive, send)
        else:
            await send({"type": "websocket.close"})  # before the handshake, this gives status 403


def find_foreign_name(
    headers: Headers, allowed_hosts: Sequence[str], is_loopback: bool
) -> str | None:
    """Return the host name in Host or Origin that is not allowed, or None if both are.

    A server that listens beyond loopback accepts any Host, unless `allowed_hosts` lists some.
    """
    patterns = (*LOOPBACK_NAMES, *allowed_hosts)
    host_name = _parse_host_name(f"//{headers.get('host', '')}")
    if (is_loopback or allowed_hosts) and not matches_host_pattern(host_name, patterns):
        return host_name
    if "origin" not in headers:
        return None
    origin_name = _parse_host_name(headers["origin"])
    if origin_name and (origin_name == host_name or matches_host_pattern(origin_name, patterns)):
        return None
    return origin_name


def _parse_host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _create_refusal(host_name: str) -> Response:
    name = host_name or "NAME"
    message = (
        f"banditscope does not accept requests for {host_name or 'an unnamed host'}.\n\n"
        f"If that is the address of your proxy, restart banditscope with --allowed-host {name}\n"
        f"(or streamlit run with --server.allowedHosts {name})."
    )
    return PlainTextResponse(message, 403, {"X-Content-Type-Options": "nosniff"})


async def confirm_access(_: Request) -> Response:
    """Reply to the page's probe, since a browser hides the reason why a WebSocket was refused."""
    return Response(status_code=204)
