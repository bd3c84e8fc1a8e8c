"""Reading what floe-record has written, with no domain."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from . import _native
from ._errors import Errc, Error
from ._types import Type, wrap


class Entry(NamedTuple):
    """One recorded sample or event.

    `value` and `header` are as a `Sample`'s, and an event's value is its id. The two times are
    when it was recorded and published, by `time.time_ns`.
    """

    topic: str
    value: Any
    header: Any
    log_time_ns: int
    publish_time_ns: int
    publisher: int
    is_event: bool


class RecordedTopic(NamedTuple):
    """All that a recording has under one name. `missed` samples did not reach the recorder."""

    name: str
    is_event: bool
    samples: int
    missed: int
    type: Type | None


class DamageWarning(UserWarning):
    """A part of a recording cannot be read. The rest still is."""


class Recording:
    """One or more MCAP files, as a sequence of `Entry`. Each loop reads them from the start.

    topics: What it holds.
    start_time_ns, end_time_ns: The log times of its first and last entry.
    damage: What has been found wrong so far. Each also gives a `DamageWarning`.
    """

    def __init__(
        self, *paths: str | os.PathLike[str], max_chunk_size: int = 256 << 20
    ) -> None:
        """Opens files, or directories of them. A chunk above `max_chunk_size` counts as damage."""
        self._files = [str(file) for path in map(Path, paths) for file in _files_at(path)]
        if not self._files:
            raise Error(Errc.invalid_argument, "a recording needs a file; give its path")
        self._max_chunk_size = max_chunk_size
        self.damage: list[str] = []
        first = self._open(["*"], 0)
        self.topics = [
            RecordedTopic(name, is_event, count, missed, wrap(layout) if layout else None)
            for name, is_event, count, missed, layout in first.topics()
        ]
        self.start_time_ns, self.end_time_ns = first.span()

    def read(
        self, topics: str | Iterable[str] = "*", *, start: float = 0, duration: float | None = None
    ) -> Iterator[Entry]:
        """The entries whose topic matches a glob, for `duration` seconds from `start` seconds in.

        Only one chunk of the file is in memory at a time. The values own their bytes.
        """
        first = self.start_time_ns + round(max(start, 0) * 1e9)
        reading = self._open([topics] if isinstance(topics, str) else list(topics), first)
        while True:
            found = reading.next()
            self._note_damage(reading)
            if found is None:
                return
            entry = Entry(*found)
            if duration is not None and entry.log_time_ns - first > duration * 1e9:
                return
            yield entry

    def __iter__(self) -> Iterator[Entry]:
        return self.read()

    def _open(self, globs: list[str], start_time: int) -> _native.Pass:
        opened = _native.Pass(self._files, globs, self._max_chunk_size, start_time)
        self._note_damage(opened)
        return opened

    def _note_damage(self, reading: _native.Pass) -> None:
        for text in reading.new_damage():
            text = text.replace("--buffer", "max_chunk_size")
            if text not in self.damage:
                self.damage.append(text)
                warnings.warn(text, DamageWarning, stacklevel=3)


def _files_at(path: Path) -> list[Path]:
    files = sorted(path.glob("*.mcap")) if path.is_dir() else [path]
    if not files:
        raise Error(Errc.invalid_argument, f"{str(path)!r} has no .mcap file; name one that has")
    return files
