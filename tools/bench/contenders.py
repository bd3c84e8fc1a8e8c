"""Runs one contender's program for one case, with whatever it needs around it."""

from __future__ import annotations

import json
import os
import select
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import sandbox
from cases import Case
from errors import BenchError

# A measurement takes about a second. After this long it has hung.
LIMIT_S = 20

# Variables with these prefixes would replace the settings that are being measured.
OVERRIDES = ("FLOE_", "IOX_", "CYCLONEDDS_", "FASTDDS_", "FASTRTPS_", "ROS_")
DROP_IN = Path("lib/adapters/iceoryx_c/libiceoryx_binding_c.so.2")  # In the build directory.

Figures = dict[str, float]


@contextmanager
def _started(
    command: list[str], stderr: int, variables: dict[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    """A process that ends with the block. Its files go with the scratch directories."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(OVERRIDES)}
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=environment | variables,
        preexec_fn=sandbox.die_with_parent,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _await_output(process: subprocess.Popen[bytes], name: str, text: bytes) -> None:
    assert process.stdout is not None
    deadline = time.monotonic() + LIMIT_S
    output = b""
    while text not in output:
        left = deadline - time.monotonic()
        readable = left > 0 and select.select([process.stdout], [], [], left)[0]
        more = os.read(process.stdout.fileno(), 4096) if readable else b""
        if not more:
            raise BenchError(f"{name} did not start\n{output.decode(errors='replace')}".strip())
        output += more


@contextmanager
def _roudi(case: Case, header: int = 0, spare: int = 4) -> Iterator[None]:
    """iceoryx's daemon. It runs only while iceoryx does, so that it disturbs nobody else.

    `header` bytes in each chunk and `spare` chunks are for a layer on top.
    """
    command = ["iox-roudi", "--log-level", "warning"]
    if not case.built_in_configuration:
        # One pool of exactly the size, so a loan searches nothing. It covers a full queue, or for
        # round trips the chunk in flight and the one that each publisher keeps for reuse.
        count = case.settings.get("depth", 0) + spare
        # A request or response has a header of its own.
        size = (case.size + 7) // 8 * 8 + (64 if case.measure == "call" else header)
        file = Path("/tmp/roudi.toml")
        file.write_text(
            "[general]\nversion = 1\n[[segment]]\n"
            f"[[segment.mempool]]\nsize = {size}\ncount = {count}\n"
        )
        command += ["--monitoring-mode", "off", "--config-file", str(file)]
    with _started(command, subprocess.STDOUT, {}) as daemon:
        _await_output(daemon, "iox-roudi", b"RouDi is ready for clients")
        yield


@dataclass(frozen=True)
class Contender:
    name: str
    label: str  # In a chart.
    program_name: str
    remark: str  # Printed beside its figures.
    settings: dict[str, int] = field(default_factory=dict)
    around: Callable[[Case], AbstractContextManager[None]] = lambda _: nullcontext()
    needs: tuple[str, ...] = ()  # Programs on the PATH.

    def program(self, build: Path) -> Path:
        return build / "tools" / "bench" / f"bench-{self.program_name}"

    def variables(self, build: Path) -> dict[str, str]:
        on_floe = self.settings.get("on_floe")
        return {"LD_LIBRARY_PATH": str((build / DROP_IN).parent)} if on_floe else {}

    def check_installed(self, build: Path) -> None:
        if not self.program(build).is_file():
            raise BenchError(f"{self.program(build)} is missing: build with -Dbench=true")
        if self.settings.get("on_floe") and not (build / DROP_IN).is_file():
            raise BenchError(f"{build / DROP_IN} is missing: build with -Diceoryx_c=enabled")
        for program in self.needs:
            if shutil.which(program) is None:
                raise BenchError(f"{program} is missing, which {self.name} needs")


CONTENDERS = (
    Contender(
        "floe",
        "floe",
        "floe",
        "the shared library, default options and, but for the full pools, the built-in "
        "configuration.",
    ),
    Contender("floe-c", "floe from C", "floe_c", "the same through <floe/floe.h>."),
    Contender(
        "floor",
        "Hardware floor",
        "floor",
        "a bare flag and a payload in two cache lines, or one buffer for a longer payload; a bare "
        "futex for sleeping.",
    ),
    Contender(
        "spsc",
        "Boost spsc_queue",
        "spsc",
        "boost::lockfree::spsc_queue in shared memory. It copies each message in.",
    ),
    Contender(
        "iceoryx",
        "iceoryx",
        "iceoryx",
        "Debian's build, which has assertions on. Its daemon's start and CPU time are not counted.",
        around=_roudi,
        needs=("iox-roudi",),
    ),
    Contender(
        "fastdds-sharing",
        "Fast DDS data-sharing",
        "fastdds",
        "Fast DDS with data-sharing and loaned samples; best effort, where that loses nothing.",
        {"zero_copy": 1},
    ),
    Contender(
        "fastdds-shm",
        "Fast DDS SHM transport",
        "fastdds",
        "the same through its shared-memory transport, sized for the payload. It copies all bytes.",
    ),
    Contender("socket", "Unix socket", "socket", "a Unix socket. It copies all bytes."),
    Contender(
        "tcp",
        "Loopback TCP",
        "socket",
        "loopback TCP, with TCP_NODELAY except for the stream. It copies all bytes.",
        {"tcp": 1},
    ),
    Contender(
        "cyclone-udp",
        "Cyclone DDS over UDP",
        "cyclone",
        "Cyclone DDS, reliable, over loopback with 64 kB datagrams. It copies all bytes.",
    ),
    Contender(
        "cyclone-iceoryx",
        "Cyclone DDS over iceoryx",
        "cyclone",
        "the same with loans from iceoryx. Each sample is checked to have come in shared memory.",
        {"zero_copy": 1},
        partial(_roudi, header=256, spare=32),
        ("iox-roudi",),
    ),
    Contender(
        "cyclone-floe",
        "Cyclone DDS over floe",
        "cyclone",
        "the same on floe's drop-in, with no daemon.",
        {"zero_copy": 1, "on_floe": 1},
    ),
)


def measure(
    build: Path, contender: Contender, case: Case, cpus: tuple[int, int], length_ms: int
) -> Figures:
    settings = {
        "bytes": case.size,
        "leader_cpu": cpus[0],
        "follower_cpu": cpus[0] if case.one_core else cpus[1],
        "length_ms": length_ms,
        "limit_s": LIMIT_S,
        **case.settings,
        **contender.settings,
    }
    command = [str(contender.program(build)), case.measure]
    command += [f"{name}={value}" for name, value in settings.items()]
    with sandbox.empty_scratch(build), contender.around(case):
        with _started(command, subprocess.PIPE, contender.variables(build)) as process:
            try:
                # The program's own watchdog comes first, and says more.
                output, errors = process.communicate(timeout=LIMIT_S + 5)
            except subprocess.TimeoutExpired:
                raise BenchError(f"{contender.name} hung in {case.name}") from None

    said = (output + errors).decode(errors="replace").strip()
    if process.returncode != 0:
        raise BenchError(f"{contender.name} failed in {case.name}\n{said}".strip())
    figures: Figures = {}
    # Libraries log between the lines of figures.
    for line in output.splitlines():
        if line.startswith(b'{"'):
            with suppress(ValueError):
                figures |= json.loads(line)
    if case.figure not in figures:
        raise BenchError(f"{contender.name} gave no figures in {case.name}\n{said}")
    return figures
