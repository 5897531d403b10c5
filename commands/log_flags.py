"""The flags of the commands that read a log."""

from argparse import Namespace

from bandit_core.errors import InputError
from bandit_core.ingestion.sources.log_location import LogLocation
from bandit_core.settings.log_settings import LogSettings

from .flags import FlagParser, read_settings


def add_location_flags(parser: FlagParser, is_required: bool = True) -> None:
    """Add LOG [LOG …], --query, --cursor and --rewards. `flags.logs` may be empty."""
    parser.add_argument(
        "logs",
        metavar="LOG",
        nargs="+" if is_required else "*",
        help="Files (CSV, TSV, JSON Lines, Parquet, xlsx or .gz), directories or globs; "
        "or - for standard input; or a database URL. A log is only ever read.",
    )
    parser.add_argument("--query", metavar="SQL", help="With a database URL: the rows to read.")
    parser.add_argument(
        "--cursor", metavar="COL", help="With a database URL: the increasing column to follow."
    )
    parser.add_argument(
        "--rewards", metavar="LOG", help="A second log with the rewards, joined by --unit."
    )


def read_log_location(flags: Namespace) -> LogLocation:
    """Return the log that `add_location_flags` parsed. Every reader accepts it as a `LogInput`."""
    if flags.rewards and not flags.logs:
        raise InputError("--rewards requires the log of decisions too.", setting="rewards")
    if not flags.logs:
        raise InputError("--query and --cursor require a database URL, such as sqlite:///log.db.")
    return LogLocation(tuple(flags.logs), flags.query, flags.cursor, flags.rewards)


def add_log_flags(parser: FlagParser, excluded_names: tuple[str, ...] = ()) -> None:
    """Add a flag for each field of `LogSettings`, except the excluded names."""
    parser.add_settings(LogSettings, excluded_names=("range", *excluded_names))
    description = LogSettings.get_definitions()["range"].description
    parser.add_argument("--range", nargs=2, metavar=("LO", "HI"), help=description)


def read_log_settings(flags: Namespace, needs_reward: bool = True) -> LogSettings:
    text_flags = Namespace(**vars(flags) | {"range": flags.range and " ".join(flags.range)})
    settings = read_settings(text_flags, LogSettings)
    if needs_reward:
        settings.require_reward()
    return settings
