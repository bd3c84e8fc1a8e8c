"""The results as tables for people, and as JSON."""

from __future__ import annotations

import json
from dataclasses import asdict

from cases import CASES, CYCLONE, Cell, case_named
from contenders import CONTENDERS, Contender
from results import Results
from targets import Target

# Each unit's multiples, in steps of a thousand.
SCALES = {
    "ns": ("ns", "µs", "ms", "s"),
    "%": ("%",),
    "B": ("B", "kB", "MB", "GB"),
    "/s": ("/s", "k/s", "M/s", "G/s"),
}


def _three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def _quantity(value: float, unit: str) -> str:
    scale = SCALES[unit]
    step = 0
    while value >= 999.5 and step + 1 < len(scale):
        value /= 1000
        step += 1
    return f"{_three_digits(value)} {scale[step]}"


def _in_terms_of(target: Target, value: float) -> str:
    if target.base is None:
        return _quantity(value, case_named(target.cell.case).unit)
    return f"{_three_digits(value)}×"


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in ruled
    )


def _contenders(results: Results) -> list[Contender]:
    names = {cell.contender for cell in results.figures}
    return [contender for contender in CONTENDERS if contender.name in names]


def _figures_table(results: Results, cyclone: bool) -> str:
    names = [one.name for one in _contenders(results) if (one.name in CYCLONE) == cyclone]
    rows = [["Case", *names]]
    for case in CASES:
        cells = [results.value(Cell(case.name, name)) for name in names]
        if any(value is not None for value in cells):
            texts = ["" if value is None else _quantity(value, case.unit) for value in cells]
            rows.append([case.title, *texts])
    return _table(rows) if names else ""


def _targets_table(results: Results) -> str:
    rows = [["Target for floe", "Bound", "Reached", "Over the rounds", "Result"]]
    for verdict in results.verdicts():
        target = verdict.target
        bound, reached, low, high = (
            _in_terms_of(target, value)
            for value in (target.bound, verdict.reached, min(verdict.rounds), max(verdict.rounds))
        )
        rows.append(
            [
                target.title,
                f"{target.relation.value} {bound}",
                reached,
                f"{low} to {high}",
                "met" if verdict.met else "missed",
            ]
        )
    return _table(rows) if len(rows) > 1 else ""


def _remarks(results: Results) -> list[str]:
    remarks = [f"{contender.name}: {contender.remark}" for contender in _contenders(results)]
    if results.quick:
        remarks.append("A quick run only shows that the benchmark works. Do not quote it.")
    return remarks


def as_text(results: Results) -> str:
    machine = results.machine
    heading = (
        f"{machine.cpu}, CPUs {machine.cpus[0]} and {machine.cpus[1]}; {machine.kernel}; "
        f"{machine.build_type} build\n"
        f"Medians over {results.rounds} interleaved round{'s' if results.rounds > 1 else ''}. "
        "One way is half a round trip. Ratios are taken within each round.\n"
        "All 64 bytes of a small payload are written and read. CPU is in percent of one core."
    )
    remarks = "\n".join(_remarks(results))
    figures = (_figures_table(results, cyclone) for cyclone in (False, True))
    parts = (heading, *figures, _targets_table(results), remarks)
    return "\n\n".join(part for part in parts if part)


def as_json(results: Results) -> str:
    cases = []
    for case in CASES:
        cells = (Cell(case.name, name) for name in case.contenders)
        contenders = {
            cell.contender: {
                "value": results.value(cell),
                "rounds": results.figures[cell],
            }
            for cell in cells
            if cell in results.figures
        }
        if contenders:
            cases.append({**asdict(case), "contenders": contenders})
    document = {
        "machine": asdict(results.machine),
        "rounds": results.rounds,
        "quick": results.quick,
        "remarks": _remarks(results),
        "cases": cases,
        "targets": [
            {**asdict(v.target), "reached": v.reached, "met": v.met, "rounds": v.rounds}
            for v in results.verdicts()
        ],
    }
    return json.dumps(document, indent=2) + "\n"
