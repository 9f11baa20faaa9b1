"""The same worlds from Python and from the command line. It builds a release wheel first."""

import json
import subprocess
import venv
from collections.abc import Iterator
from pathlib import Path

from bench import ROOT, Bench, Figure

TICKS = {"mortal": 1_000_000, "meadow": 500_000, "cells": 150_000}
REPEATS = 7

# The clock starts after the import, and covers the records, which Python always keeps.
SCRIPT = """
import json, sys, time, numpy, refugium
start = time.perf_counter()
checksum = refugium.World(sys.argv[1], seed=1).run(int(sys.argv[2])).checksum
print(json.dumps([time.perf_counter() - start, checksum]))
"""


def measure(bench: Bench) -> Iterator[Figure]:
    python = install(bench.scratch / "venv")
    for preset, ticks in TICKS.items():
        # The runs take turns and the fastest counts, since noise only adds.
        from_python, from_command = [], []
        for _ in range(REPEATS):
            done = bench.run("run", preset, "--seed", 1, "--ticks", ticks, "--bank", "none", "--json")
            seconds, checksum = json.loads(
                subprocess.check_output([python, "-c", SCRIPT, preset, str(ticks)])
            )
            if checksum != done.json()["checksum"]:
                raise RuntimeError(
                    f"the wheel and the binary disagree on {preset}; are both from this checkout?"
                )
            from_python.append(seconds)
            from_command.append(done.seconds)
        name = f"Python's time for `{preset}`, against the command line's"
        yield Figure(name, min(from_python) / min(from_command), "×", "at most 1.05")


def install(folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    python = folder / "bin" / "python"
    package = ROOT / "crates" / "python"
    subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", package], check=True)
    return python
