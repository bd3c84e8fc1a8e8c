"""What is measured."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

FRAME_1080P = 1920 * 1080 * 3
FRAME_4K = 4096 * 2160 * 3
SIZES = {
    64: "64 B",
    4_000: "4 kB",
    64_000: "64 kB",
    1_000_000: "1 MB",
    FRAME_1080P: "6 MB",
    FRAME_4K: "26 MB",
}


@dataclass(frozen=True)
class Case:
    """One row of figures: a measure of a contender's program, with settings of settings.hpp.

    Rows that differ only in the figure that they show come from one measurement.
    """

    name: str
    title: str
    contenders: tuple[str, ...]
    measure: str = "latency"
    figure: str = "median_ns"  # Which of the measure's figures the row shows.
    unit: str = "ns"
    size: int = 64
    one_core: bool = False
    built_in_configuration: bool = False  # Forbids tuning a contender for the case.
    settings: dict[str, int] = field(default_factory=dict)
    worst: bool = False  # Shows the worst round instead of the median one.

    def showing(self, name: str, title: str, figure: str, worst: bool = False) -> Case:
        """Another row from the same measurement."""
        return replace(self, name=name, title=title, figure=figure, worst=worst)

    @property
    def measurement(self) -> str:
        """Equal for rows that share one."""
        inputs = (self.size, self.one_core, self.built_in_configuration, self.settings)
        return f"{self.measure} {inputs}"


@dataclass(frozen=True)
class Cell:
    """One contender's figure in one case."""

    case: str
    contender: str


# The floor has no queue.
TRANSPORTS = ("floe", "iceoryx", "fastdds-sharing", "fastdds-shm", "socket", "tcp")
ALL = ("floor", *TRANSPORTS)
CYCLONE = ("cyclone-udp", "cyclone-iceoryx", "cyclone-floe")
FLOE = ("floe",)
BESIDE_ICEORYX = ("floe", "iceoryx")
BESIDE_FLOOR = ("floe", "floor")

LOSSLESS = {"lossless": 1, "depth": 256}
CROWD = {"others": 500, "topics": 4}


def _poll(size: int) -> Case:
    if size == 64:
        return Case("poll", "Polling, 64 B, one way", (*ALL, "spsc", "floe-c"))
    title = f"Polling, {SIZES[size]}, counter only"
    return Case(f"poll-{_short(size)}", title, TRANSPORTS, size=size)


def _whole(name: str, label: str, size: int) -> Case:
    title = f"Polling, {label}, every byte"
    return Case(name, title, (*BESIDE_FLOOR, "iceoryx"), size=size, settings={"whole": 1})


def _cyclone(
    name: str, how: str, measure: str = "latency", size: int = 64, **settings: int
) -> Case:
    title = f"Cyclone DDS round trip, {how}"
    return Case(name, title, CYCLONE, measure, "round_trip_ns", size=size, settings=settings)


def _short(size: int) -> str:
    return SIZES[size].replace(" ", "").lower()


def _wait(sources: int) -> tuple[Case, ...]:
    among = f"1 of {sources} source{'s' if sources > 1 else ''}"
    case = Case(
        f"wait-{sources}",
        f"Wait set, {among} ready",
        BESIDE_ICEORYX,
        measure="wait",
        figure="ready_ns",
        one_core=True,
        settings={"sources": sources},
    )
    woken = f"Wait set, woken by {among}, one core"
    return case, case.showing(f"wake-{sources}", woken, "hand_over_ns")


def _domain(name: str, where: str, settings: dict[str, int]) -> tuple[Case, ...]:
    case = Case(f"{name}-poll", f"Polling, 64 B, {where}", FLOE, "domain", settings=settings)
    clean_up = f"SIGKILL to clean-up {where}"
    return (
        case,
        case.showing(f"{name}-publisher", f"Creating a publisher {where}", "publisher_ns"),
        case.showing(f"{name}-subscriber", f"Creating a subscriber {where}", "subscriber_ns"),
        case.showing(f"{name}-kill", f"{clean_up}, median", "clean_up_median_ns"),
        case.showing(f"{name}-kill-worst", f"{clean_up}, worst", "clean_up_worst_ns", worst=True),
    )


def _idle(count: int, measure: str) -> tuple[Case, ...]:
    name, title = f"idle-{count}", f"Idle participant among {count}"
    settings = {**CROWD, "others": count}
    case = Case(name, f"{title}, mean", FLOE, measure, "mean_percent", "%", settings=settings)
    return case, case.showing(f"{name}-busiest", f"{title}, the busiest", "busiest_percent")


def _full_pool(name: str, chunks: int) -> tuple[Case, ...]:
    title = f"Loan, 1,000 of {chunks:,} chunks free"
    case = Case(name, f"{title}, median", FLOE, "full-pool", settings={"chunks": chunks})
    return (
        case,
        case.showing(f"{name}-mean", f"{title}, mean", "mean_ns"),
        case.showing(f"{name}-worst", f"{title}, worst", "worst_ns", worst=True),
        case.showing(f"{name}-refusal", f"Refused loan, all {chunks:,} in use", "refusal_ns"),
    )


