"""Request and response. `Participant` makes the servers and clients."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from . import _native
from ._errors import Errc, Error
from ._handles import AsyncStream, Owned, Stream
from ._native import Loan, Sample
from ._types import Type

if TYPE_CHECKING:
    from ._participant import Participant


class Server(AsyncStream[Sample]):
    """Answers the requests of its `service`, in any order."""

    def __init__(
        self, node: Participant, native: _native.Server, service: str, types: tuple[Type, Type]
    ) -> None:
        self._native = native
        self.service = service
        self.request_type, self.response_type = types
        super().__init__(node, native)

    def take(self, timeout: float | None = 0) -> Sample | None:
        """The next request, or None if none comes within `timeout` seconds."""
        return self._native.take(timeout)

    def respond(self, request: Sample, value: object, *, last: bool = True) -> None:
        """Responds with a value or a `Loan`. It raises `peer_gone` if the client has gone."""
        self._native.respond(request, value, bool(last))

    def loan(self, request: Sample, size: int | None = None) -> Loan:
        """A response to fill in place, as from `Publisher.loan`."""
        return self._native.loan(request, size)

    def is_abandoned(self, request: Sample) -> bool:
        """Whether nobody waits for its response any more."""
        return self._native.is_abandoned(request)

    @property
    def lost(self) -> int:
        """How many requests a server that is not lossless has skipped."""
        return self._native.lost()

    @property
    def copied_loans(self) -> int:
        """As a publisher's."""
        return self._native.copied_loans()


class Pending(Stream[Sample]):
    """The responses to one request. `for` ends after the last."""

    def __init__(self, node: Participant, native: _native.Pending) -> None:
        self._native = native
        super().__init__(node, native)

    def take(self, timeout: float | None = 0) -> Sample | None:
        """The next response, or None if none comes within `timeout` seconds.

        It raises `finished` after the last, and `peer_gone` if the server has gone before that.
        """
        return self._native.take(timeout)


class Client(Owned):
    """Sends requests to whichever server its `service` has at the time."""

    def __init__(
        self, node: Participant, native: _native.Client, service: str, types: tuple[Type, Type]
    ) -> None:
        self._native = native
        self._calls: set[_native.Pending] = set()  # Those that are running.
        self.service = service
        self.request_type, self.response_type = types
        super().__init__(node, native)

    def call(self, value: object, timeout: float | None) -> Sample:
        """Sends a value or a `Loan`, and gives the first response.

        It raises `timed_out` after `timeout` seconds, and `peer_gone` if there is no server.
        """
        start = time.monotonic()
        pending = self._native.send(value, timeout)
        self._calls.add(pending)
        try:
            self._native.check_open()  # A later `close` finds the call.
            response = pending.take(timeout and timeout - (time.monotonic() - start))
        finally:
            self._calls.remove(pending)
            pending.close()
        if response is None:
            why = f"no response of service {self.service!r} within {timeout} s"
            raise Error(Errc.timed_out, why + "; wait longer, or look at it with shm-inspect")
        return response

    def close(self) -> None:
        super().close()
        for pending in self._calls.copy():
            pending.close()

    def send(self, value: object) -> Pending:
        """Sends a value or a `Loan`, and does not wait for a response."""
        return Pending(self._node, self._native.send(value, None))

    def loan(self, size: int | None = None) -> Loan:
        """A request to fill in place, as from `Publisher.loan`."""
        return self._native.loan(size)

    def wait_for_server(self, timeout: float | None = None) -> bool:
        """Whether the service has a server within `timeout` seconds."""
        return self._native.wait_for_server(timeout)

    @property
    def copied_loans(self) -> int:
        """As a publisher's."""
        return self._native.copied_loans()
