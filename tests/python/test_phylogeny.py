"""The ALife community's readers load our phylogeny as it is."""

import alifedata_phyloinformatics_convert as convert
import pandas as pd
import pytest
from phylotrackpy import systematics

RUNS = {
    "whole": ["mortal", "--ticks", 60_000],
    "seasons": ["meadow", "--ticks", 20_000, "--seasons", 3],
    "budget": ["mortal", "--ticks", 200_000, "--every", 100, "--budget", 0.5],
}


@pytest.mark.parametrize("run", RUNS)
def test_both_readers_find_the_same_trees(refugium, tmp_path, run):
    refugium("run", *RUNS[run], "--seed", 1, "--set", "width=40", "--set", "height=24", "--out", "out")
    path = tmp_path / "out" / "phylogeny.csv"
    table = pd.read_csv(path)
    roots = (table.ancestor_list == "[none]").sum()
    living = table[table.population > 0]
    assert len(table) > roots > 0 and len(table) > len(living) > 0
    assert table.id[table.destruction_time == float("inf")].tolist() == living.id.tolist()

    trees = convert.alife_dataframe_to_dendropy_trees(table, setup_edge_lengths=True)
    nodes = [node for tree in trees for node in tree]
    assert (len(nodes), len(trees)) == (len(table), roots)

    # This replaces builtins such as `sum` in its caller's module with numpy's, so it has a file to itself.
    phylogeny = systematics.Systematics(lambda taxon: taxon, True, True, False, False)
    phylogeny.load_from_file(str(path), assume_leaves_extant=False)
    assert (phylogeny.get_num_taxa(), phylogeny.get_num_roots()) == (len(table), roots)
    active = {it.get_id(): (it.get_num_orgs(), it.get_total_orgs()) for it in phylogeny.get_active_taxa()}
    assert active == {row.id: (row.population, row.animals) for row in living.itertuples()}
