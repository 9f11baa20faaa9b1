import json
import pickle

import pandas as pd
import pytest
from refugium import Genome, InputError, World, founders

RAM = founders()["ram"]
BROKEN = "# It never divides.\n" + "\n".join(line for line in str(RAM).splitlines() if "divide" not in line)


def test_text_words_and_files_assemble_alike(tmp_path):
    (tmp_path / "mine.gene").write_text(str(RAM), encoding="utf-8-sig")
    same = [Genome(str(RAM)), Genome(RAM.words), Genome.read(tmp_path / "mine.gene"), RAM]
    assert len(set(same)) == 1 and Genome(BROKEN) != RAM != "ram"
    assert [genome.name for genome in same] == [RAM.species, RAM.species, "mine", "ram"]
    with pytest.raises(InputError, match=r"(?s)the code:2.*sleep"):
        Genome("nop\nslep 5")
    with pytest.raises(InputError, match="1 to 4096 words"):
        Genome([])
    with pytest.raises(InputError, match="-1 is not a word"):
        Genome([-1])


def test_check_and_diff_are_the_command_lines(refugium, tmp_path):
    (tmp_path / "broken.gene").write_text(BROKEN)
    broken = Genome.read(tmp_path / "broken.gene")
    assert broken.check() == json.loads(refugium("check", "broken.gene", "--json"))
    assert not broken.check()["breeds_true"]
    assert founders("meadow")["cow"].check() == json.loads(refugium("check", "cow", "--json"))
    assert RAM.check("animals", set={"rules.memory_price": 9})["habitat"] == "animals memory_price=9"

    printed = pd.DataFrame(json.loads(refugium("bank", "diff", "ram", "broken.gene", "--json"))["lines"])
    lines = pd.DataFrame(RAM.diff(broken))
    assert lines.values.tolist()[0] == ["same", 0, 0, printed.text[0]]
    assert lines[["change", "text"]].equals(printed[["change", "text"]])
    assert "removed" in set(lines.change)


def test_a_migrant_keeps_its_family():
    home = World({"world": "animals", "seed": 1, "animals": [{"species": "ram", "count": 20}]}).run(5000)
    mutant = next(genome for genome in home.species()["genome"] if genome != RAM)
    abroad = World(seed=2)
    abroad.kill()
    abroad.add(pickle.loads(pickle.dumps(mutant)))
    assert (abroad.species()["species"], abroad.species()["family"]) == ([mutant.species], ["ram"])
