"""The bounds that floe's figures are held to."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from cases import Cell


class Relation(str, Enum):
    AT_MOST = "at most"
    AT_LEAST = "at least"
    UNDER = "under"


@dataclass(frozen=True)
class Target:
    """A bound on `cell / base`, or on `cell` itself where there is no base."""

    title: str
    cell: Cell
    base: Cell | None
    bound: float
    relation: Relation = Relation.AT_MOST
    trips: int = 1  # The base counts this many times.

    def is_met_by(self, value: float) -> bool:
        if value == self.bound:
            return self.relation is not Relation.UNDER
        return (value > self.bound) == (self.relation is Relation.AT_LEAST)


FLOOR = Cell("poll", "floor")


def _floe(case: str) -> Cell:
    return Cell(case, "floe")


def _beside(title: str, case: str, contender: str, bound: float) -> Target:
    return Target(title, _floe(case), Cell(case, contender), bound)


def _flat(title: str, case: str, base: str, bound: float) -> Target:
    return Target(title, _floe(case), _floe(base), bound)


def _idle(title: str, case: str) -> Target:
    return Target(title, _floe(case), None, 0.1, Relation.UNDER)


def _rate(title: str, case: str, bound: float) -> Target:
    return Target(title, _floe(case), Cell("stream", "spsc"), bound, Relation.AT_LEAST)


TARGETS = (
    _beside("Polling, 64 B, against the floor", "poll", "floor", 1.2),
    _beside("Polling, 64 B, against iceoryx", "poll", "iceoryx", 1 / 5),
    _beside("Its 99th percentile, against the floor's", "poll-p99", "floor", 2),
    Target("Polling, 64 B, from C against C++", Cell("poll", "floe-c"), _floe("poll"), 1.1),
    Target("Polling, 6 MB, counter only, against the floor", _floe("poll-6mb"), FLOOR, 1.75),
    _beside("Every byte of 1 kB, against bare shared memory", "whole-1kb", "floor", 1.3),
    _beside("The same of 64 kB", "whole-64kb", "floor", 1.1),
    _beside("The same of 6 MB", "whole-6mb", "floor", 1.1),
    _beside("Sleeping, against a bare futex", "sleep", "floor", 1.15),
    _beside("Waking 32, against one FUTEX_WAKE of 32", "fan-out", "floor", 2),
    _rate("Lossless stream, against spsc_queue", "stream", 0.6),
    _rate("The same in batches", "batches", 1),
    Target(
        "Request and response, against the floor's round trip", _floe("call"), FLOOR, 1.5, trips=2
    ),
    _flat("Wait with 1 of 256 ready, against 1 of 1", "wait-256", "wait-1", 1.5),
    _flat("Woken by 1 of 256, against 1 of 1", "wake-256", "wake-1", 1.5),
    _beside("Process start to first sample, against iceoryx", "start-up", "iceoryx", 0.5),
    _flat("Publish to 32 subscribers, against 1", "publish-32", "publish-1", 1.3),
    Target("/dev/shm resident, one pair", _floe("memory"), None, 1_000_000),
    Target("/dev/shm for a 64 B topic at depth 8", _floe("topic-memory"), None, 32_000),
    _flat("Polling among 500, against an empty domain", "crowd-poll", "empty-poll", 1.1),
    _flat("Creating a publisher there", "crowd-publisher", "empty-publisher", 3),
    _flat("Creating a subscriber there", "crowd-subscriber", "empty-subscriber", 3),
    _idle("Idle participant among 10, mean", "idle-10"),
    _idle("Idle participant among 10, the busiest", "idle-10-busiest"),
    _idle("Idle participant among 500, mean", "idle-500"),
    _idle("Idle participant among 500, the busiest", "idle-500-busiest"),
    # A scan on each loan would give about 100, and none about 1. This is midway between. It
    # is the mean, because the median would hide a scan on every third loan.
    _flat("Mean loan, 1,000,000 chunks against 10,000", "pool-1m-mean", "pool-10k-mean", 10),
    _flat("Publish with 8 chunks all unread, against the usual", "cliff-8-full", "cliff-8", 10),
    _flat("The same with 250,000", "cliff-250k-full", "cliff-250k", 10),
    _flat("The same with 64 MB of 4 kB samples", "cliff-4kb-full", "cliff-4kb", 10),
    _flat("The same with 64 MB of 6 MB frames", "cliff-6mb-full", "cliff-6mb", 10),
    Target("/dev/shm after short-lived endpoints, of what it was", _floe("creep"), None, 110),
    Target("The same after kills", _floe("creep-kills"), None, 110),
    Target("/dev/shm for 500 topics of 6 kB", _floe("spares"), None, 48_000_000),
    Target("SIGKILL to clean-up, one survivor, worst", _floe("empty-kill-worst"), None, 10e6),
    Target("SIGKILL to clean-up among 500, worst", _floe("crowd-kill-worst"), None, 10e6),
)
