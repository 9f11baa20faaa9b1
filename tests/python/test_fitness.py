import json
import os
import signal
import threading

import pytest
from refugium import Genome, InputError, World, fitness, founders, mutants, tournament

RAM, CRAB = founders()["ram"], founders()["crab"]
COW = founders("meadow")["cow"]


def test_fitness_and_tournament_equal_the_commands(refugium):
    expected = refugium("fitness", "crab", "ram", "--rounds", 3, "--share", 0.2, "--seed", 5, "--json")
    assert fitness(CRAB, RAM, rounds=3, share=0.2, seed=5) == json.loads(expected)
    expected = refugium("tournament", "crab", "ram", "--rounds", 2, "--ticks", 2000, "--invade", "--json")
    assert tournament([CRAB, RAM], rounds=2, ticks=2000, invade=True) == json.loads(expected)


def test_mutants_and_their_picture_equal_the_command(refugium, tmp_path):
    options = ["--samples", 3, "--rounds", 2, "--kinds", "deletion,duplication", "--picture", "expected.svg"]
    expected = json.loads(refugium("mutants", "cow", *options, "--json"))
    picture = tmp_path / "actual.svg"
    assert mutants(COW, samples=3, rounds=2, kinds=["deletion", "duplication"], picture=picture) == expected
    assert picture.read_bytes() == (tmp_path / "expected.svg").read_bytes()


def test_a_world_is_its_whole_population_in_its_own_habitat(refugium, tmp_path):
    world = World("meadow", seed=1, set={"rules.food_value": 70}).run(20_000)
    world.save(tmp_path / "world.snapshot")
    expected = json.loads(
        refugium(
            "fitness",
            "cow",
            "world.snapshot",
            "--populations",
            "--world",
            "world.snapshot",
            "--rounds",
            2,
            "--json",
        )
    )
    actual = fitness(COW, world, world, rounds=2)
    assert actual["conditions"] == expected["conditions"]
    assert actual["selection_coefficient"] == expected["selection_coefficient"]


def test_invalid_arguments_are_refused():
    with pytest.raises(TypeError, match="resident must be a Genome or a World, not str"):
        fitness(RAM, "crab")
    with pytest.raises(InputError, match="dies out or stalls"):
        mutants(Genome("move"))
    with pytest.raises(InputError, match="number of entrants"):
        tournament([])


def test_ctrl_c_interrupts_a_scan():
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        mutants(RAM, samples=10_000)
