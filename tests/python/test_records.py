"""pandas opens every record with no options."""

import json

import pandas as pd
import pytest

SMALL = ["--seed", 1, "--set", "width=40", "--set", "height=24"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize("world", ["animals", "meadow", "cells"])
def test_pandas_loads_every_record(refugium, out, world):
    event = "events=[{tick=100, kill=0.1, area={x=0, y=0, width=20, height=20}}]"
    summary = json.loads(
        refugium("run", world, *SMALL, "--ticks", 5500, "--set", event, "--out", out, "--json")
    )
    tables = {path.stem: pd.read_csv(path) for path in out.glob("*.csv")}
    assert set(tables) == {
        "stats",
        "abundance",
        "clades",
        "events",
        "seasons",
        "phylogeny",
        "resolution",
        "tasks",
        "regions",
        "families",
        "persistence",
        "genomes",
    }
    assert all(isinstance(table.index, pd.RangeIndex) for table in tables.values())

    stats = tables["stats"]
    assert all(pd.api.types.is_numeric_dtype(column) for column in stats.dtypes)
    assert stats.births.sum() == summary["births"]
    assert stats.filter(like="deaths_").sum().sum() == sum(summary["deaths"].values())
    assert (stats.tick.iloc[-1], stats.population.iloc[-1]) == (summary["tick"], summary["population"])
    assert tables["events"].query("event == 'kill'").detail.tolist() == ["kill 10% in 20 x 20 at (0, 0)"]
    assert tables["seasons"].seed.tolist() == [1]
    assert set(tables["abundance"].episode) <= set(tables["phylogeny"].id)


def test_a_name_stays_text(refugium, out, tmp_path):
    (tmp_path / "world.toml").write_text(
        "world = 'animals'\n[[animals]]\nspecies = 'ram'\ncount = 12\nname = '''=1+1, \"Bob\"\n'''"
    )
    refugium("run", "world.toml", "--ticks", 1, "--out", out)
    assert pd.read_csv(out / "seasons.csv").family.tolist() == ['1+1, "Bob"']
    assert pd.read_csv(out / "phylogeny.csv").family.str.split().tolist() == [["1+1", "Bob"]]
