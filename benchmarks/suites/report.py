"""How long a report takes, and how large its page is."""

from collections.abc import Iterator

from bench import Bench, Figure, median

SWEEP = """
scenario = "meadow"
replicates = {replicates}
ticks = 100
sample_every = 1
set = {{ width = 12, height = 12 }}
vary.rules.mutation_rate = [0, 0.0005, 0.001, 0.002, 0.004]
vary.rules.mortality = [0, 0.0001, 0.001, 0.01]
"""


def measure(bench: Bench) -> Iterator[Figure]:
    ticks, seasons = (20_000_000, 500) if bench.full else (2_000_000, 100)
    runs = 10_000

    bench.run("run", "mortal", "--seed", 1, "--bank", "none", "--ticks", ticks, "--out", "long")
    yield from report(bench, "long", f"a run of {ticks:,} ticks")

    bench.run("run", "mortal", "--seed", 1, "--seasons", seasons, "--ticks", 50_000, "--out", "night")
    yield from report(bench, "night", f"a night of {seasons} seasons")

    (bench.scratch / "sweep.toml").write_text(SWEEP.format(replicates=runs // 20))
    bench.run("sweep", "sweep.toml", "--out", "sweep")
    yield from report(bench, "sweep", f"a sweep of {runs:,} runs with 101 samples each")


def report(bench: Bench, folder: str, what: str) -> Iterator[Figure]:
    yield Figure(f"`report` on {what}", median(lambda: bench.run("report", folder).seconds), "s", "under 5")
    yield Figure(
        f"The page for {what}", (bench.scratch / folder / "report.html").stat().st_size / 1e6, "MB", "under 5"
    )
