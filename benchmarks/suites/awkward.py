"""Genomes written to defeat the event-driven scheduler, each against the reference scheduler."""

from collections.abc import Iterator

from bench import Bench, Figure

from .animals import compare_schedulers

THREADS = ["jmpReadPtrF 1", *["runThread"] * 15]
GENOMES = {
    "16 threads that compute": [*THREADS, "nop 1", "push 3", "mult 5", "popM 1", "jmpB 1"],
    "16 threads that look": [*THREADS, "nop 1", "look", "turnR", "jmpB 1"],
    "4,096 words without a loop": ["nop 1", *["push 1", "add 2"] * 2047, "jmpB 1"],
    "Missing labels in 4,096 words": ["nop 1", *["jmpF 9"] * 4094, "jmpB 1"],
    "Code that rewrites itself": [
        *["jmpWritePtrF 2", "incWritePtr", "nop 1", "incCounter 0", "pushCounter 0", "write"],
        *["nop 2", "nop 3", "jmpB 1"],
    ],
    "Reading its cputime in every other tick": ["nop 1", *["pushCpuTime", "pop 1"] * 20, "jmpB 1"],
    "Moving in every tick": ["nop 1", *["move"] * 40, "jmpB 1"],
}


def measure(bench: Bench) -> Iterator[Figure]:
    scenario = bench.scratch / "awkward.toml"
    for name, lines in GENOMES.items():
        (bench.scratch / "awkward.gene").write_text("\n".join(lines))
        # One to a row and all facing east, so that none dies in battle.
        animal = "[[animals]]\nfile = 'awkward.gene'\nx = 0\ny = {}\nfacing = 'east'\ncputime = 1000000000\n"
        rows = "".join(animal.format(row) for row in range(500))
        scenario.write_text(f"world = 'animals'\nheight = 500\nseed = 1\n[rules]\nmutation_rate = 0\n{rows}")
        yield Figure(name, compare_schedulers(bench, scenario, 6000)[0], "× the reference scheduler's speed")
