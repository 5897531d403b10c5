"""The table of sources that a `LogInput` can select."""

import os
from collections.abc import Sequence
from dataclasses import replace

from .database.database_source import DatabaseSource
from .file_sets.file_set_source import FileSetSource
from .file_sets.followed_file_set import FollowedFileSetSource
from .file_source import FileSource, UploadSource
from .followed_file import FollowedFileSource
from .joined_source import JoinedSource
from .log_location import LogLocation
from .row_source import LogInput, RowSource
from .standard_input import StandardInputSource

# The first match is used. `FileSource` accepts every location, so it comes last.
SOURCE_TYPES: tuple[type[RowSource], ...] = (
    UploadSource,
    StandardInputSource,
    DatabaseSource,
    FollowedFileSetSource,
    FileSetSource,
    FollowedFileSource,
    FileSource,
)


def create_source(
    log: LogInput,
    follow: bool = False,
    query: str | None = None,
    cursor: str | None = None,
    rewards: LogInput | None = None,
) -> RowSource:
    """Return the source for `log`, or `log` itself if it is one. Nothing is read yet."""
    if rewards is None and isinstance(log, LogLocation) and log.rewards:
        log, rewards = replace(log, rewards=None), log.rewards
    if rewards is not None:
        return JoinedSource(
            create_source(log, follow, query, cursor), create_source(rewards, follow)
        )
    if isinstance(log, RowSource):
        return log
    if not isinstance(log, bytes | LogLocation):
        paths = [log] if isinstance(log, str | os.PathLike) else log
        if not isinstance(paths, Sequence):
            raise TypeError(
                f"`log` must be a path, a list of paths, bytes or a RowSource; "
                f"got {type(log).__name__}."
            )
        log = LogLocation(tuple(map(os.fsdecode, paths)), query, cursor)
    return next(filter(None, (entry.try_create(log, follow) for entry in SOURCE_TYPES)))
