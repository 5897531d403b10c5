"""The routes of a real server, without a browser."""

import gzip
import os
import re
import sys
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from components.server.channel import MAX_REQUEST_LENGTH, UNKNOWN_SESSION_CODE
from tests.support import harness
from tests.support.channel_client import connect_socket, open_channel, open_session, open_viewer

SLOW_QUERY, SLOW_ROUND = "d=100&arms=1000", 150_000  # several seconds of simulation


@pytest.fixture(scope="module")
def server():
    port = harness.find_free_port()
    command = [sys.executable, "-m", "streamlit", "run", harness.ROOT / "app.py"]
    command += [f"--server.port={port}", "--server.headless=true"]
    environment = os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}
    with harness.start_server(command, port, env=environment) as process:
        yield f"http://127.0.0.1:{port}", psutil.Process(process.pid)


@pytest.fixture
def url(server):
    return server[0]


def fetch_path(url, path, headers):
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response, response.read()


def get_close_code(client):
    with pytest.raises(ConnectionClosed) as closed:
        client.request_frames()
    return closed.value.rcvd.code


def test_assets_are_hashed_compressed_and_cached(url):
    page, document = fetch_path(url, "/explore", {"Accept": "text/html", "Accept-Encoding": "gzip"})
    assert "HttpOnly" in page.headers["set-cookie"]
    paths = set(re.findall(r"/assets/\w+\.[0-9a-f]{16}\.\w+", document.decode()))
    assert len(paths) == 3
    for path in paths:
        response, content = fetch_path(url, path, {"Accept-Encoding": "gzip"})
        assert "immutable" in response.headers["cache-control"]
        assert gzip.decompress(content) == fetch_path(url, path, {})[1]
    assert fetch_path(url, "/assets/plotly.0000000000000000.js", {})[0].status == 404


def test_foreign_host_and_origin_are_refused(url):
    for headers in ({"Host": "other.invalid"}, {"Origin": "http://other.invalid"}):
        response, message = fetch_path(url, "/", headers)
        assert (response.status, b"--allowed-host other.invalid" in message) == (403, True)
    for path in ("api/channel", "_stcore/stream"):
        with pytest.raises(InvalidStatus, match="403"):
            connect_socket(url, path, origin="http://other.invalid").__enter__()


def test_token_works_only_in_its_own_browser(url):
    with open_session(url, browser_id="first") as token:
        with open_channel(url, token, "first") as client:
            assert client.request_frames(start=7)["rounds"] == [7]
        for arguments in ((token, "second"), (token, ""), ("unknown", "first")):
            with open_channel(url, *arguments) as client:
                assert get_close_code(client) == UNKNOWN_SESSION_CODE


@pytest.mark.parametrize(
    ("text", "expected_code"),
    [(" " * (MAX_REQUEST_LENGTH + 1), 1009), ("[]", 1003)],
    ids=["oversized", "not an object"],
)
def test_invalid_request_closes_channel(url, text, expected_code):
    with open_viewer(url) as client:
        client.socket.send(text)
        assert get_close_code(client) == expected_code


def test_settings_change_only_their_viewers_run(url):
    with open_viewer(url) as first, open_viewer(url) as second:
        initial_identity = second.request_frames()["identity"]
        dragged = first.request_frames(settings={"lam": "2"}, is_dragging=True)
        released = first.request_frames(settings={"lam": "2"})
        assert (dragged.get("rerun"), released.get("rerun")) == (None, True)
        assert released["identity"] != initial_identity
        assert second.request_frames()["identity"] == initial_identity
        refused = first.request_frames(settings={"lam": "-1"})
        assert "must be a number" in refused["message"]
        assert refused["identity"] == released["identity"]


def test_departed_viewers_lose_their_tokens_and_memory(server):
    url, process = server
    with ExitStack() as stack:
        for _ in range(3):
            token = stack.enter_context(open_session(url, SLOW_QUERY))
            stack.enter_context(open_channel(url, token)).request_frames(start=15_000)
        max_rss_bytes = process.memory_info().rss - 3 * 10e6  # each run has over 10 MB
    deadline = time.monotonic() + 30
    while process.memory_info().rss > max_rss_bytes and time.monotonic() < deadline:
        time.sleep(0.2)
    assert process.memory_info().rss <= max_rss_bytes
    with open_channel(url, token) as client:
        assert get_close_code(client) == UNKNOWN_SESSION_CODE


def test_long_seeks_are_dropped_and_stall_no_other_viewer(url):
    with ExitStack() as stack:
        # More seeks than a two-core server has worker threads.
        seekers = [stack.enter_context(open_viewer(url, SLOW_QUERY)) for _ in range(7)]
        viewer = stack.enter_context(open_viewer(url))
        for seeker in seekers:
            seeker.send_request(start=SLOW_ROUND)
        assert all("progress" in seeker.receive_reply() for seeker in seekers)
        assert viewer.request_frames(start=50)["rounds"] == [50]
        for seeker in seekers:  # had its seek ended first, this would receive SLOW_ROUND
            seeker.send_request(start=3)
            while "progress" in (reply := seeker.receive_reply()):
                pass
            assert reply["rounds"] == [3]
