import json
import pickle

import pandas as pd
import pytest
from refugium import Bank, Error, Genome, InputError, World


def test_a_bank_hears_and_draws_as_on_the_command_line(refugium, tmp_path):
    def listed(*flags):
        return sorted(json.loads(refugium("bank", "list", "--json", *flags)), key=lambda it: it["name"])

    bank = Bank(tmp_path / "python.sqlite")
    for seed in (1, 2):
        printed = json.loads(refugium("run", "--seed", seed, "--ticks", 15000, "--json"))
        world = pickle.loads(pickle.dumps(World(seed=seed, bank=tmp_path / "python.sqlite").run(7000))).run(
            8000
        )
        assert world.checksum == printed["checksum"]
        assert bank.record(world) == printed["bank"]
        assert not any(bank.record(world).values())
    assert listed("--bank", "python.sqlite") == listed()

    species = pd.DataFrame(Bank().species(sort="name"))
    assert bank.habitats() == {"animals": len(species)}
    expected = [[it["name"], it["successes"], it["extinctions"]] for it in listed()]
    assert species[["name", "successes", "extinctions"]].to_numpy().tolist() == expected
    evolved = species.dropna(subset="parent").iloc[0]
    assert bank.find(evolved["name"]) == evolved.genome
    assert bank.lineage(evolved["name"])["nickname"][-1] == evolved.family
    assert len(bank.species(limit=3)["name"]) == 3


def test_a_genome_joins_a_habitat(refugium):
    bank = Bank()
    bank.add(Genome("sleep 9", "monk"), "mortal", author="Ada", tags=["chaste"])
    assert bank.species("animals mortality=0.0001", search="chaste")["author"] == ["Ada"]
    assert bank.species(search="chaste")["name"] == []
    assert "Ada" in refugium("bank", "show", "monk")
    with pytest.raises(InputError, match="cannot be sent"):
        pickle.dumps(bank)
    with pytest.raises(InputError, match="nobody"):
        bank.find("nobody")


def test_a_served_bank_travels_and_hears_what_a_file_hears(served_bank, tmp_path):
    served, file = pickle.loads(pickle.dumps(Bank(served_bank))), Bank(tmp_path / "file.sqlite")
    world = World(seed=1, bank=served).run(15000)
    assert world.checksum == World(seed=1, bank=tmp_path / "file.sqlite").run(15000).checksum
    assert served.record(world) == file.record(world)
    assert not any(served.record(world).values())
    there, here = (pd.DataFrame(bank.species(sort="name")) for bank in (served, file))
    assert there.equals(here) and here.parent.notna().any()


def test_a_wrong_bank_or_token_is_an_exception(served_bank, tmp_path, monkeypatch):
    (tmp_path / "essay.txt").write_text("Not a genebank.")
    with pytest.raises(InputError, match="genebank"):
        Bank(tmp_path / "essay.txt")
    assert (tmp_path / "essay.txt").read_text() == "Not a genebank."

    monkeypatch.setenv("REFUGIUM_TOKEN", "rfg_" + "0" * 64)
    with pytest.raises(Error, match="token"):
        Bank(served_bank).add(Genome("sleep 9"))
