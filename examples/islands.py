"""Islands in a ring, which evolve apart on a Dask cluster and now and then exchange migrants.

    pip install ./crates/python "dask[distributed]"
    python examples/islands.py --islands 4 --voyages 10

The result follows from the seed alone, however many workers there are.
"""

import argparse
from collections import Counter

from distributed import Client
from refugium import Genome, World

# x, y, width, height. Whoever stands here sails, which leaves room for those who arrive.
HARBOUR = (0, 0, 6, 6)

# A migrant takes along its genome and its savings.
Boat = list[tuple[Genome, int]]


def found(seed: int) -> World:
    return World("meadow", seed=seed, set={"width": 48, "height": 32})


def evolve(island: World, ticks: int) -> World:
    # Dask may run a task twice, so a task must not change its arguments.
    return island.copy().run(ticks)


def embark(island: World) -> Boat:
    species, animals = island.species(), island.animals()
    genomes = dict(zip(species["episode"], species["genome"], strict=True))
    aboard = (animals["x"] < HARBOUR[2]) & (animals["y"] < HARBOUR[3])
    migrants = zip(animals["episode"][aboard], animals["cputime"][aboard], strict=True)
    return [(genomes[episode], int(cputime)) for episode, cputime in migrants]


def exchange(island: World, arrivals: Boat) -> World:
    island = island.copy()
    island.kill(area=HARBOUR)
    for genome, cputime in arrivals:
        island.add(genome, area=HARBOUR, cputime=cputime)
    return island


def archipelago(client: Client, count: int, voyages: int, ticks: int, seed: int) -> list[World]:
    """The worlds stay on the workers until the end, and each waits only for its neighbour's boat."""
    islands = [client.submit(found, seed * count + number) for number in range(count)]
    islands = [client.submit(evolve, island, ticks) for island in islands]
    for _ in range(voyages):
        boats = [client.submit(embark, island) for island in islands]
        islands = [client.submit(exchange, islands[n], boats[n - 1]) for n in range(count)]
        islands = [client.submit(evolve, island, ticks) for island in islands]
    return [island.result() for island in islands]


def describe(island: World) -> str:
    species = island.species()
    families: Counter[str] = Counter()
    for family, population in zip(species["family"], species["population"], strict=True):
        families[family] += population
    largest = ", ".join(f"{family} {population}" for family, population in families.most_common(3))
    arrivals = island.events()["event"].count("add")
    return f"{island.checksum}  {island.population} animals, {arrivals} arrivals; families: {largest}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Evolve islands that exchange migrants.")
    parser.add_argument("--islands", type=int, default=4)
    parser.add_argument("--voyages", type=int, default=10)
    parser.add_argument("--ticks", type=int, default=5000, help="between voyages")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scheduler", help="the address of a Dask cluster; default: one on this machine")
    parser.add_argument("--workers", type=int, help="of the cluster on this machine")
    options = parser.parse_args()
    local = {"n_workers": options.workers, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(options.scheduler, **({} if options.scheduler else local)) as client:
        for island in archipelago(client, options.islands, options.voyages, options.ticks, options.seed):
            print(describe(island))


if __name__ == "__main__":
    main()
