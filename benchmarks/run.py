"""Builds the release binary and prints each suite's figures as a Markdown table.

A suite is a file in `suites/` with a function `measure(bench: Bench) -> Iterator[Figure]`.
"""

import argparse
import importlib
import subprocess
import tempfile
from pathlib import Path

from bench import ROOT, Bench, Figure

SUITES = sorted(path.stem for path in (ROOT / "benchmarks" / "suites").glob("[!_]*.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description="Run Refugium's benchmarks.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; default: all")
    parser.add_argument("--full", action="store_true", help="include the measurements that take minutes")
    parser.add_argument("--binary", type=Path, help="time this binary instead of building one")
    parser.add_argument(
        "--baseline", type=Path, action="append", default=[], help="an earlier build to compare with"
    )
    options = parser.parse_args()
    for name in options.suites:
        if name not in SUITES:
            parser.error(f"no suite is called {name}; there are {', '.join(SUITES)}")

    binary = options.binary.resolve() if options.binary else build()
    baselines = tuple(path.resolve() for path in options.baseline)
    for name in options.suites or SUITES:
        print(f"\n## {name}\n\n| Measure | Result | Goal |\n|---|---|---|", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            suite = importlib.import_module(f"suites.{name}")
            for figure in suite.measure(Bench(binary, Path(scratch), options.full, baselines)):
                print(row(figure), flush=True)


def build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=ROOT, check=True)
    return ROOT / "target" / "release" / "refugium"


def row(figure: Figure) -> str:
    value = f"{figure.value:,.0f}" if abs(figure.value) >= 100 else f"{figure.value:.3g}"
    return f"| {figure.name} | {value} {figure.unit} | {figure.goal} |"


if __name__ == "__main__":
    main()
