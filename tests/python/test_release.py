"""Pickles written by a release must load whole, and continue to that release's checksum."""

import json
import pickle
from pathlib import Path

import pytest
from refugium import Bank

FIXTURES = Path(__file__).parents[1] / "release/0.1.0/python"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


def load_pickle(name):
    return pickle.loads((FIXTURES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("is_repickled", [False, True])
@pytest.mark.parametrize("name", ["animals", "meadow", "cells"])
def test_world_keeps_its_records_and_continues(name, is_repickled):
    world, expected = load_pickle(name), EXPECTED[name]
    if is_repickled:
        world = pickle.loads(pickle.dumps(world))
    for table, columns in expected["columns"].items():
        assert set(columns) <= set(getattr(world, table)()), table
    for column, values in expected["stats"].items():
        assert list(world.stats()[column]) == values
    if name != "cells":
        assert list(world.events()["event"]) == expected["events"]
        assert list(world.phylogeny()["id"]) == expected["episodes"]
    assert world.run(until=expected["end_tick"]).checksum == expected["checksum"]
    assert sum(world.stats()["births"]) == world.summary()["births"]


def test_world_keeps_its_unsent_reports(refugium, tmp_path):
    def count_episodes(export):
        entries = [json.loads(line) for line in export.splitlines()]
        return {str(entry["genome"]): len(entry["episodes"]) for entry in entries if "genome" in entry}

    Bank(tmp_path / "python.db").record(load_pickle("animals"))
    actual = count_episodes(refugium("bank", "export", "--bank", "python.db"))
    assert actual == count_episodes((FIXTURES / "export.jsonl").read_text())


def test_genome_keeps_its_names():
    genome = load_pickle("genome")
    assert {key: getattr(genome, key) for key in EXPECTED["genome"]} == EXPECTED["genome"]
