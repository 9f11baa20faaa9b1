"""Another program holds the genebank's lock for longer than a run will wait."""

import json
import sqlite3
import subprocess


def test_the_run_says_so_and_repeating_it_sends_the_reports(binary, refugium, tmp_path):
    run = ["run", "--seed", "1", "--draw", "founders", "--ticks", "20000"]
    refugium(*run, "--bank", "unbroken.sqlite")
    refugium("run", "--ticks", 0)
    before = refugium("bank", "export", "-")

    other = sqlite3.connect(tmp_path / "bank.sqlite", isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    command = [binary, *run, "--out", "out"]
    locked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    other.close()
    assert locked.returncode == 1
    assert "locked" in locked.stderr and "repeat this command" in locked.stderr
    assert refugium("bank", "export", "-") == before

    assert json.loads(refugium(*run, "--out", "out", "--json"))["bank"]["new_species"] > 0
    assert refugium("bank", "export", "-") == refugium("bank", "export", "-", "--bank", "unbroken.sqlite")
