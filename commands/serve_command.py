"""banditscope: the dashboard."""

import errno
import os
import re
import socket
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

lazy from click import Abort
lazy from streamlit.web import cli

from bandit_core.errors import InputError
from bandit_core.formatting import quote_value
from bandit_core.settings.record import Setting
from bandit_core.settings.validators import IntegerValidator
from components.server.host_names import LOOPBACK_NAMES

from .flags import FlagParser, read_setting

APP = Path(__file__).parent.parent / "app.py"
PORT = Setting("port", "The port to listen on.", IntegerValidator(1, 65535), 8501)


def add_flags(parser: FlagParser) -> None:
    parser.add_setting("port", PORT)
    parser.add_argument(
        "--host",
        default=LOOPBACK_NAMES[0],
        help="The address to listen on. 0.0.0.0 lets anyone on your network in, with no login.",
    )
    parser.add_argument(
        "--allowed-host",
        action="append",
        default=[],
        metavar="NAME",
        help="Also answer under this host name, as behind a proxy. It can be repeated, and "
        "*.example.org covers every subdomain.",
    )
    parser.add_argument("--no-browser", action="store_true", help="Do not open a browser.")


def run_command(flags: Namespace) -> int:
    return serve_dashboard(flags)


def serve_dashboard(flags: Namespace, app_arguments: Sequence[str] = ()) -> int:
    """Run the dashboard until it is stopped. `app_arguments` become the app's `sys.argv[1:]`."""
    port = read_setting(flags, "port", PORT)
    allowed_hosts = list(map(_parse_allowed_host, flags.allowed_host))
    _require_free_port(flags.host, port)
    display_host = "localhost" if flags.host in ("0.0.0.0", "::") else flags.host
    url = f"http://{f'[{display_host}]' if ':' in display_host else display_host}:{port}"
    options = [
        f"--server.port={port}",
        f"--server.address={flags.host}",
        f"--browser.serverAddress={display_host}",
        f"--server.headless={flags.no_browser}",
        "--logger.hideWelcomeMessage=true",
    ]
    if allowed_hosts:
        names = (*LOOPBACK_NAMES, display_host, *allowed_hosts)
        options += [f"--server.allowedHosts={name}" for name in names]
    print(f"banditscope is starting at {url}. Ctrl+C stops it.", flush=True)

    try:
        cli.main(["run", str(APP), *options, "--", *app_arguments], standalone_mode=False)
    except Abort:  # Click's replacement for Ctrl+C
        raise KeyboardInterrupt from None
    return 0


def _parse_allowed_host(text: str) -> str:
    """Return the host name of `text`, which may also have a scheme, a port and a path."""
    with suppress(ValueError):
        name = urlsplit(text if "//" in text else f"//{text}").hostname or ""
        if re.fullmatch(r"\*|(\*\.)?[\w.:-]+", name, re.ASCII):
            return name
    raise InputError(
        f"--allowed-host must be a host name such as dash.example.org, not {quote_value(text)}.",
        setting="allowed_host",
        value=text,
    )


def _require_free_port(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Pick another with --port.", setting="port", value=port
            ) from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}.", setting="host", value=host
        ) from None
