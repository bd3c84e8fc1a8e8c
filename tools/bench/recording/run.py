#!/usr/bin/env python3
"""Measures floe-record against a plain write, in a fast stream, and the memory of both tools.

Exit status: 0 measured, 1 it could not be measured or a full run has missed a target.
"""

from __future__ import annotations

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

FRAME_BYTES = 6_000_000
STREAM_RATE = 1_000_000
TARGET = 0.8


class Failure(Exception):
    """A measurement did not come about."""


@dataclass
class Recorded:
    seconds: float  # From the first sample until the recorder has ended.
    samples: int
    missed: int
    peak_mib: float


class Bench:
    def __init__(self, build: Path, directory: Path) -> None:
        self.subject = build / "tools/bench/recording/bench-recorded"
        self.tools = build / "tools/recording"
        self.file = directory / "bench.mcap"
        self.env = {key: value for key, value in os.environ.items() if not key.startswith("FLOE_")}
        self.env["FLOE_DOMAIN"] = f"bench-recording-{os.getpid()}"

    @contextmanager
    def running(self, *words: object) -> Iterator[subprocess.Popen[str]]:
        """Starts a program, and waits for its first line: each says when it is ready."""
        pipe = subprocess.PIPE
        command = [str(word) for word in words]
        with subprocess.Popen(
            command, env=self.env, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                assert process.stdout
                process.stdout.readline()
                yield process
            finally:
                process.terminate()

    def start_afresh(self) -> None:
        self.file.unlink(missing_ok=True)
        os.sync()

    def write(self, frames: int) -> float:
        """Seconds."""
        self.start_afresh()
        with self.running(self.subject, "write", frames, self.file) as writer:
            start = time.perf_counter()
            finish(writer, "\n")
            return time.perf_counter() - start

    def record(self, mode: str, count: int, *options: str) -> Recorded:
        self.start_afresh()
        command = (self.tools / "floe-record", "-o", self.file, "--json", *options)
        with self.running(*command) as recorder, self.running(self.subject, mode, count) as sender:
            start = time.perf_counter()
            finish(sender, "\n")
            peak = peak_memory(recorder.pid)
            recorder.send_signal(signal.SIGINT)
            output = finish(recorder)
            seconds = time.perf_counter() - start
        (topic,) = json.loads(output)["topics"]
        if topic["samples"] + topic["missed"] != count:
            raise Failure(f"{count} samples were published, and the recorder says {topic}")
        return Recorded(seconds, topic["samples"], topic["missed"], peak)

    def replay(self) -> tuple[float, float]:
        """Seconds for the last file with no subscriber, and the peak in MiB."""
        start = time.perf_counter()
        command = [str(self.tools / "floe-replay"), str(self.file), "--rate", "max"]
        with subprocess.Popen(command, env=self.env, stdout=subprocess.DEVNULL) as player:
            peak = 0.0
            while player.poll() is None:
                peak = max(peak, peak_memory(player.pid))
                time.sleep(0.005)
        if player.returncode != 0:
            raise Failure("floe-replay failed")
        return time.perf_counter() - start, peak


def finish(process: subprocess.Popen[str], line: str = "") -> str:
    output, _ = process.communicate(line)
    if process.returncode != 0:
        raise Failure(f"{process.args!r} failed: {output}")
    return output


def peak_memory(pid: int) -> float:
    """In MiB, with the shared memory that it has read. 0 for a process that has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def compare_frames(bench: Bench, rounds: int, frames: int) -> bool:
    plain, recorded = [], []
    for number in range(rounds):
        if number % 2 == 0:
            plain.append(bench.write(frames))
        recorded.append(bench.record("frames", frames, "--lossless"))
        if number % 2 == 1:
            plain.append(bench.write(frames))
    ratios = [theirs / ours.seconds for theirs, ours in zip(plain, recorded)]
    megabytes = frames * FRAME_BYTES / 1e6
    print(f"{frames} frames of 6 MB, {rounds} rounds")
    print(f"  write        {megabytes / statistics.median(plain):8,.0f} MB/s")
    print(f"  floe-record  {megabytes / statistics.median(r.seconds for r in recorded):8,.0f} MB/s")
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    print(f"  ratio        {statistics.median(ratios):8.2f}  {spread}")
    print(f"  peak memory  {max(one.peak_mib for one in recorded):8.0f} MiB", flush=True)
    return statistics.median(ratios) >= TARGET


def measure_stream(bench: Bench, rounds: int, seconds: float) -> bool:
    print("A million samples of 64 bytes in each second, with the default options")
    print(f"  {'seconds':>7}{'missed':>9}{'record, MiB':>13}{'replay, MiB':>13}{'replay, /s':>13}")
    missed = 0
    for length in [seconds] * rounds + [10 * seconds]:
        one = bench.record("stream", int(length * STREAM_RATE))
        took, peak = bench.replay()
        print(f"  {length:7g}{one.missed:9}{one.peak_mib:13.0f}{peak:13.0f}", end="")
        print(f"{one.samples / took:13,.0f}", flush=True)
        missed += one.missed
    return missed == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, metavar="DIR")
    parser.add_argument("--quick", action="store_true", help="one short round, and no verdict")
    parser.add_argument("--directory", type=Path, help="for 3 GB of files; default: the build's")
    arguments = parser.parse_args()
    rounds, frames, seconds = (1, 10, 0.05) if arguments.quick else (9, 300, 2.0)
    with tempfile.TemporaryDirectory(dir=arguments.directory or arguments.build) as directory:
        bench = Bench(arguments.build.resolve(), Path(directory))
        verdicts = [compare_frames(bench, rounds, frames), measure_stream(bench, rounds, seconds)]
    if arguments.quick or all(verdicts):
        return 0
    print(f"A target is missed: {TARGET} of a plain write, and no sample of the stream.")
    return 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"run.py: {error}")
