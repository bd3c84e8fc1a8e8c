#!/usr/bin/env python3
"""Measures two rclcpp processes on rmw_floe_cpp, and on rmw_cyclonedds_cpp over UDP and iceoryx.

Build this directory with colcon first, and source that workspace. It runs in a network namespace
of its own. Exit status: 0 when floe's measurements ran, whether or not the targets were met.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
import sandbox  # noqa: E402

LIMIT = 15  # Seconds. It only ends a hang.
FLOE, UDP, ICEORYX, COPIES = "floe", "Cyclone, UDP", "Cyclone, iceoryx", "two copies"
CASES = {
    "fixed": "64 B of fixed size, one way",
    "string": "A string of 64 B, one way",
    "call": "A service call",
    "image-1080": "Image, 1080p",
    "image-4k": "Image, 4096x2160",
    "loan-64": "Loaned, 64 B",
    "loan-1080": "Loaned, 6 MB",
    "loan-4k": "Loaned, 27 MB",
    "start": "exec to first message",
    "init": "rclcpp::init to first message",
}
CYCLONE = (
    '<General><Interfaces><NetworkInterface name="lo" multicast="true"/></Interfaces></General>'
    "<SharedMemory><Enable>{}</Enable><LogLevel>off</LogLevel></SharedMemory>"
)
POOLS = {1024: 4096, 65_536: 512, 6_400_000: 12, 27_000_000: 12}

# One round's nanoseconds, by case and contender. One that hung or failed is left out.
Round = dict[tuple[str, str], float]


@contextmanager
def running(command: list[str], env: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        command,
        env=env,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=sandbox.die_with_parent,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()


def await_line(process: subprocess.Popen[str], words: str) -> None:
    if not any(words in line for line in process.stdout or []):
        sys.exit(f"run.py: {process.args!r} has ended before it said {words!r}")


def peer(role: str, case: str, seconds: float) -> list[str]:
    cpu = sorted(os.sched_getaffinity(0))[-1 if role == "follow" else 0]
    return ["taskset", "-c", str(cpu), "floe-ros-peer", role, case, str(seconds)]


def measure(case: str, contender: str, seconds: float, scratch: Path) -> float | None:
    env = dict(
        os.environ,
        RMW_IMPLEMENTATION="rmw_floe_cpp" if contender == FLOE else "rmw_cyclonedds_cpp",
        CYCLONEDDS_URI=CYCLONE.format("true" if contender == ICEORYX else "false"),
        FLOE_DOMAIN=f"bench-ros-{os.getpid()}",
        ROS_DISABLE_LOANED_MESSAGES="0" if case.startswith("loan") else "",
        ROS_LOCALHOST_ONLY="0",
        ROS_LOG_DIR=str(scratch),
    )
    with ExitStack() as stack:
        if contender == ICEORYX:
            command = ["iox-roudi", "--config-file", str(scratch / "roudi.toml")]
            await_line(stack.enter_context(running(command, env)), "RouDi is ready")
        if contender != COPIES:
            follower = stack.enter_context(running(peer("follow", case, seconds), env))
        if case in ("start", "init"):
            await_line(follower, "talking")
            time.sleep(0.5)  # So that only the newcomer is still starting.
        start = time.monotonic_ns() if case == "start" else 0
        role = "copy" if contender == COPIES else "lead"
        leader = stack.enter_context(running(peer(role, case, seconds), env))
        try:
            return float(leader.communicate(timeout=LIMIT)[0].split()[-1]) - start
        except (subprocess.TimeoutExpired, IndexError, ValueError):
            if contender in (FLOE, COPIES):
                sys.exit(f"run.py: {CASES[case]} has failed on {contender}")
    return None


def contenders_for(case: str) -> list[str]:
    # Over UDP nothing is loaned.
    if case.startswith("loan"):
        return [FLOE, ICEORYX]
    return [FLOE, UDP, ICEORYX] + ([COPIES] if case.startswith("image") else [])


def target_for(case: str) -> tuple[str, list[tuple[str, str]], float]:
    """What floe is compared with, the figures whose least that is, and the bound."""
    if case.startswith("image"):
        return COPIES, [(case, COPIES)], 1.5
    if case.startswith("loan"):
        return "64 B", [("loan-64", FLOE)], 1.1
    return "the better Cyclone", [(case, UDP), (case, ICEORYX)], 0.5


def report(cases: list[str], rounds: list[Round]) -> None:
    columns = FLOE, UDP, ICEORYX, COPIES
    print(f"{'Median, us':30}" + "".join(f"{one:>18}" for one in columns))
    for case in cases:
        found = [[r[case, one] / 1000 for r in rounds if (case, one) in r] for one in columns]
        cells = [f"{statistics.median(times):.1f}" if times else "-" for times in found]
        print(f"{CASES[case]:30}" + "".join(f"{cell:>18}" for cell in cells))
    print()
    for case in cases:
        name, bases, bound = target_for(case)
        pairs = [(r[case, FLOE], [r[base] for base in bases if base in r]) for r in rounds]
        ratios = sorted(own / min(others) for own, others in pairs if others)
        if case != "loan-64" and ratios:
            ratio = statistics.median(ratios)
            print(
                f"{CASES[case] + ' / ' + name:52}{ratio:6.2f}  {ratios[0]:.2f} to {ratios[-1]:.2f}"
                f"  at most {bound}: {'met' if ratio <= bound else 'missed'}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5, help="for each measurement")
    parser.add_argument("--case", action="append", choices=CASES, help="only these")
    options = parser.parse_args()
    cases = options.case or list(CASES)
    sandbox.enter()
    os.environ.pop("FLOE_CONFIG", None)
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        pools = "".join(f"[[segment.mempool]]\nsize={s}\ncount={n}\n" for s, n in POOLS.items())
        (scratch / "roudi.toml").write_text("[general]\nversion=1\n[[segment]]\n" + pools)
        rounds = [
            {
                (case, contender): figure
                for case in cases
                for contender in contenders_for(case)
                if (figure := measure(case, contender, options.seconds, scratch)) is not None
            }
            for _ in range(options.rounds)
        ]
    report(cases, rounds)


if __name__ == "__main__":
    main()
