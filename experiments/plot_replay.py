"""Run the replay experiment and draw its plot.

Needs matplotlib, and `refugium` on the PATH.
"""

import argparse
import csv
import math
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import PercentFormatter
from plot import BLUE, GREY, HERE, ORANGE, refugium

HISTORIES = [("early", 1, BLUE), ("late", 4, ORANGE)]
FIRST_XOR_TICK = 106_243


def compute_wilson_interval(success_count: int, run_count: int) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    z = 1.96
    center = success_count + z**2 / 2
    margin = z * math.sqrt(success_count * (1 - success_count / run_count) + z**2 / 4)
    return (center - margin) / (run_count + z**2), (center + margin) / (run_count + z**2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the runs and replay.png go")
    directory = parser.parse_args().directory
    for name, seed, _ in HISTORIES:
        archive_flags = ["--out", directory / name, "--archive-every", 50_000]
        refugium("run", "logic", "--seed", seed, "--ticks", 200_000, *archive_flags)
    refugium("sweep", shutil.copy(HERE / "replay/sweep.toml", directory), "--out", directory / "out")
    with (directory / "out/results.csv").open(newline="", encoding="utf-8") as table:
        rows = list(csv.DictReader(table))

    figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for name, seed, color in HISTORIES:
        outcomes: dict[int, list[bool]] = {}
        for row in rows:
            if row["scenario"].startswith(name):
                is_common = int(row["task.equ"]) * 10 > int(row["population"])
                outcomes.setdefault(int(row["start_tick"]), []).append(is_common)
        fractions = [sum(runs) / len(runs) for runs in outcomes.values()]
        intervals = [compute_wilson_interval(sum(runs), len(runs)) for runs in outcomes.values()]
        axes.plot(list(outcomes), fractions, "o-", color=color, label=f"{name} (seed {seed})")
        lows, highs = zip(*intervals, strict=True)
        axes.fill_between(list(outcomes), lows, highs, color=color, alpha=0.15, linewidth=0)
    axes.axvline(FIRST_XOR_TICK, color=GREY, linestyle="--", label="the first xor in early")
    axes.set(xlabel="Tick of the snapshot", ylabel="Replays in which equ is common", ylim=(0, 1))
    axes.set_xticks(range(0, 200_001, 50_000))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(directory / "replay.png", dpi=120)


if __name__ == "__main__":
    main()
