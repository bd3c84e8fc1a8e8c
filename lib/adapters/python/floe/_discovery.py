"""Who is in a domain, and what they offer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from . import _native
from ._handles import AsyncStream
from ._types import Type, wrap

if TYPE_CHECKING:
    from ._participant import Participant

Role = Literal[
    "publisher", "subscriber", "server", "client", "notifier", "event_subscriber", "participant"
]
Happening = Literal["appeared", "left", "died", "unresponsive", "recovered"]
Liveness = Literal["alive", "unresponsive", "dead"]


class ParticipantInfo(NamedTuple):
    """One participant. Its `pid` is that in its own PID namespace."""

    id: int
    name: str
    pid: int
    state: Liveness


class EndpointInfo(NamedTuple):
    """One open endpoint.

    `type` is None for events, and for a subscriber that accepts any. A server's is its requests',
    and a client's its responses'. `sent_type` is the other of those two.
    """

    role: Role
    id: int
    topic: str
    type: Type | None
    sent_type: Type | None
    attributes: bytes
    participant: ParticipantInfo


class Change(NamedTuple):
    """What has become of an endpoint. One that has gone is described as it was last seen."""

    what: Happening
    endpoint: EndpointInfo


def endpoint_info(found: _native.Endpoint) -> EndpointInfo:
    role, id, topic, layout, sent_layout, attributes, owner = found
    type, sent_type = (wrap(one) if one else None for one in (layout, sent_layout))
    return EndpointInfo(role, id, topic, type, sent_type, attributes, ParticipantInfo(*owner))


class Discovery(AsyncStream[Change]):
    """Tells of changes to what matches a pattern, starting with what exists."""

    def __init__(self, node: Participant, pattern: str, of_participants: bool) -> None:
        self._native = _native.Discovery(node._native, pattern, of_participants)
        super().__init__(node, self._native)

    def take(self, timeout: float | None = 0) -> Change | None:
        """The next change, or None if none comes within `timeout` seconds."""
        taken = self._native.take(timeout)
        return Change(taken[0], endpoint_info(taken[1])) if taken else None
