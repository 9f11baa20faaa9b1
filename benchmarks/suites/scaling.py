"""How speed and memory change with a world's size and with the number of threads, in all three worlds."""

import csv
from collections.abc import Iterator
from pathlib import Path

from bench import WORKLOADS, Argument, Bench, Figure, Finished


def measure(bench: Bench) -> Iterator[Figure]:
    for side, ticks in [(128, 100_000), (320, 30_000)] + [(3200, 3000)] * bench.full:
        world = crowd(bench, "animals", "ram", side)
        yield Figure(f"Rams on {side} × {side}", rate(run(bench, world, 1, "--ticks", ticks)), "M turns/s")
    yield from on_two_threads(bench, "`continent`", WORKLOADS / "continent.toml", "1.7 ×", "population")
    peak_population = find_peak_population(bench, WORKLOADS / "continent.toml")
    yield Figure("`continent`, its first boom", peak_population, "animals")
    meadow = crowd(bench, "meadow", "grazer", 1024)
    yield from on_two_threads(bench, "Grazers on 1024 × 1024", meadow, "", "population")

    yield Figure("`hedges`", rate(run(bench, WORKLOADS / "hedges.toml", 1)), "M turns/s")
    yield from on_two_threads(bench, "`hedges-large`", WORKLOADS / "hedges-large.toml", "1.8 ×", "squares")


def on_two_threads(bench: Bench, name: str, world: Path, goal: str, per: str) -> Iterator[Figure]:
    one, two = run(bench, world, 1), run(bench, world, 2)
    summary = one.json()
    if summary["checksum"] != two.json()["checksum"]:
        raise RuntimeError(f"{name} depends on the number of threads")
    yield Figure(name, rate(one), "M turns/s")
    yield Figure(f"{name} on 2 threads", rate(two) / rate(one), "× faster", goal)
    if per == "squares":
        squares = summary["width"] * summary["height"]
        yield Figure(f"{name}, peak memory", one.peak_bytes / squares, "B a square", "8 B")
    else:
        yield Figure(f"{name}, at the end", summary["population"], "animals")
        for threads, finished in (("1 thread", one), ("2 threads", two)):
            each = finished.peak_bytes / summary["population"]
            yield Figure(f"{name}, peak memory on {threads}", each, "B an animal", "300 B" if goal else "")


def find_peak_population(bench: Bench, world: Path) -> int:
    """The peak of the population, which is what memory follows."""
    bench.run("run", world, "--ticks", 1500, "--every", 50, "--out", "boom")
    with (bench.scratch / "boom" / "stats.csv").open() as stats:
        return max(int(row["population"]) for row in csv.DictReader(stats))


def crowd(bench: Bench, world: str, genome: str, side: int) -> Path:
    """A square world that starts as crowded as `continent`."""
    scenario = bench.scratch / f"{genome}-{side}.toml"
    scenario.write_text(
        f"world = '{world}'\nwidth = {side}\nheight = {side}\nseed = 1\nticks = 5000\n"
        f"[[animals]]\nfile = '{WORKLOADS / genome}.gene'\ncount = {side * side * 2 // 7}\n"
    )
    return scenario


def run(bench: Bench, world: Path, threads: int, *more: Argument) -> Finished:
    return bench.run("run", world, "--threads", threads, "--json", *more)


def rate(finished: Finished) -> float:
    summary = finished.json()
    return float(summary["turns"] / summary["seconds"] / 1e6)
