"""The workloads of the animal world and the meadow, on one thread, with the genebank on."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench import WORKLOADS, Bench, Figure

# The sleepers and pollers are over too soon to time in their workloads' own million ticks.
TICKS = {"brawl": 1_000_000, "forest": 10_000_000, "thicket": 10_000_000, "pasture": 500_000}
REFERENCE_TICKS = 100_000


def measure(bench: Bench) -> Iterator[Figure]:
    for name, ticks in TICKS.items():
        workload = WORKLOADS / f"{name}.toml"
        runs = [
            bench.run("run", workload, "--ticks", ticks, "--threads", 1, "--json").json() for _ in range(3)
        ]
        summary = sorted(runs, key=lambda run: run["seconds"])[1]
        yield Figure(f"`{name}`", summary["turns"] / summary["seconds"] / 1e6, "M turns/s")
        if name in ("brawl", "pasture"):
            rate = summary["instructions"] / summary["seconds"] / 1e6
            yield Figure(f"`{name}`, instructions by the rules", rate, "M/s")
        snapshot = bench.scratch / f"{name}.snapshot"
        bench.run("run", workload, "--ticks", 100_000, "--save", snapshot, "--bank", "none")
        speedup, interpreted = compare_schedulers(bench, snapshot, REFERENCE_TICKS)
        yield Figure(f"`{name}`, instructions interpreted", 100 * interpreted, "%")
        yield Figure(
            f"`{name}` against the reference scheduler", speedup, "×", "5 ×" if name == "pasture" else ""
        )


def compare_schedulers(bench: Bench, source: Path, ticks: int) -> tuple[float, float]:
    """How many times faster the default scheduler is, and the fraction of instructions that it interprets."""
    command = [str(bench.example("schedulers")), str(source), str(ticks)]
    both = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return both["reference_seconds"] / both["event_seconds"], both["interpreted"] / max(
        both["instructions"], 1
    )