def _cliff(name: str, where: str, **settings: int) -> tuple[Case, ...]:
    case = Case(name, f"Publish, {where}", FLOE, "cliff", "usual_ns", settings=settings)
    return case, case.showing(f"{name}-full", f"Publish, {where}, all unread", "full_ns")


def _creep() -> tuple[Case, ...]:
    title = "/dev/shm after 50,000 publishers and clients"
    case = Case("creep", title, FLOE, "creep", "visits_percent", "%", settings={"topics": 50})
    return case, case.showing("creep-kills", "/dev/shm after 500 kills", "kills_percent")


SWEEP = tuple(map(_poll, SIZES))
DISTRIBUTION = Case("poll-p99", "Polling, 64 B, 99th percentile", ALL, "percentiles", "p99_ns")

CASES = (
    *SWEEP,
    _whole("whole-1kb", "1 kB", 1024),
    _whole("whole-64kb", "64 kB", 64_000),
    _whole("whole-6mb", "6 MB", FRAME_1080P),
    DISTRIBUTION,
    Case("sleep", "Sleeping, one core, one way", ALL, one_core=True, settings={"sleeping": 1}),
    Case(
        "stream",
        "Lossless stream, 64 B",
        (*TRANSPORTS, "spsc"),
        measure="stream",
        figure="per_second",
        unit="/s",
        settings=LOSSLESS,
    ),
    Case("batches", "The same in batches", FLOE, "batches", "per_second", "/s", settings=LOSSLESS),
    Case("call", "Request and response, polling", BESIDE_ICEORYX, measure="call"),
    *_wait(1),
    *_wait(256),
    Case(
        "start-up",
        "Process start to first sample",
        (*BESIDE_ICEORYX, "fastdds-sharing", "fastdds-shm"),
        measure="start-up",
    ),
    Case(
        "camera",
        "CPU for 4096×2160 frames at 30 Hz",
        TRANSPORTS,
        measure="camera",
        figure="percent",
        unit="%",
        size=FRAME_4K,
        settings={"sleeping": 1, "depth": 4},
    ),
    Case("publish-1", "Loan and publish, 1 subscriber", FLOE, measure="publish"),
    Case(
        "publish-32",
        "Loan and publish, 32 subscribers",
        FLOE,
        measure="publish",
        settings={"subscribers": 32},
    ),
    Case(
        "fan-out",
        "Loan and publish, 32 sleeping subscribers",
        BESIDE_FLOOR,
        measure="fan-out",
        settings={"subscribers": 32, "sleeping": 1},
    ),
    Case("topic-memory", "/dev/shm for a 64 B topic at depth 8", FLOE, "topic-memory", "bytes", "B"),
    Case(
        "memory",
        "/dev/shm resident, one pair",
        BESIDE_ICEORYX,
        measure="memory",
        figure="bytes",
        unit="B",
        # Its round trips are a fixed count, and sleepers get through them on a busy machine too.
        one_core=True,
        settings={"sleeping": 1},
        built_in_configuration=True,
    ),
    *_domain("empty", "in an empty domain", {}),
    *_domain("crowd", "among 500 and 2,000 topics", CROWD),
    *_idle(10, "idle"),
    *_idle(500, "domain"),
    *_full_pool("pool-10k", 10_000),
    *_full_pool("pool-1m", 1_000_000),
    *_cliff("cliff-8", "8 chunks", chunks=8, topics=1),
    *_cliff("cliff-250k", "250,000 chunks, 300 topics", chunks=250_000, topics=300),
    *_cliff("cliff-4kb", "64 MB, 20 topics of 4 kB", topics=20),
    *_cliff("cliff-6mb", "64 MB, 6 MB frames", topics=1),
    *_creep(),
    Case(
        "spares",
        "/dev/shm for 500 topics of 6 kB",
        FLOE,
        measure="spares",
        figure="bytes",
        unit="B",
        settings={"topics": 500},
    ),
    _cyclone("cyclone-64b", "64 B"),
    _cyclone("cyclone-1mb", "1 MB", size=1_000_000),
    _cyclone("cyclone-sleep", "64 B, readers sleeping", sleeping=1),
    _cyclone("cyclone-paced", "64 B, after 1 ms", "paced", rate=1000),
    _cyclone(
        "cyclone-paced-sleep", "64 B, after 1 ms, readers sleeping", "paced", rate=1000, sleeping=1
    ),
    Case(
        "cyclone-cpu",
        "Cyclone DDS, CPU for 64 B at 10 kHz, one way",
        CYCLONE,
        measure="camera",
        figure="percent",
        unit="%",
        settings={"rate": 10_000, "sleeping": 1, "depth": 256},
    ),
)


def case_named(name: str) -> Case:
    return next(case for case in CASES if case.name == name)
