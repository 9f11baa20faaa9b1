import copy
import json
import multiprocessing
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from refugium import Error, InputError, World, founders, presets

SMALL = {"width": 30, "height": 20}
SMALL_FLAGS = ["--set", "width=30", "--set", "height=20", "--bank", "none", "--seed", "7"]


def records(world):
    return [
        pd.DataFrame(it()).to_csv() for it in (world.stats, world.abundance, world.events, world.phylogeny)
    ]


@pytest.mark.parametrize(("preset", "ticks"), [("animals", 9500), ("meadow", 4500), ("cells", 105)])
def test_it_gives_what_the_command_line_gives(refugium, tmp_path, preset, ticks):
    flags = ["--ticks", ticks, "--out", "out", "--picture", "world.png", "--json"]
    summary = json.loads(refugium("run", preset, *SMALL_FLAGS, *flags))
    world = World(preset, seed=7, set=SMALL).run(33)
    world.stats()
    world.run(until=ticks)
    assert (world.checksum, world.tick, world.kind) == (summary["checksum"], ticks, preset)
    assert all(summary[key] == value for key, value in world.summary().items() if key != "seconds")
    assert world._repr_png_() == (tmp_path / "world.png").read_bytes()
    assert_same_records(world, tmp_path / "out")
    assert not (tmp_path / "bank.sqlite").exists()


def assert_same_records(world, directory):
    for name in ("stats", "abundance", "clades", "events", "phylogeny", "resolution", "families"):
        written = pd.read_csv(directory / f"{name}.csv", na_values="inf").rename(columns={"info": "species"})
        columns = written.columns.drop(["season", "genome", "num_orgs", "tot_orgs"], errors="ignore")
        actual = pd.DataFrame(getattr(world, name)())[columns].to_csv(float_format="%.12g")
        assert actual == written[columns].to_csv(float_format="%.12g"), name


STALLING_SCENARIO = """
world = "animals"
width = 12
height = 10
seed = 2
ticks = 33333
stall_after = 5000
rules = { mutation_rate = 0 }
animals = [{ file = "moss.gene" }]
events = [{ tick = 1234, kill = 0.5 }, { tick = 6000, add = { file = "moss.gene", count = 3 } }]
"""


@pytest.mark.parametrize(("flags", "expected_stop"), [([], "ticks"), (["--seasons", 1], "stalled")])
def test_events_and_a_stall_give_the_samples_and_ending_of_run(refugium, tmp_path, flags, expected_stop):
    shutil.copy(Path(__file__).parents[2] / "benchmarks/workloads/moss.gene", tmp_path)
    (tmp_path / "stall.toml").write_text(STALLING_SCENARIO)
    expected = json.loads(refugium("run", "stall.toml", *flags, "--out", "out", "--json"))
    assert (expected["stopped_because"], expected["diagnosis"]["fate"]) == (expected_stop, "stalled")

    world = World(tmp_path / "stall.toml")
    actual = world.run(until=expected["tick"] if flags else None).summary()
    ignored_keys = {"seconds", "stopped_because"} if flags else {"seconds"}
    assert all(expected[key] == actual[key] for key in actual.keys() - ignored_keys)
    assert_same_records(world, tmp_path / "out")
    assert {"kill", "add"} <= set(world.events()["event"])

    world.save(tmp_path / "world.snapshot")
    refugium("run", "world.snapshot", "--ticks", world.tick, "--bank", "python.sqlite")
    assert refugium("bank", "export", "-", "--bank", "python.sqlite") == refugium("bank", "export", "-")


