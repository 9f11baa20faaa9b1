"""How well a sweep uses two cores, and what it adds to the cost of its runs."""

from collections.abc import Iterator
from shutil import rmtree

from bench import Bench, Figure, Finished, median

SCALING = """
scenario = "mortal"
replicates = 12
ticks = 10000
vary.rules.mutation_rate = [0.0005, 0.001, 0.002, 0.004]
"""

# Runs of one tick, so that all of the time counts as overhead, the making of the worlds included.
ONE_TICK = """
scenario = "{scenario}"
replicates = {replicates}
ticks = 1
vary.width = {widths}
"""


def measure(bench: Bench) -> Iterator[Figure]:
    def speedup() -> float:
        return sweep(bench, SCALING, threads=1).seconds / sweep(bench, SCALING, threads=2).seconds

    yield Figure("A sweep of 48 runs on two cores, against one", median(speedup), "×", "at least 1.8")

    sizes = [10_000, 100_000] if bench.full else [10_000]
    for runs in sizes:
        for scenario in ("animals", "cells"):
            experiment = ONE_TICK.format(
                scenario=scenario, replicates=runs // 100, widths=list(range(40, 140))
            )
            done = sweep(bench, experiment, threads=1)
            name = f"Overhead a run, among {runs:,} of `{scenario}`"
            yield Figure(name, done.seconds / runs * 1000, "ms", "under 2")
        yield Figure(f"Peak memory for {runs:,} runs", done.peak_bytes / 1e6, "MB")


def sweep(bench: Bench, experiment: str, threads: int) -> Finished:
    (bench.scratch / "experiment.toml").write_text(experiment)
    done = bench.run("sweep", "experiment.toml", "--out", "sweep", "--threads", threads)
    rmtree(bench.scratch / "sweep")
    return done
