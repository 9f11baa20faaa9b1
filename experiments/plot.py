"""Run the four classroom experiments and draw their plots.

Needs matplotlib, and `refugium` on the PATH.
"""

import argparse
import csv
import json
import math
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

Row = dict[str, str]

HERE = Path(__file__).parent
RATE = "rules.mutation_rate"
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#666666"


def drift(axes: Axes, scratch: Path) -> None:
    names = ["north", "east", "south", "west"]
    living = [row for row in sweep("drift", scratch) if row["population"] != "0"]
    wins = [sum(row[f"family.{name}"] == row["population"] for row in living) for name in names]
    total = sum(wins)
    margin = 1.96 * math.sqrt(0.25 * 0.75 / total)
    axes.axhspan(0.25 - margin, 0.25 + margin, color=GREY, alpha=0.3, label="theory: 25%, with its 95% range")
    bars = axes.bar(names, [count / total for count in wins], width=0.5, color=BLUE)
    axes.bar_label(bars, [str(count) for count in wins], label_type="center", color="white")
    axes.set(xlabel="Founder, named after its facing", ylabel=f"Share of {total:,} takeovers", ylim=(0, 0.34))


def fidelity(axes: Axes, scratch: Path) -> None:
    rows = sweep("fidelity", scratch)
    smooth = [step / 2000 for step in range(101)]
    for file, words, colour in [("short.gene", 25, BLUE), ("long.gene", 100, ORANGE)]:
        groups = by_rate([row for row in rows if row["animals.0.file"] == file])
        shares = [column_sum(group, "true_births") / column_sum(group, "births") for group in groups.values()]
        axes.plot(list(groups), shares, "o", color=colour, label=f"{words} words")
        theory = [(1 - rate) ** words for rate in smooth]
        axes.plot(smooth, theory, color=colour, linewidth=1, label=f"theory: $(1 - \\mu)^{{{words}}}$")
    axes.set(xlabel="Mutation rate μ", ylabel="True copies among the children")


def meltdown(axes: Axes, scratch: Path) -> None:
    groups = by_rate(sweep("meltdown", scratch))
    for name, style, colour, label in [
        ("species.mayfly", "o-", BLUE, "the founder's genome"),
        ("population", "s-", ORANGE, "the population"),
    ]:
        survived = [mean(row[name] != "0" for row in group) for group in groups.values()]
        axes.plot(list(groups), survived, style, color=colour, label=label)
    axes.axvline(1 - 3 ** (-1 / 30), color=GREY, linestyle="--", label="theory: the genome's limit")
    axes.set(xlabel="Mutation rate μ", ylabel="Runs in which it survived", xscale="log")
    axes.xaxis.set_major_formatter("{x:g}")


def adaptation(axes: Axes, scratch: Path) -> None:
    ticks = [5_000, 10_000, 20_000, 35_000, 50_000]
    for seed in range(1, 6):
        shares = [0.5] + [share_against_ancestor(seed, tick, scratch) for tick in ticks]
        label = "the commonest species of five worlds" if seed == 1 else None
        axes.plot([0, *ticks], shares, "o-", color=BLUE, alpha=0.6, label=label)
    axes.axhline(0.5, color=GREY, linestyle="--", label="theory without selection")
    axes.set(xlabel="Ticks of evolution", ylabel="Share against the ancestor")
    axes.set(ylim=(0, 1.05))
    axes.xaxis.set_major_formatter("{x:,.0f}")


def share_against_ancestor(seed: int, ticks: int, scratch: Path) -> float:
    folder, snapshot = HERE / "adaptation", scratch / f"{seed}-{ticks}.snapshot"
    run = refugium(
        "run", folder / "scenario.toml", "--seed", seed, "--ticks", ticks, "--save", snapshot, "--json"
    )
    leader = json.loads(run)["leaders"][0]
    if leader["nickname"] == "ancestor":
        return 0.5
    ranking = json.loads(refugium("tournament", snapshot, folder / "ancestor.gene", "--rounds", 10, "--json"))
    return next(float(it["share"]["mean"]) for it in ranking["standings"] if it["id"] == leader["id"])


def sweep(experiment: str, scratch: Path) -> list[Row]:
    refugium("sweep", HERE / experiment / "sweep.toml", "--out", scratch / experiment)
    with (scratch / experiment / "results.csv").open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


def refugium(*arguments: object) -> bytes:
    return subprocess.check_output(["refugium", *map(str, arguments), "--bank", "none"])


def by_rate(rows: list[Row]) -> dict[float, list[Row]]:
    rates = sorted({float(row[RATE]) for row in rows})
    return {rate: [row for row in rows if float(row[RATE]) == rate] for rate in rates}


def column_sum(rows: list[Row], name: str) -> int:
    return sum(int(row[name]) for row in rows)


def main() -> None:
    plots: dict[str, Callable[[Axes, Path], None]] = {
        plot.__name__: plot for plot in (drift, fidelity, meltdown, adaptation)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the PNG files go")
    parser.add_argument("--only", choices=plots, help="run just this experiment")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in [options.only] if options.only else plots:
        figure, axes = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
        with tempfile.TemporaryDirectory() as scratch:
            plots[name](axes, Path(scratch))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        figure.savefig(options.folder / f"{name}.png", dpi=120)


if __name__ == "__main__":
    main()
