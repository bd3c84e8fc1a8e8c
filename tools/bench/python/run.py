#!/usr/bin/env python3
"""Measures one way between two Python processes: over floe, and over multiprocessing.Pipe.

Exit status: 0 when every measurement ran, whether or not the targets were met.
"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection

import floe

SMALL = 64
FRAME = 6_000_000
LAST = -1
LIMIT = 60  # Seconds. It only ends a hang.

Send = Callable[[int], None]
Receive = Callable[[], int]


@dataclass(frozen=True)
class Case:
    """Each message has a counter and an array. The reader checks the counter, and gets both."""

    title: str
    over: str  # "floe", or the Pipe's "pickle" or "bytes".
    size: int = SMALL
    polls: bool = False


FLOE = Case("floe, 64 B, polling", "floe", polls=True)
FLOE_FRAME = Case("floe, 6 MB, polling", "floe", FRAME, polls=True)
FLOE_ASLEEP = Case("floe, 64 B, sleeping", "floe")
FLOE_FRAME_ASLEEP = Case("floe, 6 MB, sleeping", "floe", FRAME)
PIPE = Case("Pipe, 64 B, send and recv", "pickle")
PIPE_BYTES = Case("Pipe, 64 B, send_bytes and recv_bytes", "bytes")
PIPE_FRAME = Case("Pipe, 6 MB, send_bytes and recv_bytes", "bytes", FRAME)
CASES = FLOE, FLOE_FRAME, FLOE_ASLEEP, FLOE_FRAME_ASLEEP, PIPE, PIPE_BYTES, PIPE_FRAME

# A case, its base, and the bound on their ratio if there is one.
RATIOS = (
    (FLOE, PIPE, 1 / 3),
    (FLOE, PIPE_BYTES, None),
    (FLOE_ASLEEP, PIPE, 1 / 3),
    (FLOE_FRAME, FLOE, 1.5),
    (FLOE_FRAME_ASLEEP, FLOE_ASLEEP, 1.5),
)


def over_floe(case: Case, leads: bool) -> tuple[Send, Receive]:
    node = floe.Participant.join("bench")
    ours, theirs = ("out", "back") if leads else ("back", "out")
    out = node.publisher(ours, type={"counter": "i8", "data": ("u1", case.size - 8)})
    incoming = node.subscriber(theirs, floe.keep_latest(1))
    if not out.wait_for_subscribers(LIMIT):
        raise TimeoutError("the other process has not subscribed")
    timeout = 0 if case.polls else LIMIT
    data = bytes(SMALL - 8)

    def send_value(counter: int) -> None:
        out.publish({"counter": counter, "data": data})

    def send_loan(counter: int) -> None:
        loan = out.loan()
        loan.value["counter"] = counter
        out.publish(loan)

    def receive() -> int:
        while (sample := incoming.take(timeout)) is None:
            pass
        counter: int = sample.value["counter"]
        return counter

    return send_value if case.size == SMALL else send_loan, receive


def over_pipe(case: Case, pipe: Connection) -> tuple[Send, Receive]:
    if case.over == "pickle":
        data = bytes(case.size - 8)

        def receive() -> int:
            counter: int = pipe.recv()["counter"]
            return counter

        return lambda counter: pipe.send({"counter": counter, "data": data}), receive
    message = bytearray(case.size)

    def send(counter: int) -> None:
        message[:8] = counter.to_bytes(8, "little", signed=True)
        pipe.send_bytes(message)

    return send, lambda: int.from_bytes(pipe.recv_bytes()[:8], "little", signed=True)


def connect(case: Case, pipe: Connection, leads: bool) -> tuple[Send, Receive]:
    os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[0 if leads else -1]])
    return over_floe(case, leads) if case.over == "floe" else over_pipe(case, pipe)


def follow(case: Case, pipe: Connection) -> None:
    send, receive = connect(case, pipe, leads=False)
    while (counter := receive()) != LAST:
        send(counter)


def lead(case: Case, pipe: Connection, seconds: float, result: Connection) -> None:
    send, receive = connect(case, pipe, leads=True)
    trips: list[int] = []
    end = time.perf_counter() + seconds
    while len(trips) < 4 or time.perf_counter() < end:
        start = time.perf_counter_ns()
        send(len(trips))
        if receive() != len(trips):
            raise ValueError("a wrong counter has come back")
        trips.append(time.perf_counter_ns() - start)
    send(LAST)
    warmed_up = len(trips) // 4
    result.send(statistics.median(trips[warmed_up:]) / 2)


def measure(case: Case, seconds: float) -> float:
    """Half the median round trip, in nanoseconds."""
    near, far = multiprocessing.Pipe()
    outcome, result = multiprocessing.Pipe(duplex=False)
    pair = [
        multiprocessing.Process(target=lead, args=(case, near, seconds, result), daemon=True),
        multiprocessing.Process(target=follow, args=(case, far), daemon=True),
    ]
    for process in pair:
        process.start()
    if not outcome.poll(LIMIT):
        sys.exit(f"run.py: {case.title} has hung")
    for process in pair:
        process.join()
    return float(outcome.recv())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one short round")
    rounds, seconds = (1, 0.01) if parser.parse_args().quick else (9, 0.3)
    os.environ.pop("FLOE_CONFIG", None)
    os.environ["FLOE_DOMAIN"] = f"bench-python-{os.getpid()}"
    figures = [{case: measure(case, seconds) for case in CASES} for _ in range(rounds)]
    for case in CASES:
        print(f"{case.title:40}{statistics.median(one[case] for one in figures) / 1000:10.2f} us")
    print()
    for case, base, bound in RATIOS:
        ratios = sorted(one[case] / one[base] for one in figures)
        ratio = statistics.median(ratios)
        is_missed = bound is not None and ratio > bound
        verdict = f"  at most {bound:.2f}: {'missed' if is_missed else 'met'}" if bound else ""
        title = f"{case.title} / {base.title}"
        print(f"{title:62}{ratio:6.2f}  {ratios[0]:.2f} to {ratios[-1]:.2f}{verdict}")


if __name__ == "__main__":
    main()
