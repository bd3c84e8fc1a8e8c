"""What every endpoint has: closing, and for those that receive, loops and asyncio."""

from __future__ import annotations

import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

from . import _native
from ._errors import Errc, Error

if TYPE_CHECKING:
    from ._participant import Participant

Item = TypeVar("Item")
Self = TypeVar("Self", bound="Handle")

ENDS = Errc.shut_down, Errc.finished  # What ends a loop, and is no failure.


class Closable(Protocol):
    def close(self) -> None:
        ...


class Handle:
    """Any thread may use or close it. It also closes when it is dropped, or its `with` ends."""

    def __init__(self, native: Closable) -> None:
        self._closable = native

    def close(self) -> None:
        """Closes it, and ends its waits with `shut_down`. Samples and views stay valid."""
        self._closable.close()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Owned(Handle):
    """What a participant has made. It keeps that alive, which closes it at exit."""

    def __init__(self, node: Participant, native: Closable) -> None:
        super().__init__(native)
        self._node = node
        node._handles.add(self)


class Source(Owned):
    """What a `WaitSet` can hold."""

    def __init__(self, node: Participant, native: _native.Source) -> None:
        self._source = native
        self._holder: weakref.ref[WaitSet] | None = None
        super().__init__(node, native)

    def close(self) -> None:
        super().close()
        holder = self._holder() if self._holder else None
        if holder is not None:
            holder._sources.pop(id(self), None)


class Stream(Source, ABC, Generic[Item]):
    """`for` waits for each item in turn, and ends at a `close` or a `shutdown`."""

    @abstractmethod
    def take(self, timeout: float | None = 0) -> Item | None:
        """The next item, or None if none comes within `timeout` seconds. None waits for ever."""

    def __iter__(self) -> Iterator[Item]:
        while True:
            try:
                # Not in a variable, which would hold the last one during the next wait.
                yield cast(Item, self.take(None))
            except Error as error:
                if error.code in ENDS:
                    return
                raise


class AsyncStream(Stream[Item]):
    """`async for` does the same under asyncio, with one thread of floe's own behind it."""

    def __init__(self, node: Participant, native: _native.Source) -> None:
        self._wait_set: _native.WaitSet | None = None
        self._wakers: set[Callable[[], object]] = set()
        self._pid = os.getpid()
        super().__init__(node, native)

    def close(self) -> None:
        super().close()
        if self._wait_set is not None and self._pid == os.getpid():
            self._wait_set.close()
            for wake in list(self._wakers):
                wake()

    async def take_async(self) -> Item:
        """Awaits the next item. If it is cancelled, as by `asyncio.wait_for`, none is lost."""
        import asyncio  # It takes as long to import as the rest of a program's start.

        await asyncio.sleep(0)  # Or a fast publisher would starve every other task.
        while True:
            if self._node.is_shut_down:
                raise Error(Errc.shut_down, "the participant has been shut down; end this task")
            item = self.take()
            if item is not None:
                return item
            await self._readiness()

    async def _readiness(self) -> None:
        import asyncio

        if self._wait_set is None:
            wait_set = _native.WaitSet(self._node._native)
            wait_set.attach(self._source, 0)
            self._wait_set = wait_set
        loop = asyncio.get_running_loop()
        ready = asyncio.Event()

        def wake() -> object:
            return loop.is_closed() or loop.call_soon_threadsafe(ready.set)

        # A copy, since a loop has one reader for each descriptor, and `close` may come first.
        descriptor = self._wait_set.copy_of_descriptor()
        self._wakers.add(wake)
        try:
            self._source.check_open()  # A later `close` finds the waker.
            if not self._wait_set.wait(0):  # Which lowers the descriptor.
                loop.add_reader(descriptor, ready.set)
                await ready.wait()
        finally:
            self._wakers.remove(wake)
            loop.remove_reader(descriptor)
            os.close(descriptor)

    def __aiter__(self) -> AsyncStream[Item]:
        return self

    async def __anext__(self) -> Item:
        try:
            return await self.take_async()
        except Error as error:
            if error.code in ENDS:
                raise StopAsyncIteration from None
            raise


class WaitSet(Owned):
    """Lets one thread sleep on many sources. Make one with `Participant.wait_set`."""

    def __init__(self, node: Participant) -> None:
        self._native = _native.WaitSet(node._native)
        self._sources: dict[int, Source] = {}
        super().__init__(node, self._native)

    def attach(self, source: Source) -> None:
        """Adds a source, and keeps it until it is detached or closed. It can be in one set."""
        is_new = id(source) not in self._sources
        self._sources[id(source)] = source
        try:
            self._native.attach(source._source, id(source))
        except BaseException:
            if is_new:
                del self._sources[id(source)]
            raise
        source._holder = weakref.ref(self)

    def detach(self, source: Source) -> None:
        """Takes a source out, if it is in this set."""
        if self._sources.pop(id(source), None) is not None:
            try:
                self._native.detach(source._source)
            except Error as error:
                if error.code != Errc.shut_down:  # Closing either has detached it.
                    raise

    def wait(self, timeout: float | None = None) -> list[Any]:
        """The sources that have something to take. Empty if `timeout` seconds pass first."""
        found = (self._sources.get(tag) for tag in self._native.wait(timeout))
        return [source for source in found if source is not None]

    def fileno(self) -> int:
        """A descriptor for `select` and the like. It is readable until `wait(0)` gives nothing."""
        return self._native.descriptor()
