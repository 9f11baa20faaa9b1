"""A large genebank: its size, its answers as a file and over HTTP, and every `bank` command.

It holds a million species, or ten million with --full. REFUGIUM_LARGE_BANK names a file in which to keep
it from one benchmark to the next. That file gets made-up species, so it must not be a real genebank.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench import WORKLOADS, Argument, Bench, Figure, median

SMALL = 100_000


def measure(bench: Bench) -> Iterator[Figure]:
    helper = bench.example("large_bank")
    large = Path(os.environ.get("REFUGIUM_LARGE_BANK") or bench.scratch / "large.sqlite").resolve()
    grow(helper, large, 10_000_000 if bench.full else 1_000_000)
    species = bench.run("bank", "habitats", "--json", "--bank", large).json()[0]["species"]
    yield Figure("Species in the large bank", species, "species")
    yield Figure("Its file", large.stat().st_size / 1e6, "MB", "under 2,000 MB for ten million")
    yield from requests(helper, large)
    yield from quick_commands(bench, large)
    yield from member_commands(bench, large)

    small = bench.scratch / "small.sqlite"
    grow(helper, small, SMALL)
    yield cost_to_a_run(bench, small)
    yield from whole_bank_commands(bench, small)


def grow(helper: Path, bank: Path, species: int) -> None:
    subprocess.run([helper, "grow", bank, str(species)], check=True)


def requests(helper: Path, bank: Path) -> Iterator[Figure]:
    output = subprocess.run([helper, "time", bank], check=True, stdout=subprocess.PIPE, text=True).stdout
    for figure in map(json.loads, output.splitlines()):
        name, value = figure["name"], figure["value"]
        if name == "reports":
            yield Figure("HTTP: reports from 4 clients, through their queues", value, "a second", "20,000")
        else:
            title = name.capitalize() if name.endswith("file") else f"HTTP: {name}"
            yield Figure(f"{title}, 99th percentile", value, "ms", "under 100 ms")


def quick_commands(bench: Bench, bank: Path) -> Iterator[Figure]:
    """Those whose time should hardly depend on the size of the bank."""
    newest = bench.run("bank", "list", "--sort", "newest", "--limit", 1, "--json", "--bank", bank).json()[0]
    commands: dict[str, list[Argument]] = {
        "list": ["list"],
        "list SEARCH": ["list", newest["name"][:4]],
        "show": ["show", newest["id"]],
        "diff": ["diff", newest["id"]],
        "lineage": ["lineage", newest["id"]],
        "leaders": ["leaders"],
        "habitats": ["habitats"],
        "add": ["add", WORKLOADS / "weed.gene"],
        "label": ["label", newest["id"], "--tag", "timed"],
        "token new": ["token", "new", "Ada", "--replace"],
        "token list": ["token", "list"],
        "token revoke": ["token", "revoke", "Ada"],
    }
    for name, arguments in commands.items():
        yield Figure(f"`bank {name}`", milliseconds(bench, *arguments, "--bank", bank), "ms")


def member_commands(bench: Bench, bank: Path) -> Iterator[Figure]:
    token = bench.run("bank", "token", "new", "Ada", "--replace", "--bank", bank).output.strip()
    serve: list[str | Path] = [bench.binary, "bank", "serve", "--port", "0", "--bank", bank]
    with subprocess.Popen(
        serve, env=bench.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip()
            os.environ["REFUGIUM_TOKEN"] = token
            yield Figure("`bank join`", milliseconds(bench, "join", url), "ms")
            yield Figure("`bank list`, served", milliseconds(bench, "list", "--bank", url), "ms")
            yield Figure("`bank send`", milliseconds(bench, "send", "--bank", url), "ms")
            yield Figure("`bank leave`", milliseconds(bench, "leave", url), "ms")
        finally:
            os.environ.pop("REFUGIUM_TOKEN", None)
            server.terminate()


def milliseconds(bench: Bench, *arguments: Argument) -> float:
    return 1e3 * median(lambda: bench.run("bank", *arguments).seconds)


def cost_to_a_run(bench: Bench, bank: Path) -> Figure:
    """The same worlds with and without a bank. CPU time includes the thread that writes."""
    with_bank = without = 0.0
    for seed in range(1, 4):
        world = f"run --draw founders --seed {seed} --ticks 100000 --threads 1".split()
        without += bench.run(*world, "--bank", "none").cpu_seconds
        with_bank += bench.run(*world, "--bank", bank).cpu_seconds
    return Figure("Extra CPU time of a run with a genebank", 100 * (with_bank / without - 1), "%", "under 5%")


def whole_bank_commands(bench: Bench, bank: Path) -> Iterator[Figure]:
    """Those that read every species, on a bank small enough to copy several times."""
    bench.run("bank", "token", "new", "Ada", "--bank", bank)
    commands: dict[str, list[Argument]] = {
        "list --json": ["list", "--json", "--bank", bank],
        "export": ["export", "all.jsonl", "--bank", bank],
        "import": ["import", "all.jsonl", "--bank", "copy.sqlite"],
        "import, a second time": ["import", "all.jsonl", "--bank", "copy.sqlite"],
        "backup": ["backup", "backup.sqlite", "--bank", bank],
        "token undo": ["token", "undo", "Ada", "--bank", bank],
        "prune": ["prune", "--bank", bank],
    }
    for name, arguments in commands.items():
        command, comma, remark = name.partition(",")
        seconds = bench.run("bank", *arguments).seconds
        yield Figure(f"`bank {command}`{comma}{remark}", seconds, f"s for {SMALL:,} species")