def test_save_replaces_only_a_snapshot(tmp_path):
    world = World("cells", seed=1, set=SMALL)
    for _ in range(2):
        world.save(tmp_path / "world.snapshot")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a snapshot"):
        world.save(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_file_a_dict_and_a_snapshot_give_the_same_world(refugium, tmp_path):
    (tmp_path / "s.toml").write_text(
        "world = 'meadow'\nwidth = 3\nheight = 2\nseed = 5\nticks = 900\nrules.mortality = 1e-4\n"
        "start.food = [[1, 2, 3], [4, 5, 6]]\n[[animals]]\nspecies = 'grazer'\ncount = 2"
    )
    scenario = {"world": "meadow", "width": np.int64(3), "height": 2, "seed": 5, "ticks": 900}
    scenario |= {"rules": {"mortality": 1e-4}, "start": {"food": np.arange(1, 7).reshape(2, 3)}}
    scenario |= {"animals": [{"code": founders("meadow")["grazer"], "count": 2, "facing": None}]}
    World(scenario).run(100).save(tmp_path / "python.snapshot")
    refugium("run", "s.toml", "--bank", "none", "--ticks", 200, "--save", "cli.snapshot")
    expected = json.loads(refugium("run", "python.snapshot", "--bank", "none", "--json"))["checksum"]
    for source in (scenario, tmp_path / "s.toml", tmp_path / "cli.snapshot"):
        assert World(source).run(until=900).checksum == expected


def test_every_preset_starts():
    assert {"animals", "cells", "meadow"} < presets().keys()
    assert all(World(name).population > 0 for name in presets())


def test_grids_and_columns_agree_with_the_state():
    world = World("meadow", seed=1, set=SMALL).run(2e3)
    state, animals = world.state(), pd.DataFrame(world.animals())
    expected = pd.DataFrame(state["animals"])
    assert world.grid().shape == (20, 30) and world.grid().sum() == len(animals) == world.population > 0
    assert world.grid("food").tolist() == state["food"]
    assert animals[["id", "x", "y", "species"]].equals(expected[["id", "x", "y", "species"]])
    expected["facing"] = expected.facing.map(["north", "east", "south", "west"].index)
    expected = expected.assign(age=2000 - expected.born, episode=animals.episode)
    for layer in ("facing", "cputime", "generation", "age", "episode"):
        assert world.grid(layer)[expected.y, expected.x].tolist() == expected[layer].tolist()
        assert set(world.grid(layer)[~world.grid()]) == {-1}
    species = pd.DataFrame(world.species()).set_index("episode")
    assert species.population.is_monotonic_decreasing
    assert species.population.to_dict() == animals.episode.value_counts().to_dict()

    world = World("cells", seed=1, set=SMALL).run(20)
    cells = pd.DataFrame(world.cells())
    assert np.argwhere(world.grid()).tolist() == cells[["y", "x"]].to_numpy().tolist() != []
    assert world.grid("mature")[cells.y, cells.x].tolist() == (cells.countdown == 0).tolist()
    assert world.grid("food").tolist() == world.state()["food"]


def test_edits_replay_on_the_command_line(refugium, tmp_path):
    world = World("meadow", seed=1, set=SMALL).run(1500)
    in_corner = world.grid()[:5, :10].sum()
    assert world.kill(area=(0, 0, 10, 5)) == in_corner
    assert world.add(founders("meadow")["wolf"], count=3, area=(0, 0, 3, 1), cputime=5000) == 3
    assert world.add(species="cow", x=0, y=0) == 0
    world.set_food(np.full((2, 4), 7), area=[1, 1, 4, 2])
    world.set_rules(mortality=0.001)
    assert (world.grid("food")[1:3, 1:5] == 7).all() and world.rules["mortality"] == 0.001
    (tmp_path / "replay.toml").write_text(world.run(500).scenario)
    assert (
        json.loads(refugium("run", "replay.toml", "--bank", "none", "--json"))["checksum"] == world.checksum
    )


def test_a_dead_world_stops_and_can_be_restocked():
    world = World("cells", seed=1).run(5)
    world.kill()
    assert (world.run(100).tick, world.summary()["stopped_because"]) == (5, "died_out")
    assert world.add(count=500) == 500
    assert world.run(2).tick == 7


@pytest.mark.parametrize("preset", ["meadow", "cells"])
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_copy_goes_on_alike_with_its_records(preset, duplicate):
    world = World(preset, seed=3, set=SMALL, sample_every=400).run(1234)
    other = duplicate(world).run(1000)
    assert world.tick == 1234
    assert world.run(1000).checksum == other.checksum
    assert records(world) == records(other)
    assert world.stats()["tick"].tolist() == [0, 400, 800, 1200, 1600, 2000, 2234]


@pytest.mark.parametrize(("preset", "interval"), [("mortal", 1000), ("cells", 10)])
def test_no_sample_is_deleted(preset, interval):
    world = World(preset, seed=1, set=SMALL if preset == "mortal" else {}).run(250 * interval)
    assert world.stats()["tick"].tolist() == list(range(0, 251 * interval, interval))
    assert world.resolution()["every"].tolist() == [interval]


def checksum_of_a_large_board(seed):
    return World("cells", seed=seed, set={"width": 2048, "height": 2048}).run(3).checksum


def checksum_of_a_crowd(seed):
    crowd = {
        "world": "animals",
        "width": 256,
        "height": 256,
        "animals": [{"species": "ram", "count": 41_000}],
    }
    return World(crowd, seed=seed).run(200).checksum


@pytest.mark.parametrize("checksum_of", [checksum_of_a_large_board, checksum_of_a_crowd])
def test_a_forked_process_can_use_threads_after_its_parent_has(checksum_of):
    expected = checksum_of(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(checksum_of, [1]).get(timeout=120) == expected


def test_running_lets_go_of_the_gil():
    world = World("clones", seed=1, set=SMALL)
    runner = threading.Thread(target=world.run, args=["forever"], daemon=True)
    runner.start()
    while world.tick == 0:
        pass
    assert runner.is_alive()
    world.kill()
    runner.join(60)
    assert not runner.is_alive()


def test_ctrl_c_stops_a_run_and_leaves_the_world_intact():
    script = """
import signal, threading, time, refugium
signal.signal(signal.SIGINT, signal.default_int_handler)
world = refugium.World("mortal", seed=1)
def announce():
    while world.tick == 0:
        time.sleep(0.01)
    print("running", flush=True)
threading.Thread(target=announce).start()
try:
    world.run("forever")
except KeyboardInterrupt:
    print(world.run(10).checksum == refugium.World("mortal", seed=1).run(world.tick).checksum)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "running\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "True\n"
        finally:
            child.kill()


@pytest.mark.parametrize(
    ("source", "settings"),
    [("animal", {}), ("gone.toml", {}), ("cells", {"rules.maturty": 3}), ("animals", {"rules.mortality": 7})],
)
def test_errors_are_the_command_lines(binary, tmp_path, monkeypatch, source, settings):
    monkeypatch.chdir(tmp_path)
    flags = [f"--set={key}={value}" for key, value in settings.items()]
    printed = subprocess.run([binary, "run", source, *flags], capture_output=True, text=True, check=False)
    with pytest.raises(InputError) as raised:
        World(source, set=settings)
    assert f"error: {raised.value}\n" == printed.stderr
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_mistakes_are_explained(tmp_path):
    world, endless = World(seed=1).run(5), {"world": "cells"}
    endless["rules"] = endless
    for mistake, says in [
        (lambda: World({"world": "cells", "widht": 3}), "did you mean `width`"),
        (lambda: World(endless), "nest at most"),
        (lambda: World(sample_every=0), "at least 1 tick"),
        (lambda: World(seed=-1), "seed"),
        (lambda: world.run(-1), "whole number"),
        (lambda: world.run(until=4), "at tick 5 already"),
        (lambda: world.grid("ocupied"), "did you mean `occupied`"),
        (lambda: world.grid("food"), "no layer `food`"),
        (lambda: world.cells(), "no cells"),
        (lambda: world.kill(area=[-1, 0, 3, 3]), "x, y, width, height"),
        (lambda: world.kill(2), "fraction from 0 to 1"),
        (lambda: world.add(species="ram", cuont=2), "did you mean `count`"),
        (lambda: world.save(tmp_path / "no/folder"), "cannot write"),
        (lambda: World._unpickle(b"\x03abc"), "snapshot"),
    ]:
        with pytest.raises(ValueError, match=says) as raised:
            mistake()
        assert isinstance(raised.value, Error)
    assert world.checksum == World(seed=1).run(5).checksum
