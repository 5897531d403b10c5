"""The routes, middleware and background tasks that `st.App` runs beside the pages."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Route, WebSocketRoute

lazy from bandit_core.simulation.run import Run

from ..shell.watch_arguments import is_watch_mode
from . import access_control, asset_routes, channel, session_registry, watch_routes

MIDDLEWARE = [
    Middleware(access_control.AccessControlMiddleware),
    Middleware(asset_routes.IndexPageMiddleware),
]


def create_routes() -> list[BaseRoute]:
    """Return the routes under Streamlit's base path. `MIDDLEWARE` checks every route's requests."""
    base_path = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    return [
        Route(f"{base_path}/assets/{{name}}", asset_routes.serve_asset),
        Route(f"{base_path}/api/access", access_control.confirm_access, methods=["POST"]),
        Route(f"{base_path}/api/report", watch_routes.serve_report),
        Route(f"{base_path}/metrics", watch_routes.serve_metrics),
        WebSocketRoute(f"{base_path}/api/channel", channel.serve_channel),
    ]


@asynccontextmanager
async def run_background_tasks(_: st.App) -> AsyncIterator[None]:
    if watcher := watch_routes.get_watcher():
        watcher.start_watching()
    threading.Thread(target=_warm_caches, name="warm-caches", daemon=True).start()
    expiry_task = asyncio.create_task(session_registry.expire_sessions())
    yield
    expiry_task.cancel()
    if watcher:
        watcher.stop_watching()


def _warm_caches() -> None:
    """Prepare the first page while the browser loads Streamlit."""
    gc.disable()  # imports create many objects and no garbage
    try:
        asset_routes.load_assets()
        if not is_watch_mode():  # there, the log's kernel would wait for numba's compiler lock
            Run()  # loads or compiles the kernel
            import_module("components.live.live_page")
    finally:
        gc.enable()
