import runpy
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "islands.py"


def test_islands_on_dask_are_those_of_one_process(tmp_path):
    flags = ["--islands=3", "--voyages=1", "--ticks=3000", "--seed=2", "--workers=2"]
    printed = subprocess.run(
        [sys.executable, EXAMPLE, *flags], cwd=tmp_path, stdout=subprocess.PIPE, check=True
    )

    example = runpy.run_path(EXAMPLE)
    islands = [example["found"](seed).run(3000) for seed in (6, 7, 8)]
    boats = [example["embark"](island) for island in islands]
    islands = [example["exchange"](islands[n], boats[n - 1]) for n in range(3)]
    assert any(boats)
    for n, island in enumerate(islands):
        assert sorted(it.species for it, _ in example["embark"](island)) == sorted(
            it.species for it, _ in boats[n - 1]
        )
    assert printed.stdout.decode().splitlines() == [example["describe"](it.run(3000)) for it in islands]
