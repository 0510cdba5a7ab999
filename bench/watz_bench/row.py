"""One line of a benchmark's result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str  # the benchmark's own for its first row, then "name/detail"
    unit: str
    value: float
    baseline: float
    baseline_name: str

    @property
    def ratio(self) -> float:
        return self.value / self.baseline
