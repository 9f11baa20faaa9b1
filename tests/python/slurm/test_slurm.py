"""Sweeps through a real Slurm, which .ci/slurm starts: two cores, and arrays of at most four tasks."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

SHORT_RUNS = """
replicates = 5
set = { width = 24, height = 24 }
[vary]
"scenario, ticks" = [["cells", 100], ["animals", 8000], ["meadow", 1000]]
"""
LONG_RUN = 'scenario = "mortal"\nticks = 1000000'


@pytest.fixture(autouse=True)
def test_cluster():
    if "SLURM_CONF" not in os.environ or "ClusterName             = test\n" not in slurm(
        "scontrol show config"
    ):
        pytest.fail("run these tests with .ci/slurm")
    yield
    slurm("scancel --me")
    wait_until_idle()


@pytest.fixture
def sweep(refugium, tmp_path):
    def run(experiment, out, *flags):
        (tmp_path / "experiment.toml").write_text(experiment)
        return json.loads(refugium("sweep", "experiment.toml", "--json", "--out", out, *flags))

    return run


def slurm(command):
    return subprocess.run(command.split(), capture_output=True, text=True, check=True).stdout


def wait_until(done):
    deadline = time.monotonic() + 90
    while not (result := done()):
        assert time.monotonic() < deadline, slurm("squeue")
        time.sleep(0.02)
    return result


def wait_until_idle():
    wait_until(lambda: not slurm("squeue --noheader"))


def tables(folder):
    return [(folder / name).read_bytes() for name in ("results.csv", "series.csv")]


def files(folder):
    return sorted(folder.glob("[!.]*"))


def hold_still(job, out):
    """Stops the job's one task once it is at work, so that it cannot finish before Slurm acts."""
    wait_until(lambda: files(out / "work/journals"))
    task = int(slurm(f"scontrol listpids {job}").splitlines()[1].split()[0])
    wait_until(lambda: cpu_seconds(task) > 0.1)
    os.kill(task, signal.SIGSTOP)


def cpu_seconds(process):
    user_time = Path(f"/proc/{process}/stat").read_text().split()[13]
    return int(user_time) / os.sysconf("SC_CLK_TCK")


def test_an_array_within_the_limit_gives_the_same_tables_and_opens_no_bank(sweep, tmp_path):
    out, bank = tmp_path / "a 'quoted' $folder %j", tmp_path / "named.sqlite"
    flags = ["--bank", bank, "--slurm", "--tasks", "50"]
    submitted = sweep(SHORT_RUNS, out, *flags, "--", "--hold", "--comment=mine")
    assert (submitted["runs"], submitted["tasks"]) == (15, 4)
    jobs = f"{submitted['job']},{submitted['tables_job']}"
    assert slurm(f"squeue --array --noheader --format=%k --jobs={jobs}").split() == ["mine"] * 5
    with pytest.raises(AssertionError, match="is still queued or running"):
        sweep(SHORT_RUNS, out, *flags)
    slurm(f"scontrol release {jobs}")
    wait_until_idle()

    sweep(SHORT_RUNS, "here")
    assert tables(out) == tables(tmp_path / "here")
    assert len(files(out / "work/journals")) == len(list(out.glob("slurm/1/task-*.log"))) == 4
    assert not list(tmp_path.glob("*.sqlite*"))

    assert sweep(SHORT_RUNS, out, *flags)["bank"]["extinctions"] > 0
    assert bank.exists()
    assert [folder.name for folder in files(out / "slurm")] == ["1"]


def test_submitting_again_runs_only_what_is_missing(sweep, tmp_path):
    submitted = sweep(SHORT_RUNS, "out", "--slurm", "--tasks", "3", "--", "--hold")
    slurm(f"scancel {submitted['job']}_1")
    slurm(f"scontrol release {submitted['job']}_0,{submitted['job']}_2,{submitted['tables_job']}")
    wait_until_idle()
    assert (tmp_path / "out/results.csv").read_text().count("pending") == 5

    assert sweep(SHORT_RUNS, "out", "--slurm", "--wait", "--threads", "2")["finished"] == 15
    assert [log.read_text() for log in tmp_path.glob("out/slurm/2/task-*.log")] == ["5 of 5 runs finished.\n"]
    sweep(SHORT_RUNS, "here")
    assert tables(tmp_path / "out") == tables(tmp_path / "here")


def test_tasks_replay_a_snapshot_that_has_been_deleted(sweep, refugium, tmp_path):
    refugium("run", "cells", "--seed", 1, "--ticks", 50, "--save", "start")
    experiment = "scenario = 'start'\nreplicates = 4\nduration = 50\nkeep = ['snapshot']"
    sweep(experiment, "here")
    submitted = sweep(experiment, "out", "--slurm", "--tasks", "2", "--", "--hold")
    (tmp_path / "start").unlink()
    slurm(f"scontrol release {submitted['job']},{submitted['tables_job']}")
    wait_until_idle()
    assert tables(tmp_path / "out") == tables(tmp_path / "here")
    assert len(files(tmp_path / "out/kept")) == 4


def test_a_preempted_task_saves_and_goes_on(sweep, tmp_path):
    out = tmp_path / "out"
    job = sweep(LONG_RUN, out, "--slurm", "--tasks", "1")["job"]
    hold_still(job, out)
    slurm("sbatch --partition=urgent --cpus-per-task=2 --output=/dev/null --wrap=true")
    log = out / "slurm/1/task-0.log"
    wait_until(lambda: "The runs in progress are saved" in log.read_text())
    assert len(files(out / "work/checkpoints")) == 1

    sweep(LONG_RUN, "here")
    wait_until_idle()
    assert log.read_text().endswith("1 of 1 run finished.\n")
    assert tables(out) == tables(tmp_path / "here")
    assert not files(out / "work/checkpoints")


def test_the_last_job_reports_to_a_served_bank(sweep, refugium, served_bank):
    sweep(SHORT_RUNS, "out", "--slurm", "--bank", served_bank)
    wait_until_idle()
    sweep(SHORT_RUNS, "out", "--bank", "merged.sqlite")
    served, merged = (
        {
            it["name"]: it["extinctions"]
            for it in json.loads(refugium("bank", "list", "--json", "--bank", bank))
        }
        for bank in ("served.sqlite", "merged.sqlite")
    )
    assert served == merged and any(served.values())


def test_sbatchs_refusal_is_passed_on(sweep, tmp_path):
    with pytest.raises(AssertionError, match=r"(?i)invalid partition"):
        sweep(SHORT_RUNS, "out", "--slurm", "--", "--partition=nowhere")
    assert not files(tmp_path / "out/slurm")


def test_quiet_option_and_squeue_filters_cause_no_second_submission(sweep, monkeypatch):
    sweep(SHORT_RUNS, "out", "--slurm", "--tasks", "2", "--", "--hold", "--quiet")
    with monkeypatch.context() as patch:
        patch.setenv("SQUEUE_STATES", "running")
        with pytest.raises(AssertionError, match="is still queued or running") as refusal:
            sweep(SHORT_RUNS, "out", "--slurm")
    slurm(str(refusal.value).split("`")[1])
    wait_until_idle()


def test_waiting_outlasts_a_failure_of_squeue(sweep, tmp_path, monkeypatch):
    wrapper = tmp_path / "bin/squeue"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\nmkdir "$0.failed" && exit 1\nexec {shutil.which("squeue")} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)
    sweep(SHORT_RUNS, "out", "--slurm", "--tasks", "1", "--wait")
    assert wrapper.with_suffix(".failed").exists()
    assert len((tmp_path / "out/results.csv").read_text().splitlines()) == 16
