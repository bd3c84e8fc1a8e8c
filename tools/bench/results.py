"""The figures of every round, and the medians and ratios drawn from them."""

from __future__ import annotations

from dataclasses import dataclass, field
from statistics import median

from cases import Cell, case_named
from contenders import Figures
from machine import Machine
from targets import TARGETS, Target


def over_rounds(cell: Cell, values: list[float]) -> float:
    return max(values) if case_named(cell.case).worst else median(values)


@dataclass(frozen=True)
class Verdict:
    target: Target
    rounds: list[float]

    @property
    def reached(self) -> float:
        return over_rounds(self.target.cell, self.rounds)

    @property
    def met(self) -> bool:
        return self.target.is_met_by(self.reached)


@dataclass
class Results:
    machine: Machine
    rounds: int
    quick: bool
    figures: dict[Cell, list[Figures]] = field(default_factory=dict)  # One entry a round.

    def add(self, cell: Cell, figures: Figures) -> None:
        self.figures.setdefault(cell, []).append(figures)

    def values(self, cell: Cell) -> list[float]:
        """The figure that the case shows, for each round. Empty if the cell was not measured."""
        name = case_named(cell.case).figure
        return [figures[name] for figures in self.figures.get(cell, [])]

    def value(self, cell: Cell) -> float | None:
        """The figure over all rounds."""
        return over_rounds(cell, self.values(cell)) if cell in self.figures else None

    def verdicts(self) -> list[Verdict]:
        """For each target whose cells were measured.

        A machine's speed drifts, so only figures of the same round are divided.
        """
        verdicts = []
        for target in TARGETS:
            rounds = self.values(target.cell)
            if target.base is not None:
                bases = [base * target.trips for base in self.values(target.base)]
                rounds = [value / base for value, base in zip(rounds, bases)]
            if rounds:
                verdicts.append(Verdict(target, rounds))
        return verdicts
