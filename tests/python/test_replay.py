"""Replays, archives and sweeps give the command line's results."""

import csv
import json

import pytest
from refugium import InputError, World, sweep


@pytest.mark.parametrize(("preset", "tick"), [("meadow", 2000), ("cells", 100)])
def test_reseed_and_events_match_the_command_line(refugium, tmp_path, preset, tick):
    world = World(preset, seed=1).run(tick)
    world.save(tmp_path / "start")
    command = ["run", "start", "--reseed", 5, "--ticks", 2 * tick, "--bank", "none", "--json"]
    expected = json.loads(refugium(*command))
    summary = world.reseed(5).run(tick).summary()
    assert [summary[key] for key in ("checksum", "run")] == [expected[key] for key in ("checksum", "run")]

    expected = json.loads(refugium(*command, "--set", f"events=[{{tick={tick + 9}, kill=0.5}}]"))
    replay = World(tmp_path / "start", reseed=5, set={"events": [{"tick": tick + 9, "kill": 0.5}]})
    assert replay.run(tick).checksum == expected["checksum"] != summary["checksum"]
    with pytest.raises(InputError, match="only a snapshot"):
        World(preset, reseed=5)


def test_archive_matches_the_command_line_and_keeps_another_runs(refugium, tmp_path):
    def read_archive(directory):
        return {path.name: World(path).checksum for path in (tmp_path / directory).iterdir()}

    refugium("run", "cells", "--seed", 1, "--ticks", 250, "--out", "out", "--archive-every", 100)
    world = World("cells", seed=1)
    for ticks in (100, 150):
        world.run(ticks, archive=tmp_path / "mine", archive_every=100)
    with pytest.raises(InputError, match="another run"):
        World("cells", seed=2).run(10, archive=tmp_path / "mine", archive_every=100)
    assert read_archive("mine") == read_archive("out/archive")
    assert (len(read_archive("mine")), world.tick) == (3, 250)


def test_sweep_matches_the_command_line(refugium, tmp_path):
    World("cells", seed=1).run(50).save(tmp_path / "start")
    vary = "vary.'rules.maturity' = { from = 3, to = 5 }"
    (tmp_path / "e.toml").write_text(f"scenario = 'start'\nreplicates = 2\nduration = 40\n{vary}")
    expected = json.loads(refugium("sweep", "e.toml", "--out", "command", "--json"))
    assert sweep(tmp_path / "e.toml", tmp_path / "python", threads=2) == expected
    table = (tmp_path / "python/results.csv").read_text()
    assert table == (tmp_path / "command/results.csv").read_text()

    row = next(csv.DictReader(table.splitlines()))
    replay = World(tmp_path / "start", reseed=int(row["seed"]), set={"rules.maturity": 3})
    assert replay.run(40).checksum == row["checksum"]
