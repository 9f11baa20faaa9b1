"""Run the cell world's two sweeps and draw its phase diagram.

Needs matplotlib, and `refugium` on the PATH.
"""

import argparse
import csv
import math
from pathlib import Path
from statistics import mean

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from plot import HERE, ORANGE, refugium

SQUARE_COUNT = 128 * 128
T, E, S = "rules.grow_every", "rules.eat_every", "rules.maturity"


def predict_survival(eat_every: int, maturity: int) -> bool:
    """Whether cells last on a bare board, if they are well mixed. The model has no fitted parameter."""
    # The density of the cells of each age. None lives for more than 4e + 1 ticks.
    densities = [0.3] + [0.0] * (4 * eat_every)
    for _ in range(3000):
        # All four directions tie, so a cell chooses each with a chance of 2 in 9.
        claim_chance = 2 / 9 * sum(densities)
        win_chance = sum(compute_binomial(3, rivals, claim_chance) / (rivals + 1) for rivals in range(4))
        eaten_chance = (1 - 8 / 9 * win_chance) * (1 - (1 - claim_chance) ** 4)
        densities = [density * (1 - eaten_chance) for density in densities]
        free_fraction = 1 - sum(densities)
        pairs_per_square = 2 * sum(densities[maturity:]) ** 2
        picks_per_pair = sum(compute_binomial(4, sites, free_fraction) * min(sites, 2) for sites in range(5))
        births = free_fraction * (1 - math.exp(-pairs_per_square * picks_per_pair / free_fraction))
        densities = [births, *densities[:-1]]
    return sum(densities) > 1e-3


def compute_binomial(trial_count: int, success_count: int, chance: float) -> float:
    failure_count = trial_count - success_count
    return math.comb(trial_count, success_count) * chance**success_count * (1 - chance) ** failure_count


def run_sweep(name: str, directory: Path) -> list[dict[str, str]]:
    refugium("sweep", HERE / "phases" / f"{name}.toml", "--out", directory / name)
    with (directory / name / "results.csv").open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


def draw_density(axes: Axes, rows: list[dict[str, str]], y_key: str) -> None:
    """Maturity runs along x. Where every run died out, the cell is blank."""
    populations: dict[tuple[int, int], list[int]] = {}
    for row in rows:
        populations.setdefault((int(row[S]), int(row[y_key])), []).append(int(row["population"]))
    xs, ys = (sorted(set(values)) for values in zip(*populations, strict=True))
    densities = [[mean(populations[x, y]) / SQUARE_COUNT or math.nan for x in xs] for y in ys]
    axes.pcolormesh(xs, range(1, len(ys) + 1), densities, vmin=0, vmax=1)
    axes.set_yticks(range(1, len(ys) + 1), [str(y) for y in ys])
    axes.set(xlabel="Maturity s", xticks=xs[3::4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the runs and phases.png go")
    directory = parser.parse_args().directory
    figure, panels = plt.subplot_mosaic("124;bbb", figsize=(8, 6.2), layout="constrained")

    rows = run_sweep("sweep", directory)
    for eat_every in "124":
        draw_density(panels[eat_every], [row for row in rows if row[E] == eat_every], T)
        panels[eat_every].set_title(f"e = {eat_every}")
    panels["1"].set_ylabel("Ticks between growths t")

    bare = panels["b"]
    draw_density(bare, run_sweep("bare", directory), E)
    intervals = range(1, 9)
    limits = [max(s for s in range(1, 4 * e + 1) if predict_survival(e, s)) for e in intervals]
    bare.plot([2 * e for e in intervals], intervals, "--", color="white", label="s = 2e")
    bare.plot(limits, intervals, "o", color=ORANGE, label="the model's last s")
    bare.set(title="Without any food", ylabel="Ticks between bites e")
    bare.legend(loc="lower right", facecolor="#bbbbbb")
    label = "Squares with a cell at the end"
    figure.colorbar(bare.collections[0], ax=list(panels.values()), label=label, format=PercentFormatter(1))
    figure.savefig(directory / "phases.png", dpi=110)
    print("The model's last s for each e:", limits)


if __name__ == "__main__":
    main()
