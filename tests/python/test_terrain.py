import pickle

import numpy as np
import pandas as pd
import pytest
from refugium import InputError, World

SIZE = {"width": 20, "height": 10}
REGIONS = [{"name": "west", "area": [0, 0, 10, 10]}, {"name": "east", "area": [10, 0, 10, 10]}]


def test_terrain_arrays_come_back_as_they_went_in():
    generator = np.random.default_rng(1)
    walls = generator.random((10, 20)) < 0.2
    fertility = generator.integers(0, 256, (10, 20))
    world = World({"world": "meadow", **SIZE, "terrain": {"walls": walls, "fertility": fertility}}, seed=1)
    world.run(500)
    assert world.grid("walls").dtype == bool
    assert np.array_equal(world.grid("walls"), walls)
    assert np.array_equal(world.grid("fertility"), fertility)
    assert not (world.grid("occupied") & walls).any()


def test_a_world_without_terrain_has_the_default_layers():
    world = World("meadow", seed=1, set=SIZE)
    assert not world.grid("walls").any()
    assert (world.grid("fertility") == 1).all()
    with pytest.raises(InputError, match="no layer `fertility`"):
        World("animals", set=SIZE).grid("fertility")


def test_terrain_that_is_set_in_a_running_world_acts_and_replays(tmp_path):
    world = World("meadow", seed=1, set=SIZE).run(1000)
    walls = np.zeros((10, 20), dtype=bool)
    walls[:5] = True
    expected_deaths = world.grid("occupied")[walls].sum()
    assert world.set_walls(walls) == expected_deaths > 0
    world.set_walls(False, area=(0, 0, 4, 5))
    world.set_fertility(0)
    world.set_fertility([[7, 9]], area=(3, 8, 2, 1))
    world.run(1000)
    assert world.grid("walls").sum() == 80
    assert world.grid("fertility")[8, 3:5].tolist() == [7, 9]
    assert world.grid("fertility").sum() == 16

    (tmp_path / "replay.toml").write_text(world.scenario)
    assert World(tmp_path / "replay.toml").run().checksum == world.checksum
    assert pickle.loads(pickle.dumps(world)).checksum == world.checksum


@pytest.mark.parametrize(
    ("method", "layout", "message"),
    [
        ("set_fertility", 256, "from 0 to 255"),
        ("set_fertility", np.full((10, 20), 0.5), "whole number"),
        ("set_walls", np.zeros((20, 10), dtype=bool), "must cover 10 rows of 20 squares"),
        ("set_walls", "maze", "neither a pattern"),
    ],
)
def test_a_bad_layout_changes_nothing(method, layout, message):
    world = World("meadow", seed=1, set=SIZE)
    checksum = world.checksum
    with pytest.raises(InputError, match=message):
        getattr(world, method)(layout)
    assert world.checksum == checksum


def test_regions_are_those_of_the_command_line(refugium, tmp_path):
    world = World("logic", seed=1, set={**SIZE, "regions": REGIONS}).run(2500)
    (tmp_path / "world.toml").write_text(world.scenario)
    refugium("run", "world.toml", "--bank", "none", "--out", "out")
    expected = pd.read_csv(tmp_path / "out" / "regions.csv").drop(columns="season")
    pd.testing.assert_frame_equal(pd.DataFrame(world.regions()), expected, check_dtype=False)
    assert expected["population"].iloc[-2] == world.grid("occupied")[:, :10].sum()


def test_task_layer_counts_the_performers():
    world = World("logic", seed=1).run(30_000)
    tasks = world.grid("tasks")
    expected = sum(task["performers"] for task in world.summary()["tasks"])
    assert tasks[tasks >= 0].sum() == world.animals()["tasks"].sum() == expected > 0
