"""Fixtures for the tests that use the binary, whose path is in $REFUGIUM."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def binary():
    if "REFUGIUM" not in os.environ:
        pytest.fail("set REFUGIUM to the path of the binary, such as target/debug/refugium")
    return Path(os.environ["REFUGIUM"]).resolve()


@pytest.fixture(autouse=True)
def own_genebank(tmp_path, monkeypatch):
    """Keeps every test away from the user's genebank and saved worlds."""
    monkeypatch.setenv("REFUGIUM_BANK", str(tmp_path / "bank.sqlite"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def refugium(binary, tmp_path):
    """Runs `refugium ARGUMENTS` in `tmp_path` and returns its output. The command must succeed."""

    def run(*arguments):
        command = [binary, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def served_bank(refugium, binary, tmp_path, monkeypatch):
    """The URL of `served.sqlite`, with Ada's token in the environment."""
    token = refugium("bank", "token", "new", "Ada", "--bank", "served.sqlite")
    monkeypatch.setenv("REFUGIUM_TOKEN", token.strip())
    serve = [binary, "bank", "serve", "--port", "0", "--bank", tmp_path / "served.sqlite"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()
