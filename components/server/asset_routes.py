"""Serve the scripts and styles under content-hashed names, and link them from Streamlit's page."""

import gzip
import hashlib
import json
import secrets
from collections.abc import Callable
from compression import zstd
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from . import plotly_bundle, static_assets
from .session_registry import BROWSER_COOKIE

_STREAMLIT_TITLE = b"<title>Streamlit</title>"
# These would give a compressed or an empty response, which cannot be edited.
_DROPPED_HEADERS = (b"accept-encoding", b"if-none-match", b"if-modified-since", b"range")
# In order of preference, at their fastest levels because the first viewer waits for them.
_COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "zstd": partial(zstd.compress, level=1),
    "gzip": partial(gzip.compress, compresslevel=1),
}


@dataclass(frozen=True)
class Asset:
    stem: str
    extension: str
    content: bytes

    @cached_property
    def file_name(self) -> str:
        return f"{self.stem}.{hashlib.sha256(self.content).hexdigest()[:16]}.{self.extension}"


@cache
def load_assets() -> dict[str, Asset]:
    """Return the assets by stem."""
    modules = f"""import "banditscope/plotly";
{static_assets.create_loader_script()}
export {{ importModule }};
"""
    styles = static_assets.read_styles("player") + static_assets.read_styles("explore")
    assets = [
        Asset("plotly", "js", plotly_bundle.read_plotly_script().encode()),
        Asset("modules", "js", modules.encode()),
        Asset("styles", "css", styles.encode()),
    ]
    return {asset.stem: asset for asset in assets}


@cache
def _find_component_chunk() -> str:
    """Return the file name of the script that Streamlit loads when it first shows a component."""
    directory = Path(st.__file__).parent / "static/static/js"
    return next(directory.glob("BidiComponent.*.js")).name


def serve_asset(request: Request) -> Response:
    file_name = request.path_params["name"]
    asset = load_assets().get(file_name.partition(".")[0])
    if asset is None or asset.file_name != file_name:
        return Response(status_code=404)
    media_type = "text/css" if asset.extension == "css" else "text/javascript"
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    accepted_encodings = request.headers.get("accept-encoding", "")
    for encoding in _COMPRESSORS:
        if encoding in accepted_encodings:
            headers["Content-Encoding"] = encoding
            return Response(_compress_asset(asset, encoding), 200, headers, media_type)
    return Response(asset.content, 200, headers, media_type)


@cache
def _compress_asset(asset: Asset, encoding: str) -> bytes:
    return _COMPRESSORS[encoding](asset.content)


def insert_asset_links(document: bytes) -> bytes:
    """Make Streamlit's page load the assets while Streamlit itself starts.

    The URLs are relative, like Streamlit's own, so they hold under any base path or proxy prefix.
    """
    urls = {stem: f"./assets/{asset.file_name}" for stem, asset in load_assets().items()}
    import_map = {"imports": {f"banditscope/{stem}": urls[stem] for stem in ("plotly", "modules")}}
    head = f"""<title>banditscope</title>
    <script type="importmap">{json.dumps(import_map)}</script>
    <link rel="modulepreload" href="{urls["plotly"]}">
    <script type="module" async src="{urls["modules"]}"></script>"""
    # The stylesheet is last, so that it overrides Streamlit's rules of equal specificity.
    body_end = f"""<link rel="stylesheet" href="{urls["styles"]}">
    <script type="module" async>{static_assets.read_asset("server/access_probe.js")}</script>
    <script type="module" src="./static/js/{_find_component_chunk()}"></script></body>"""
    return document.replace(_STREAMLIT_TITLE, head.encode()).replace(b"</body>", body_end.encode())


class IndexPageMiddleware:
    """Add the asset links and the browser's cookie to Streamlit's page, which has no such hook."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or "text/html" not in Headers(scope=scope).get(
            "accept", ""
        ):
            await self._app(scope, receive, send)
            return
        start_message: Message = {}
        document = bytearray()

        async def send_edited(message: Message) -> None:
            if message["type"] == "http.response.start" and _is_html(message):
                start_message.update(message)
            elif not start_message:
                await send(message)
            else:
                document.extend(message["body"])
                if not message.get("more_body"):
                    await _send_document(scope, start_message, bytes(document), send)

        headers = [header for header in scope["headers"] if header[0] not in _DROPPED_HEADERS]
        await self._app({**scope, "headers": headers}, receive, send_edited)


def _is_html(start_message: Message) -> bool:
    return Headers(raw=start_message["headers"]).get("content-type", "").startswith("text/html")


async def _send_document(scope: Scope, start_message: Message, document: bytes, send: Send) -> None:
    headers = MutableHeaders(scope=start_message)
    if _STREAMLIT_TITLE in document:
        document = insert_asset_links(document)
        headers["content-length"] = str(len(document))
        del headers["etag"], headers["last-modified"]
        if BROWSER_COOKIE not in HTTPConnection(scope).cookies:
            cookie = f"{BROWSER_COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"
            headers.append("set-cookie", cookie)
    await send(start_message)
    await send({"type": "http.response.body", "body": document})
