"""`watz bench`"""

import argparse
import dataclasses
import importlib
import sys
from collections.abc import Iterator
from pathlib import Path

from watz_bench.row import Row
from watz_sdk.errors import WatzError
from watz_sdk.terminal import print_json, print_table

# Each module of this package that defines `measure() -> list[Row]`. Importing them would be slow.
BENCHMARKS = tuple(
    path.stem.replace("_", "-")
    for path in sorted(Path(__file__).parent.glob("*.py"))
    if "\ndef measure(" in path.read_text()
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="NAME", nargs="*", help=", ".join(BENCHMARKS))
    parser.add_argument("--json", action="store_true")
    parser.epilog = "With no name, all run. A ratio is value ÷ baseline, so lower is better."


def run(args: argparse.Namespace) -> int:
    if unknown := [name for name in args.names if name not in BENCHMARKS]:
        raise WatzError(
            f"There is no benchmark {unknown[0]!r}. Choose from {', '.join(BENCHMARKS)}."
        )
    rows = list(_measure(args.names or list(BENCHMARKS)))
    if args.json:
        print_json([dataclasses.asdict(row) | {"ratio": row.ratio} for row in rows])
    else:
        print_table(("NAME", "UNIT", "VALUE", "BASELINE", "RATIO", "AGAINST"), map(_cells, rows))
    return 0


def _measure(names: list[str]) -> Iterator[Row]:
    for name in dict.fromkeys(names):
        print(f"Measuring {name}…", file=sys.stderr)
        yield from importlib.import_module(f"watz_bench.{name.replace('-', '_')}").measure()


def _cells(row: Row) -> tuple[str, ...]:
    value, baseline = (f"{n:,.0f}" if n >= 1000 else f"{n:.3g}" for n in (row.value, row.baseline))
    return row.name, row.unit, value, baseline, f"{row.ratio:.3f}", row.baseline_name
