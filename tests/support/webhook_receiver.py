"""A webhook on loopback that records notifications, and can fail or hang."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "s3cretToken"


@contextmanager
def start_receiver(*first_responses):
    """Yield an Apprise URL and the accepted payloads. A response is a status, or "hang"."""
    responses, payloads, stop_event = list(first_responses), [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            response = responses.pop(0) if responses else 200
            if response == "hang":
                stop_event.wait()
                return
            if response == 200:
                payloads.append(payload)
            self.send_response(response)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"json://user:{SECRET}@127.0.0.1:{server.server_port}/{SECRET}", payloads
        finally:
            stop_event.set()
            server.shutdown()


def wait_until(condition, timeout_seconds=60):
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        assert time.monotonic() < deadline, f"Timed out after {timeout_seconds} s."
        time.sleep(0.02)
