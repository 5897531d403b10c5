"""The WebSocket route between a component and its `Endpoint`. The browser's side is channel.js.

The first message is `{token, name}`. Each later one is a request with an `id`, and cancels the
request before it. Requests are JSON text, and replies are binary.
"""

import asyncio
import json
import logging
import threading
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from starlette import status
from starlette.exceptions import WebSocketException
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from . import session_registry

MAX_REQUEST_LENGTH = 65_536
UNKNOWN_SESSION_CODE = 4404  # as in channel.js
_GREETING_TIMEOUT_SECONDS = 10
# A request gives up its worker thread this often, so that long ones cannot occupy every thread.
_TIME_SLICE_SECONDS = 0.1
# Most requests end within their first slice. These have threads of their own, so that they never
# queue behind long seeks, and only two, because more would only contend for the GIL.
_FIRST_SLICE_EXECUTOR = ThreadPoolExecutor(2, "channel")


async def serve_channel(websocket: WebSocket) -> None:
    await websocket.accept()
    try:
        async with asyncio.timeout(_GREETING_TIMEOUT_SECONDS):
            greeting = await _receive_payload(websocket)
        await _serve_requests(websocket, str(greeting.get("token")), str(greeting.get("name")))
    except WebSocketDisconnect:
        pass
    except TimeoutError:
        await websocket.close(status.WS_1008_POLICY_VIOLATION, "No token was sent.")
    except WebSocketException as error:
        with suppress(WebSocketDisconnect):
            await websocket.close(error.code, error.reason)


async def _serve_requests(websocket: WebSocket, token: str, name: str) -> None:
    def get_endpoint() -> session_registry.Endpoint:
        if endpoint := session_registry.find_endpoint(token, name, websocket.cookies):
            return endpoint
        raise WebSocketException(UNKNOWN_SESSION_CODE, "This browser has no such session.")

    get_endpoint()
    request: _RunningRequest | None = None
    try:
        while True:
            payload = await _receive_payload(websocket)
            if request and request.id == payload.get("id"):  # a retry of a slow request
                continue
            if request:
                await request.cancel()
            steps = get_endpoint().handle_payload(payload)
            request = _RunningRequest(payload.get("id"), steps, websocket)
    finally:
        if request:
            await request.cancel()


async def _receive_payload(websocket: WebSocket) -> dict[str, Any]:
    message = await websocket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect(message["code"])
    text = message.get("text") or message.get("bytes") or ""
    if len(text) > MAX_REQUEST_LENGTH:
        reason = f"A request may have at most {MAX_REQUEST_LENGTH} characters."
        raise WebSocketException(status.WS_1009_MESSAGE_TOO_BIG, reason)
    with suppress(ValueError, RecursionError):
        if isinstance(payload := json.loads(text), dict):
            return payload
    raise WebSocketException(status.WS_1003_UNSUPPORTED_DATA, "A request must be a JSON object.")


class _RunningRequest:
    """Runs `steps` in time slices on worker threads, and sends the messages that it yields."""

    def __init__(
        self, request_id: object, steps: Generator[bytes | None], websocket: WebSocket
    ) -> None:
        self.id = request_id
        self._steps, self._websocket = steps, websocket
        self._stop_event = threading.Event()
        self._task = asyncio.create_task(self._send_messages())

    async def cancel(self) -> None:
        """Return when the current step has ended, so that two requests never run at once."""
        self._stop_event.set()
        await self._task

    async def _send_messages(self) -> None:
        loop = asyncio.get_running_loop()
        executor: ThreadPoolExecutor | None = _FIRST_SLICE_EXECUTOR
        try:
            while True:
                message = await loop.run_in_executor(executor, self._run_time_slice)
                executor = None
                if message and self._websocket.client_state is WebSocketState.CONNECTED:
                    await self._websocket.send_bytes(message)
                if self._stop_event.is_set():
                    return
        except WebSocketDisconnect:
            pass
        except Exception:
            logging.getLogger(__name__).exception("A request on the channel failed")
        finally:
            self._steps.close()

    def _run_time_slice(self) -> bytes | None:
        deadline = time.monotonic() + _TIME_SLICE_SECONDS
        for message in self._steps:
            if message or self._stop_event.is_set() or time.monotonic() > deadline:
                return message
        self._stop_event.set()
        return None
