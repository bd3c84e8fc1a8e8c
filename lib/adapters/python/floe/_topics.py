"""Publishers, subscribers and latest values. `Participant` makes them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from . import _native
from ._handles import AsyncStream, Owned, Source
from ._native import Loan, Sample
from ._types import Type

if TYPE_CHECKING:
    from ._participant import Participant


class Delivery(NamedTuple):
    """What happens when a subscriber falls behind. Make one with `keep_latest` or `lossless`."""

    lossless: bool
    depth: int


def keep_latest(depth: int) -> Delivery:
    """Keeps the newest `depth` unread samples of each publisher, and never holds one back."""
    return Delivery(False, depth)


def lossless(depth: int) -> Delivery:
    """Drops nothing: with `depth` of its samples unread, a publisher waits for `max_block`."""
    return Delivery(True, depth)


class Publisher(Owned):
    """Sends samples of its `type` on its `topic`."""

    def __init__(self, node: Participant, native: _native.Publisher, topic: str, type: Type):
        self._native = native
        self.topic = topic
        self.type = type
        super().__init__(node, native)

    def publish(self, value: object, header: object = None) -> None:
        """Publishes a `Loan`, or a copy of a value such as a dict. Missing fields are zero.

        It raises `FieldError` for a value that does not fit, and `timed_out` if a lossless
        subscriber stays full for `max_block`. After a failure a loan can be published again.
        """
        self._native.publish(value, header)

    def loan(self, size: int | None = None) -> Loan:
        """A message to fill in place. It is zero, but for arrays of over 4 KiB.

        size: The elements of a slice, or the bytes for the strings and vectors of a message.
        """
        return self._native.loan(size)

    def wait_for_subscribers(self, timeout: float | None = None, count: int = 1) -> bool:
        """Whether it has `count` subscribers within `timeout` seconds."""
        return self._native.wait_for_subscribers(timeout, count)

    def withdraw(self) -> None:
        """Hides the topic. Until the next `offer`, `publish` raises `not_offered`."""
        self._native.set_offered(False)

    def offer(self) -> None:
        """Undoes `withdraw`."""
        self._native.set_offered(True)

    @property
    def subscriber_count(self) -> int:
        """How many subscribers get the next sample."""
        return self._native.subscriber_count()

    @property
    def copied_loans(self) -> int:
        """How many loans went out as a copy, since a view of them was still alive."""
        return self._native.copied_loans()

    @property
    def id(self) -> int:
        """What its samples give as `publisher`."""
        return self._native.id()


class Subscriber(AsyncStream[Sample]):
    """Receives the samples of its `topic`, in order: by `take`, `for` or `async for`."""

    def __init__(self, node: Participant, native: _native.Subscriber, topic: str) -> None:
        self._native = native
        self.topic = topic
        super().__init__(node, native)

    def take(self, timeout: float | None = 0) -> Sample | None:
        """The next sample, or None if none comes within `timeout` seconds. None waits for ever."""
        return self._native.take(timeout)

    def wait_for_publishers(self, timeout: float | None = None, count: int = 1) -> bool:
        """Whether it has `count` publishers within `timeout` seconds."""
        return self._native.wait_for_publishers(timeout, count)

    @property
    def unread(self) -> int:
        """How many samples are waiting."""
        return self._native.unread()

    @property
    def lost(self) -> int:
        """Exactly how many samples it has skipped so far."""
        return self._native.lost()

    @property
    def publisher_count(self) -> int:
        """How many publishers it receives from."""
        return self._native.publisher_count()


class Latest(Source):
    """Reads its `topic` as state: always the value that any publisher sent last."""

    def __init__(self, node: Participant, native: _native.Subscriber, topic: str) -> None:
        self._native = native
        self.topic = topic
        super().__init__(node, native)

    def get(self, timeout: float | None = 0) -> Sample | None:
        """The newest sample, as often as asked. It waits up to `timeout` seconds for the first."""
        return self._native.newest(timeout)

    @property
    def publisher_count(self) -> int:
        """How many publishers keep the value up to date."""
        return self._native.publisher_count()
