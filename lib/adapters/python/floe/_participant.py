"""A process's place in a domain, and the maker of endpoints."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable
from typing import TypeVar

from . import _native
from ._discovery import Discovery, EndpointInfo, ParticipantInfo, endpoint_info
from ._errors import Errc, Error
from ._events import EventSubscriber, Notifier
from ._exit import Handles, close_at_exit
from ._handles import Handle, WaitSet
from ._services import Client, Server
from ._topics import Delivery, Latest, Publisher, Subscriber
from ._types import Type, layout_of, most_telling, wrap

Found = TypeVar("Found")

# More than in C++, since each numpy view holds its sample or loan.
MAX_HANDLES = 64


class Participant(Handle):
    """A process's place in a domain. It leaves when it, and all that it has made, is gone.

    Options that are not described here are as in C++, with times in seconds.
    """

    def __init__(self, native: _native.Participant, name: str) -> None:
        """Use `join`."""
        self._native = native
        self._handles = Handles()
        self.name = name
        self.domain = native.domain()
        self.id = native.id()
        super().__init__(native)
        close_at_exit(self)

    @classmethod
    def join(
        cls,
        name: str,
        *,
        domain: str | None = None,
        config_path: str | os.PathLike[str] | None = None,
        wait_for_domain: float | None = None,
        registry_timeout: float = 2.0,
        poll_before_sleep: float = 0.0,
    ) -> Participant:
        """Joins the domain, and creates it if it has no live participant.

        name: A label for people. It need not be unique.
        domain: By default FLOE_DOMAIN, else "default".
        wait_for_domain: If given, it never creates the domain, and waits this long for it.
        poll_before_sleep: How long each wait keeps a core busy, to spare the wake-up.
        """
        options = dict(
            domain=domain or "",
            config_path=os.fspath(config_path or ""),
            wait_for_domain=wait_for_domain,
            registry_timeout=registry_timeout,
            poll_before_sleep=poll_before_sleep,
        )
        return cls(_native.Participant(name, options), name)

    def publisher(
        self,
        topic: str,
        type: object = None,
        *,
        timeout: float | None = 0,
        history: int = 0,
        max_loans: int = MAX_HANDLES,
        max_block: float | None = 0.1,
        segment: str = "",
        allow_lossless_readers: bool = False,
        never_block: bool = False,
        exclusive: bool = False,
        timestamps: bool = False,
        offered: bool = True,
        attributes: bytes = b"",
    ) -> Publisher:
        """A publisher.

        type: A `Type`, a numpy dtype, a ctypes struct or a dict of fields. By default that of the
            topic's publishers or typed subscribers, which may take `timeout` seconds to come.
        history: How many past samples it keeps for subscribers that come later.
        max_block: How long `publish` waits for a full lossless subscriber.
        """
        options = dict(
            history=history,
            max_loans=max_loans,
            max_block=max_block,
            segment=segment,
            allow_lossless_readers=allow_lossless_readers,
            never_block=never_block,
            exclusive=exclusive,
            timestamps=timestamps,
            offered=offered,
            attributes=attributes,
        )
        if type is None:
            type = self._learn(topic, timeout, _type_of_topic, "type=")
        layout = layout_of(type)
        native = _native.Publisher(self._native, topic, layout, options)
        return Publisher(self, native, topic, wrap(layout))

    def subscriber(
        self,
        topic: str,
        delivery: Delivery,
        *,
        type: object = None,
        history: int = 0,
        max_held: int = MAX_HANDLES,
        deadline: float | None = None,
        ignore_own: bool = False,
        timestamps: bool = False,
        attributes: bytes = b"",
    ) -> Subscriber:
        """A subscriber, which gets every sample from now on as far as `delivery` keeps it.

        type: If given, publishers of another are refused. Otherwise each sample brings its own.
        history: How many past samples of each publisher to start with.
        max_held: How many samples of over 96 bytes, or views of them, may be alive at once.
        """
        if not isinstance(delivery, Delivery):
            why = f"delivery is {delivery!r}; give floe.keep_latest(n) or floe.lossless(n)"
            raise Error(Errc.invalid_argument, why)
        options = dict(
            delivery._asdict(),
            history=history,
            max_held=max_held,
            deadline=deadline,
            ignore_own=ignore_own,
            timestamps=timestamps,
            attributes=attributes,
        )
        layout = None if type is None else layout_of(type)
        return Subscriber(self, _native.Subscriber(self._native, topic, layout, options), topic)

    def latest(self, topic: str, *, type: object = None, max_held: int = MAX_HANDLES) -> Latest:
        """A reader of the topic's newest value. Give its publisher a `history` of 1."""
        layout = None if type is None else layout_of(type)
        native = _native.Subscriber(self._native, topic, layout, dict(max_held=max_held))
        return Latest(self, native, topic)

    def server(
        self,
        service: str,
        request: object = None,
        response: object = None,
        *,
        timeout: float | None = 0,
        queue: int = 64,
        max_held: int = MAX_HANDLES,
        max_loans: int = MAX_HANDLES,
        segment: str = "",
        lossless: bool = True,
        max_block: float | None = 0.0,
        attributes: bytes = b"",
    ) -> Server:
        """The server of a service. Its two types are as a publisher's, by default its clients'."""
        options = dict(
            queue=queue,
            max_held=max_held,
            max_loans=max_loans,
            segment=segment,
            lossless=lossless,
            max_block=max_block,
            attributes=attributes,
        )
        types = self._service_types(service, request, response, timeout)
        native = _native.Server(self._native, service, types[0]._layout, types[1]._layout, options)
        return Server(self, native, service, types)

    def client(
        self,
        service: str,
        request: object = None,
        response: object = None,
        *,
        timeout: float | None = 0,
        queue: int = 128,
        max_in_flight: int = 64,
        max_loans: int = MAX_HANDLES,
        max_block: float | None = 0.1,
        segment: str = "",
        attributes: bytes = b"",
    ) -> Client:
        """A client. Its two types are as a publisher's, by default those of the server."""
        options = dict(
            queue=queue,
            max_in_flight=max_in_flight,
            max_loans=max_loans,
            max_block=max_block,
            segment=segment,
            attributes=attributes,
        )
        types = self._service_types(service, request, response, timeout)
        native = _native.Client(self._native, service, types[0]._layout, types[1]._layout, options)
        return Client(self, native, service, types)

    def notifier(self, name: str) -> Notifier:
        """The sending end of a named event."""
        return Notifier(self, name)

    def event_subscriber(self, name: str) -> EventSubscriber:
        """The receiving end of a named event."""
        return EventSubscriber(self, name)

    def wait_set(self) -> WaitSet:
        """An empty wait set."""
        return WaitSet(self)

    def find(self, pattern: str = "*") -> list[EndpointInfo]:
        """The open endpoints whose name matches the glob, oldest first."""
        return [endpoint_info(one) for one in _native.find(self._native, pattern)]

    def participants(self, pattern: str = "*") -> list[ParticipantInfo]:
        """The participants whose name matches the glob, oldest first."""
        return [ParticipantInfo(*one) for one in _native.participants(self._native, pattern)]

    def discovery(self, pattern: str = "*") -> Discovery:
        """Watches the endpoints whose name matches the glob."""
        return Discovery(self, pattern, False)

    def participant_discovery(self, pattern: str = "*") -> Discovery:
        """Watches the participants whose name matches the glob."""
        return Discovery(self, pattern, True)

    def check_health(self) -> None:
        """Raises `domain_deleted` if the domain's files have been deleted."""
        self._native.check_health()

    def shutdown(self) -> None:
        """Ends every wait, present and later, with `shut_down`, and so every `for` loop."""
        if not self.is_shut_down:
            self._native.shutdown()

    @property
    def is_shut_down(self) -> bool:
        """Whether it has been shut down or closed."""
        try:
            return self._native.is_shut_down()
        except Error as error:
            if error.code != Errc.shut_down:
                raise
            return True

    def close(self) -> None:
        """Closes it and all its endpoints. It leaves once its samples and loans are gone too."""
        try:
            self._native.shutdown()
        except Error:
            return  # It is closed already, or is the parent process's.
        super().close()
        self._handles.close_all()

    def _service_types(
        self, service: str, request: object, response: object, timeout: float | None
    ) -> tuple[Type, Type]:
        if request is None or response is None:
            known = self._learn(service, timeout, _types_of_service, "request= and response=")
            request = known[0] if request is None else request
            response = known[1] if response is None else response
        return wrap(layout_of(request)), wrap(layout_of(response))

    def _learn(
        self,
        name: str,
        timeout: float | None,
        choose: Callable[[list[EndpointInfo]], Found | None],
        arguments: str,
    ) -> Found:
        """What `choose` makes of the endpoints of that name, once that is something."""
        if not isinstance(name, str):
            raise Error(Errc.invalid_argument, f"the name is {name!r}; give a str")
        pattern = re.sub(r"[\\*?[]", r"\\\g<0>", name)
        start = time.monotonic()
        found = choose(self.find(pattern))
        if found is None and timeout != 0:
            with self.discovery(pattern) as changes:
                while found is None and changes.take(
                    timeout and timeout - (time.monotonic() - start)
                ):
                    found = choose(self.find(pattern))
        if found is None:
            raise Error(
                Errc.peer_gone,
                f"nothing in domain {self.domain!r} gives {name!r} a type; pass {arguments}, or "
                "start a peer that has one, and pass timeout= to wait for it",
            )
        return found


def _type_of_topic(endpoints: list[EndpointInfo]) -> Type | None:
    roles = "publisher", "subscriber"
    types = [one.type for role in roles for one in endpoints if one.role == role and one.type]
    return most_telling(types) if types else None


def _types_of_service(endpoints: list[EndpointInfo]) -> tuple[Type, Type] | None:
    pairs = [(one.type, one.sent_type) for one in endpoints if one.role == "server"]
    pairs += [(one.sent_type, one.type) for one in endpoints if one.role == "client"]
    known = [(request, response) for request, response in pairs if request and response]
    if not known:
        return None
    return most_telling([one[0] for one in known]), most_telling([one[1] for one in known])
