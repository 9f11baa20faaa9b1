"""Worlds as evolution leaves them after a million ticks, timed for 200,000 more on one thread.

The engine was tuned on seeds 1 to 12, and so these use others. Each world is also timed with the first
`--baseline` that accepts its scenario, in alternating rounds.
"""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bench import ROOT, Bench, Figure

EVOLVED_TICKS, TIMED_TICKS = 1_000_000, 200_000
ROUND_COUNT = 2
PRESETS = ["animals", "mortal", "meadow", "radiation", "logic", "logic3", "patches"]


@dataclass(frozen=True)
class Timing:
    turn_rate: float
    generation_rate: float
    speedup: float | None


def measure(bench: Bench) -> Iterator[Figure]:
    for preset in PRESETS:
        seeds = range(101, 106 if bench.full else 102)
        timings = [timing for seed in seeds if (timing := time_world(bench, preset, seed))]
        if not timings:
            continue
        title = f"`{preset}` ({len(timings)} alive of {len(seeds)})"
        yield Figure(f"{title}: median", statistics.median(t.turn_rate for t in timings) / 1e6, "M turns/s")
        yield Figure(
            f"{title}: median", statistics.median(t.generation_rate for t in timings), "generations/s"
        )
        if speedups := [timing.speedup for timing in timings if timing.speedup]:
            yield Figure(
                f"{title}: geometric mean", statistics.geometric_mean(speedups), "× the baseline", "3 ×"
            )
            yield Figure(f"{title}: least", min(speedups), "× the baseline", "1.5 ×")


def time_world(bench: Bench, preset: str, seed: int) -> Timing | None:
    """Returns `None` if the world dies out."""
    scenario = ROOT / "crates" / "scenario" / "presets" / f"{preset}.toml"
    snapshot = bench.scratch / "evolved.snapshot"
    programs = [bench]
    for baseline in bench.baselines:
        try:
            replace(bench, binary=baseline).run("run", scenario, "--ticks", 0, "--bank", "none")
        except RuntimeError:
            continue
        programs.append(replace(bench, binary=baseline))
        break
    # The oldest program writes the snapshot, since a later one opens it too.
    options = ("--bank", "none", "--threads", 1, "--json")
    before = (
        programs[-1]
        .run("run", scenario, "--seed", seed, "--ticks", EVOLVED_TICKS, "--save", snapshot, *options)
        .json()
    )
    if before["population"] == 0:
        return None
    rounds = [
        [
            program.run("run", snapshot, "--ticks", EVOLVED_TICKS + TIMED_TICKS, *options)
            for program in programs
        ]
        for _ in range(ROUND_COUNT)
    ]
    if len({finished.json()["checksum"] for runs in rounds for finished in runs}) > 1:
        raise RuntimeError(f"the checksums of {preset} with seed {seed} differ")
    seconds = [min(finished.cpu_seconds for finished in runs) for runs in zip(*rounds, strict=True)]
    after = rounds[0][0].json()
    return Timing(
        turn_rate=(after["turns"] - before["turns"]) / seconds[0],
        generation_rate=(after["generation"] - before["generation"]) / seconds[0],
        speedup=seconds[1] / seconds[0] if len(seconds) > 1 else None,
    )
