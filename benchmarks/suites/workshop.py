"""How long the workshop's commands take, process start included, at the usual size and at ten times that."""

import statistics
from collections.abc import Iterator

from bench import ROOT, Bench, Figure, median

FOUNDERS = sorted(path.stem for path in (ROOT / "crates" / "animals" / "founders").glob("*/*.gene"))

BREEDER = """nop start
sleep 200
move
{body}
pushMemSize
alloc
ifDo start
jmpReadPtrB start
jmpWritePtrF 0
nop copying
copy
incReadPtr
incWritePtr
pushWritePtr
pushMemSize
lt
ifDo birth
jmpB copying
nop birth
divide
pop 1
turnR
jmpB start
"""
BREEDER_WORDS = 22

# Words that run, so that few knock-outs are lethal or free, which would spare their contests.
BODY = ["look", "pop 4", "sleep 9", "pushCpuTime", "popM 1", "incCounter 2"]


def measure(bench: Bench) -> Iterator[Figure]:
    def seconds(*arguments: str | int, repeats: int = 3) -> float:
        return median(lambda: bench.run(*arguments, "--bank", "none").seconds, repeats)

    checks = [seconds("check", founder) * 1000 for founder in FOUNDERS]
    yield Figure(
        f"`check`, the median of {len(checks)} founders", statistics.median(checks), "ms", "under 50"
    )
    yield Figure("`check`, the slowest founder", max(checks), "ms", "under 50")
    for words in (100, 1000):
        goal = "under 50" if words == 100 else ""
        yield Figure(
            f"`check` of {words:,} words", seconds("check", breeder(bench, words)) * 1000, "ms", goal
        )

    for words in (BREEDER_WORDS, 100, 1000):
        source = (bench.scratch / breeder(bench, words)).read_text().replace("incReadPtr\n", "")
        for outcome, text in (("a fix", source), ("no fix", source.replace("incWritePtr\n", ""))):
            (bench.scratch / "broken.gene").write_text(text)
            yield Figure(
                f"`check` of {words:,} words with {outcome}", seconds("check", "broken.gene") * 1000, "ms"
            )

    yield Figure("`explain` of `ram`", seconds("explain", "ram"), "s")
    yield Figure("`explain` of 100 words", seconds("explain", breeder(bench, 100)), "s", "under 2")
    if bench.full:
        yield Figure("`explain` of 1,000 words", seconds("explain", breeder(bench, 1000), repeats=1), "s")

    for rounds in (20, 200) if bench.full else (20,):
        tournament = ("tournament", "ram", "hunter", "wanderer", "--rounds", str(rounds), "--threads")
        one, two = (seconds(*tournament, threads, repeats=3 if rounds == 20 else 1) for threads in (1, 2))
        yield Figure(f"A tournament of {rounds} rounds on one thread", one, "s")
        yield Figure("The same on two threads, against one", one / two, "×", "at least 1.8")


def breeder(bench: Bench, words: int) -> str:
    """Writes an animal of this length that breeds true, and returns its file's name."""
    body = [BODY[index % len(BODY)] for index in range(words - BREEDER_WORDS)]
    name = f"breeder-{words}.gene"
    (bench.scratch / name).write_text(BREEDER.format(body="\n".join(body)))
    check = bench.run("check", name, "--json").json()
    if (check["words"], check["breeds_true"]) != (words, True):
        raise RuntimeError(f"{name} is not a sound animal of {words} words: {check['summary']}")
    return name
