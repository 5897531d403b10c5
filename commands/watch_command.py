"""banditscope watch: serve the dashboard while following a log."""

from argparse import Namespace
from urllib.parse import urlencode

from bandit_core.errors import InputError
lazy from bandit_core.alerting.notification_sender import create_receiver
lazy from bandit_core.ingestion.sources.registry import create_source

from . import serve_command
from .flags import FlagParser
from .log_flags import add_location_flags, add_log_flags, read_log_location, read_log_settings


def add_flags(parser: FlagParser) -> None:
    add_location_flags(parser)
    add_log_flags(parser)
    parser.add_argument(
        "--notify",
        action="append",
        default=[],
        metavar="URL",
        help="Send each new alarm and decision to this Apprise URL. It can be repeated.",
    )
    serve_command.add_flags(parser)


def run_command(flags: Namespace) -> int:
    settings = read_log_settings(flags, needs_reward=False)
    location = read_log_location(flags).make_absolute()
    if flags.notify and not settings.reward:
        raise InputError("--notify requires --reward and the other columns.", setting="reward")
    for url in flags.notify:
        create_receiver(url)
    source = create_source(location, follow=True)
    source.validate_settings(settings)
    source.validate_location()
    arguments = ["watch", location.to_json(), urlencode(settings.to_text()), *flags.notify]
    return serve_command.serve_dashboard(flags, arguments)
