"""Run the two experiments on competition, print their figures and draw their plots.

Needs matplotlib, and `refugium` on the PATH.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

Result = dict[str, Any]

EXPERIMENTS_DIRECTORY = Path(__file__).parent
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#666666"
LOW_RATE, HIGH_RATE = 0.005, 0.02
SUBSTITUTIONS_ONLY = ["--set", "rules.insertion_weight=0", "--set", "rules.deletion_weight=0"]


def plot_flattest(left: Axes, right: Axes, temporary_directory: Path) -> None:
    directory = EXPERIMENTS_DIRECTORY / "flattest"
    rates = [0, 0.01, 0.02, 0.025]
    for seed in range(1, 7):
        snapshots = [temporary_directory / f"{seed}-{rate}.snapshot" for rate in (LOW_RATE, HIGH_RATE)]
        for rate, snapshot in zip((LOW_RATE, HIGH_RATE), snapshots, strict=True):
            run_json(
                "run", directory / "scenario.toml", "--seed", seed, *format_rate(rate), "--save", snapshot
            )
            scan = run_json("mutants", snapshot, "--kinds", "substitution", "--rounds", 3)
            print(f"seed {seed}, evolved at {rate}: the leader's substitutions {scan['overall']}")
        options = ["--populations", "--world", directory / "scenario.toml"]
        results = [run_json("fitness", *snapshots, *options, *format_rate(rate)) for rate in rates]
        plot_coefficients(left, f"seed {seed}", [rate + (seed - 3.5) * 0.0002 for rate in rates], results)
    left.set(
        title=f"Evolved at {LOW_RATE} against evolved at {HIGH_RATE}", xlabel="Mutation rate in the contest"
    )

    rates = [0, 0.0025, 0.005, 0.01, 0.015, 0.02]
    genomes = [directory / "peak.gene", directory / "flat.gene"]
    results = [run_json("fitness", *genomes, *SUBSTITUTIONS_ONLY, *format_rate(rate)) for rate in rates]
    plot_coefficients(right, "designed", rates, results)
    right.set(title="Designed: peak against flat", xlabel="Mutation rate in the contest")


def plot_coexistence(left: Axes, right: Axes, temporary_directory: Path) -> None:
    directory = EXPERIMENTS_DIRECTORY / "coexistence"
    fractions = [0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.95]
    options = [directory / "fast.gene", directory / "slow.gene", "--world", "meadow"]
    results = [run_json("fitness", *options, "--share", fraction) for fraction in fractions]
    measured_fractions = [(result["warm_up_share"] + result["final_share"]) / 2 for result in results]
    plot_coefficients(left, "fast", measured_fractions, results)
    left.set(title="Fast against slow", xlabel="Fast breeders during the measurement")
    left.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))

    settled_means = []
    for seed in range(1, 6):
        for fast_count, color in [(25, BLUE), (475, ORANGE)]:
            output_directory = temporary_directory / f"{seed}-{fast_count}"
            counts = [
                "--set",
                f"animals.0.count={fast_count}",
                "--set",
                f"animals.1.count={500 - fast_count}",
            ]
            run_json("run", directory / "scenario.toml", "--seed", seed, *counts, "--out", output_directory)
            series = read_fast_fractions(output_directory)
            right.plot(list(series), list(series.values()), color=color, linewidth=0.6, alpha=0.7)
            settled_means.append(mean(value for tick, value in series.items() if tick >= 100_000))
    print(f"fast from tick 100,000: {mean(settled_means):.3f}", [round(it, 3) for it in settled_means])
    right.axhline(mean(settled_means), color="black", linestyle="--")
    right.set(title="Five runs each from 5% and from 95%", xlabel="Tick", ylabel="Fast breeders", ylim=(0, 1))
    right.xaxis.set_major_formatter("{x:,.0f}")
    right.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def plot_coefficients(axes: Axes, label: str, xs: list[float], results: list[Result]) -> None:
    means, lows, highs = (
        [result[key] for result in results] for key in ("selection_coefficient", "low", "high")
    )
    for x, coefficient, low, high in zip(xs, means, lows, highs, strict=True):
        print(f"{label} at {x:.4g}: {coefficient:+.3f} ({low:+.3f} to {high:+.3f})")
    axes.plot(xs, means, "o-", color=BLUE, markersize=4, linewidth=1)
    axes.vlines(xs, lows, highs, color=BLUE, alpha=0.4)
    axes.axhline(0, color=GREY, linestyle="--")
    axes.set(ylabel="Selection coefficient, with its 95% interval")


def read_fast_fractions(output_directory: Path) -> dict[int, float]:
    populations: dict[int, dict[str, int]] = {}
    with (output_directory / "families.csv").open(newline="", encoding="utf-8") as table:
        for row in csv.DictReader(table):
            populations.setdefault(int(row["tick"]), {})[row["family"]] = int(row["population"])
    return {tick: counts.get("fast", 0) / sum(counts.values()) for tick, counts in populations.items()}


def format_rate(rate: float) -> list[str]:
    return ["--set", f"rules.mutation_rate={rate}"]


def run_json(*arguments: object) -> Result:
    output = subprocess.check_output(["refugium", *map(str, arguments), "--bank", "none", "--json"])
    result: Result = json.loads(output)
    return result


def main() -> None:
    plots = {"flattest": plot_flattest, "coexistence": plot_coexistence}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path, help="where the PNG files go")
    parser.add_argument("--only", choices=plots, help="run just this experiment")
    options = parser.parse_args()
    options.output_directory.mkdir(parents=True, exist_ok=True)
    for name in [options.only] if options.only else plots:
        figure, (left, right) = plt.subplots(1, 2, figsize=(9.6, 3.8), layout="constrained")
        with tempfile.TemporaryDirectory() as temporary_directory:
            plots[name](left, right, Path(temporary_directory))
        for axes in (left, right):
            axes.spines[["top", "right"]].set_visible(False)
            axes.locator_params(axis="x", nbins=5)
        figure.savefig(options.output_directory / f"{name}.png", dpi=110)


if __name__ == "__main__":
    main()
