"""What a run pays for its genebank, records and snapshots, and how much memory it takes."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from itertools import count

from bench import WORKLOADS, Argument, Bench, Figure, median

SAME_WORLD: list[Argument] = ["--seed", 1, "--draw", "founders", "--threads", 1]
NAMES = (f"scratch{number}" for number in count())


def measure(bench: Bench) -> Iterator[Figure]:
    yield from start_up(bench)
    yield from overheads(bench)
    yield from snapshots(bench)
    yield from memory(bench, 20_000_000 if bench.full else 1_000_000)


def start_up(bench: Bench) -> Iterator[Figure]:
    def milliseconds(bank: Argument) -> float:
        return 1000 * bench.run("run", "--ticks", 1, "--bank", bank).seconds

    yield Figure(
        "A run of one tick, creating its genebank", median(lambda: milliseconds(next(NAMES)), 9), "ms"
    )
    yield Figure("A run of one tick, with a genebank", median(lambda: milliseconds("start-up"), 9), "ms")
    yield Figure("A run of one tick, with none", median(lambda: milliseconds("none"), 9), "ms")
    yield Figure("`refugium run` to its end", bench.run("run", "--seed", 1).seconds, "s", "a few seconds")


def overheads(bench: Bench) -> Iterator[Figure]:
    """CPU time on all threads. The runs take turns and the fastest counts, since noise only adds."""
    scale, repeats = (5, 5) if bench.full else (1, 3)
    for world, ticks in [("animals", 300_000), ("meadow", 100_000), ("cells", 100_000)]:
        run: list[Argument] = ["run", world, *SAME_WORLD, "--ticks", ticks * scale]
        bare, recorded, banked = [], [], []
        for _ in range(repeats):
            bare.append(bench.run(*run, "--bank", "none").cpu_seconds)
            recorded.append(bench.run(*run, "--bank", "none", "--out", next(NAMES)).cpu_seconds)
            if world != "cells":
                banked.append(bench.run(*run, "--bank", next(NAMES)).cpu_seconds)
        yield Figure(f"`{world}`: records and snapshots", extra(recorded, bare), "% more CPU", "under 10%")
        if banked:
            yield Figure(f"`{world}`: the genebank", extra(banked, bare), "% more CPU", "under 5%")


def extra(seconds: list[float], baseline: list[float]) -> float:
    return 100 * (min(seconds) / min(baseline) - 1)


def snapshots(bench: Bench) -> Iterator[Figure]:
    """Each time is that of the whole process, less its simulating, so it is an upper bound."""
    ticks = 10_000 if bench.full else 1500
    common: list[Argument] = ["--ticks", ticks, "--bank", "none", "--json"]
    saving = bench.run("run", WORKLOADS / "continent.toml", *common, "--save", "continent.snapshot")
    loading = bench.run("run", "continent.snapshot", *common)
    summary = saving.json()
    if loading.json()["checksum"] != summary["checksum"]:
        raise RuntimeError("the snapshot holds another world than was saved")
    name = f"`continent` at tick {ticks:,}, with {summary['population']:,} animals"
    yield Figure(f"{name}: saving", saving.seconds - summary["seconds"], "s", "under 2 s")
    yield Figure(f"{name}: loading", loading.seconds, "s", "under 2 s")
    yield Figure(f"{name}: the snapshot", (bench.scratch / "continent.snapshot").stat().st_size / 1e6, "MB")


def memory(bench: Bench, ticks: int) -> Iterator[Figure]:
    run = [bench.binary, "run", *SAME_WORLD, "--ticks", ticks, "--out", "long", "--bank", "long.sqlite"]
    megabytes = []
    with subprocess.Popen(
        [str(part) for part in run], cwd=bench.scratch, env=bench.environment, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            kibibytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)]))
            megabytes += [kibibytes * 1024 / 1e6] if kibibytes else []
            time.sleep(0.1)
    if process.returncode != 0:
        raise RuntimeError("the long run failed")
    name, quarter = f"Memory over {ticks:,} ticks of `animals`", len(megabytes) // 4
    yield Figure(f"{name}: the most", max(megabytes), "MB", "under 100 MB")
    yield Figure(f"{name}: second quarter", statistics.median(megabytes[quarter : 2 * quarter]), "MB")
    yield Figure(f"{name}: last quarter", statistics.median(megabytes[-quarter:]), "MB", "no upward trend")
