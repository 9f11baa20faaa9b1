"""Python gives the command line's lineage, phylogeny and MODES metrics, and a real reader loads the tree."""

import json

import dendropy
import pandas as pd
import pytest
import refugium as rf

SETTINGS = {"width": 40, "height": 24, "rules.mutation_rate": 0.005}
TICKS = 80_000


@pytest.fixture
def sources(refugium, tmp_path):
    flags = [flag for key, value in SETTINGS.items() for flag in ("--set", f"{key}={value}")]
    refugium("run", "meadow", *flags, "--seed", 1, "--ticks", TICKS, "--bank", "none", "--out", "out")
    return [tmp_path / "out", rf.World("meadow", seed=1, set=SETTINGS).run(TICKS)]


def test_lineage_and_modes_equal_the_command_line(refugium, sources):
    lineage = json.loads(refugium("lineage", "out", "--last", 2, "--rounds", 4, "--json"))
    modes = json.loads(refugium("report", "out", "--json"))["seasons"][0]["modes"]
    assert len(modes["points"]) > 1 and lineage["steps"][-1]["fitness"]
    for source in sources:
        assert rf.lineage(source, last=2, rounds=4) == lineage
        assert rf.modes(source) == modes
    assert rf.Genome(lineage["steps"][-1]["genome"]).species == lineage["species"]
    persistence = pd.read_csv(sources[0] / "persistence.csv")
    assert persistence.descendants.tolist() == sources[1].persistence()["descendants"].tolist()


def test_dendropy_reads_the_newick_tree(refugium, sources):
    text = refugium("phylogeny", "out", "--newick")
    assert [rf.newick(source) for source in sources] == [text, text]
    table = pd.DataFrame(rf.phylogeny(sources[1])).set_index("id")
    assert table.population.sum() == sources[1].population

    tree = dendropy.Tree.get(data=text, schema="newick", suppress_leaf_node_taxa=True)
    nodes = [node for node in tree if node.label]
    assert len(nodes) == len(table)
    for node in nodes:
        species, episode = node.label.split(".")
        row = table.loc[int(episode)]
        assert (species, node.distance_from_root()) == (row.species, row.origin_time)
        parent_label = node.parent_node.label
        assert row.ancestor_list == (f"[{parent_label.split('.')[1]}]" if parent_label else "[none]")


def test_a_name_in_the_records_is_found(sources, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = pd.read_csv(sources[0] / "persistence.csv").species.iloc[-1]
    assert rf.find_species(name, bank="none").species == name
    assert rf.find_species(name, sources[1]).species == name
    with pytest.raises(rf.InputError, match="no run has named"):
        rf.find_species("Bababa-bababal", bank="none")
