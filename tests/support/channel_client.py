"""A viewer without a browser, for the tests and benchmarks of the player's route."""

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from components.server.session_registry import BROWSER_COOKIE

TIMEOUT_SECONDS = 60
_REQUEST_IDS = itertools.count()
_DEFAULT_REQUEST = {
    "start": 0,
    "speed": 0,
    "seconds": 0,
    "is_seek": True,
    "following": False,
    "selections": {},
    "step_count": 0,
}


def connect_socket(url: str, path: str, browser_id: str = "", **options: Any) -> Any:
    return connect(
        f"{url.replace('http', 'ws', 1)}/{path}",
        additional_headers={"Cookie": f"{BROWSER_COOKIE}={browser_id}"},
        max_size=None,
        compression=None,
        proxy=None,
        **options,
    )


@contextmanager
def open_session(url: str, query: str = "", browser_id: str = "") -> Iterator[str]:
    """Open the Live page through Streamlit's own WebSocket, and yield the session's token."""
    with connect_socket(url, "_stcore/stream", browser_id, max_queue=None) as socket:
        request = BackMsg()
        request.rerun_script.query_string = query
        socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(socket.recv(TIMEOUT_SECONDS))
            component = message.delta.new_element.bidi_component
            if component.component_name == "banditscope_player":
                break
        yield json.loads(json.loads(component.json)["json"])["channel"]["token"]


class ChannelClient:
    def __init__(self, socket: Any) -> None:
        self.socket = socket

    def send_request(self, **fields: Any) -> int:
        request_id = next(_REQUEST_IDS)
        self.socket.send(json.dumps(_DEFAULT_REQUEST | {"id": request_id} | fields))
        return request_id

    def receive_reply(self) -> dict[str, Any]:
        """Return the next message, with the rounds and durations of its batch as lists."""
        message = self.socket.recv(TIMEOUT_SECONDS)
        arrays_start = 4 + int.from_bytes(message[:4], "little")
        reply = json.loads(message[4:arrays_start])
        for name in ("rounds", "durations_ms") if "batch" in reply else ():
            array = reply["batch"][name]
            offset = arrays_start + array["offset"]
            reply[name] = np.frombuffer(message, array["type"], array["shape"][0], offset).tolist()
        return reply

    def request_frames(self, **fields: Any) -> dict[str, Any]:
        """Send a request, and return its final reply."""
        request_id = self.send_request(**fields)
        while (reply := self.receive_reply())["id"] != request_id or "progress" in reply:
            pass
        return reply


@contextmanager
def open_channel(url: str, token: str, browser_id: str = "") -> Iterator[ChannelClient]:
    with connect_socket(url, "api/channel", browser_id) as socket:
        socket.send(json.dumps({"token": token, "name": "player-live"}))
        yield ChannelClient(socket)


@contextmanager
def open_viewer(url: str, query: str = "") -> Iterator[ChannelClient]:
    with open_session(url, query) as token, open_channel(url, token) as client:
        yield client
