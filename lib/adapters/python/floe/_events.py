"""Events, which have no payload. `Participant` makes both their ends."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from . import _native
from ._handles import AsyncStream, Owned

if TYPE_CHECKING:
    from ._participant import Participant


class Event(NamedTuple):
    """Something that happened: the notifier's choice of `id`, and the id of its participant."""

    id: int
    origin: int


class Notifier(Owned):
    """Sends events under one name."""

    def __init__(self, node: Participant, name: str) -> None:
        self._native = _native.Notifier(node._native, name)
        super().__init__(node, self._native)

    def notify(self, id: int = 0) -> None:
        """Sends one. It never waits, whether or not anyone listens."""
        self._native.notify(id)


class EventSubscriber(AsyncStream[Event]):
    """Receives the events of one name that are sent after its creation, in order."""

    def __init__(self, node: Participant, name: str) -> None:
        self._native = _native.EventSubscriber(node._native, name)
        super().__init__(node, self._native)

    def take(self, timeout: float | None = 0) -> Event | None:
        """The next event, or None if none comes within `timeout` seconds."""
        taken = self._native.take(timeout)
        return Event(*taken) if taken else None

    @property
    def lost(self) -> int:
        """Exactly how many events it has skipped so far."""
        return self._native.lost()
