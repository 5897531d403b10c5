"""Drive an installed Firefox over WebDriver BiDi. Playwright needs its own patched build."""

import itertools
import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from websockets.sync.client import connect

from . import harness

_WAIT_SCRIPT = """new Promise(resolve => {
  (function poll() { (%s) ? resolve() : setTimeout(poll, 50); })();
})"""


class FirefoxTab:
    def __init__(self, socket: Any) -> None:
        self._socket, self._command_ids = socket, itertools.count()
        self._send_command("session.new", capabilities={})
        self._context = self._send_command("browsingContext.create", type="tab")["context"]

    def open_url(self, url: str) -> None:
        self._send_command(
            "browsingContext.navigate", context=self._context, url=url, wait="complete"
        )

    def evaluate_script(self, expression: str) -> Any:
        target = {"context": self._context}
        result = self._send_command(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert result["type"] == "success", result
        return result["result"].get("value")

    def wait_until(self, condition: str) -> None:
        self.evaluate_script(_WAIT_SCRIPT % condition)

    def press_key(self, key: str) -> None:
        actions = [{"type": event, "value": key} for event in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self._send_command("input.performActions", context=self._context, actions=[keyboard])

    def _send_command(self, method: str, **params: Any) -> Any:
        command_id = next(self._command_ids)
        self._socket.send(json.dumps({"id": command_id, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(60))).get("id") != command_id:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]


@contextmanager
def launch_firefox(executable: str, profile_directory: Path) -> Iterator[FirefoxTab]:
    # Without DNS, Firefox reaches 127.0.0.1 but none of its vendor's services.
    (profile_directory / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
    port = harness.find_free_port()
    command = [executable, "--headless", "--no-remote", "--profile", profile_directory]
    with (
        harness.start_server(
            [*command, "--remote-debugging-port", port], port, stderr=subprocess.DEVNULL
        ),
        connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket,
    ):
        yield FirefoxTab(socket)
