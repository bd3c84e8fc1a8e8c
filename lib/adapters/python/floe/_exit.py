"""Closing what is still open when a process ends, so that peers see it leave and not die."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import weakref

from . import _native
from ._handles import Handle


class Handles:
    """The handles that are alive. Unlike a `WeakSet`, it may change while a thread lists it."""

    def __init__(self) -> None:
        self._references: set[weakref.ref[Handle]] = set()

    def add(self, handle: Handle) -> None:
        self._references.add(weakref.ref(handle, self._references.discard))

    def close_all(self) -> None:
        for reference in self._references.copy():
            handle = reference()
            if handle is not None:
                handle.close()


_participants = Handles()
_workers_with_hook: set[int] = set()


@atexit.register
def _leave_every_domain() -> None:
    """What a daemon thread holds is never dropped, and peers would see this process die."""
    _native.begin_exit()
    _participants.close_all()


def close_at_exit(participant: Handle) -> None:
    _participants.add(participant)
    _leave_when_worker_ends()


def _leave_when_worker_ends() -> None:
    """A forked worker of `multiprocessing` ends without `atexit`, but runs that module's hooks."""
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing is None or multiprocessing.parent_process() is None:
        return
    if os.getpid() not in _workers_with_hook:
        _workers_with_hook.add(os.getpid())
        multiprocessing.util.Finalize(None, _leave_unless_threads_run, exitpriority=-100)


def _leave_unless_threads_run() -> None:
    if sum(not thread.daemon for thread in threading.enumerate()) == 1:
        _leave_every_domain()
