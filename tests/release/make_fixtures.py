"""Writes a release's fixtures: all that it stores, and what it makes of each when it continues.

    python3 tests/release/make_fixtures.py BINARY tests/release/VERSION

Run it once for each release, with that release's binary, and with its wheel importable.
Fixtures of an earlier release are never regenerated.
"""

import contextlib
import json
import os
import pickle
import shlex
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

BINARY, OUTPUT = (Path(argument).resolve() for argument in sys.argv[1:3])
REPOSITORY = Path(__file__).resolve().parents[2]
TIMEOUT_SECONDS = 120

SMALL = "width = 24\nheight = 16\n"
MORTAL = f"world = 'animals'\n{SMALL}seed = 3\n[rules]\nmortality = 2e-4\nsuccess_at = 30\n"
INPUTS = {
    "mortal.toml": MORTAL,
    "animals.toml": MORTAL
    + """
[[events]]
tick = 1000
kill = 0.3
area = { x = 2, y = 2, width = 12, height = 9 }
[[events]]
tick = 1500
add = { species = "tandem", name = "visitor", author = "Ada", cputime = 5000 }
[[events]]
tick = 7000
kill = 0.5
""",
    # Every rule differs from its default, so that two of them cannot be swapped unnoticed.
    "meadow.toml": f"""world = 'meadow'\n{SMALL}seed = 4
[rules]
mutation_rate = 0.003
mortality = 1e-5
income = 2
attacker_share = 0.8
memory_price = 4
remains_value = 3
child_share = 0.45
max_memory = 300
max_threads = 5
look_range = 7
start_species = 12
start_cputime = 2500
save_at = 6
success_at = 20
grow_every = 100
eat_every = 30
max_food = 40
food_value = 70
max_missed_meals = 8
[[events]]
tick = 500
food = "patches"
[[events]]
tick = 2000
set = {{ grow_every = 120, mutation_rate = 0.002 }}
[[events]]
tick = 6000
set = {{ food_value = 60 }}
""",
    "cells.toml": """world = 'cells'\nwidth = 40\nheight = 30\nseed = 8589934599
[[events]]
tick = 100
set = { grow_every = 12 }
[[events]]
tick = 150
add = { count = 10 }
[[events]]
tick = 400
kill = 0.25
""",
    "threads.toml": f"""world = 'animals'\n{SMALL}seed = 5
animals = [
  {{ species = "tandem" }}, {{ species = "scribe" }}, {{ species = "sprinter" }}, {{ species = "tadpole" }},
  {{ file = "registers.gene" }},
]
""",
    "registers.gene": "jmpReadPtrF second\nrunThread\nnop first\nincCounter 3\npush 7\npopM 2\npush 9\n"
    "sleep 40\njmpB first\nnop second\nincCounter 1\nsleep 900\njmpB second\n",
    "placed.toml": f"""world = 'animals'\n{SMALL}seed = 6
animals = [{{ species = "ram", count = 8 }}, {{ code = "nop a\\nsleep 100\\njmpB a", count = 7 }}]
rules = {{ mutation_rate = 0 }}
events = [{{ tick = 20, add = {{ code = "nop a\\nsleep 100\\njmpB a", count = 5 }} }}]
""",
    "stall.toml": "world = 'animals'\nwidth = 12\nheight = 10\nseed = 2\nstall_after = 5000\n"
    "animals = [{ file = 'moss.gene' }]\nrules = { mutation_rate = 0 }\n",
    "dead.toml": f"world = 'animals'\n{SMALL}seed = 1\nanimals = [{{ code = 'sleep 5' }}]\n",
    "moss.gene": (REPOSITORY / "benchmarks/workloads/moss.gene").read_text(),
    "mine.gene": (REPOSITORY / "benchmarks/workloads/ram.gene").read_text(),
    "faulty.gene": "nop a\npush 1\nsleep 10\njmpB a\nmove\n",
    "experiment.toml": """scenario = "mortal.toml"
replicates = 2
ticks = 100000
sample_every = 20000
[set]
animals = [{ species = "ram" }, { file = "mine.gene", name = "mine" }, { species = "bull" }]
[vary]
"rules.mutation_rate" = [0.001, 0.004]
""",
    "quick.toml": """scenario = "meadow"
replicates = 2
ticks = 1000
[set]
width = 16
height = 16
animals = [{ species = "cow" }, { species = "goat" }]
[vary]
"rules.mortality" = [0, 0.001]
""",
}

# Run in this order in one directory. `tests/release/outputs.rs` requires the keys that they give here.
OUTPUT_COMMANDS = [
    "run animals.toml --ticks 20000 --out animals --bank bank.db --json",
    "run meadow.toml --ticks 3000 --out meadow --bank none --json",
    "run cells.toml --ticks 200 --out board --json",
    "run dead.toml --bank none --json",
    "run stall.toml --seasons 2 --ticks 30000 --out seasons --bank none --json",
    "run meadow.toml --ticks 100 --bank none --state -",
    "run cells.toml --ticks 10 --state -",
    "sweep quick.toml --dry-run --json",
    "sweep quick.toml --out sweep --json",
    "report animals --json",
    "report meadow --json",
    "report board --json",
    "report seasons --json",
    "report sweep --json",
    "check ram --bank none --json",
    "check faulty.gene --bank none --json",
    "trace ram --bank none --ticks 20 --json",
    "trace ram --bank none --at 5 --with bull --json",
    "explain mayfly --bank none --since ram --json",
    "tournament ram bull --bank none --rounds 2 --ticks 500 --json",
    "tournament ram bull crab --duels --bank none --rounds 2 --ticks 200 --json",
    "bank add mine.gene --author Ada --tag test --bank bank.db --json",
    "bank label mine --nickname ours --bank bank.db --json",
    "bank list --bank bank.db --json",
    "bank show ours --bank bank.db --json",
    "bank diff ram bull --bank bank.db --json",
    "bank lineage ram --bank bank.db --json",
    "bank leaders --habitat mortal.toml --bank bank.db --json",
    "bank habitats --bank bank.db --json",
    "bank export export.jsonl --bank bank.db --json",
    "bank import export.jsonl --bank other.db --json",
    "bank backup backup.db --bank bank.db --json",
    "bank prune --dry-run --bank bank.db --json",
    "bank token new Ada --bank bank.db --json",
    "bank token list --bank bank.db --json",
    "bank token revoke Ada --bank bank.db --json",
    "bank token undo Ada --bank bank.db --json",
    "bank leave --json",
]
OUTPUT_FILES = [
    *(f"{world}/stats.csv" for world in ["animals", "meadow", "board"]),
    *(f"animals/{name}.csv" for name in ["abundance", "events", "phylogeny", "seasons"]),
    "animals/summary.json",
    "sweep/results.csv",
    "sweep/series.csv",
    "export.jsonl",
]
OUTPUT_ROUTES = [
    "/health",
    "/api/v1/habitats",
    "/api/v1/species?habitat=animals",
    "/api/v1/find?habitat=animals&name=ours",
    "/api/v1/leaderboard?habitat=animals",
    "/api/v1/draw?habitat=animals&seed=1&count=3",
    "/api/v1/entries",
]


def start_command(line, **options):
    return subprocess.Popen([BINARY, *shlex.split(line)], stdout=subprocess.PIPE, text=True, **options)


def run_command(line, status=0, **options):
    command = [BINARY, *shlex.split(line)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, **options)
    assert result.returncode == status, f"{line}: {result.stderr}"
    return result.stdout


def stop_command(process, signal_number=signal.SIGINT):
    process.send_signal(signal_number)
    process.communicate(timeout=TIMEOUT_SECONDS)


@contextlib.contextmanager
def serve_bank(path, port=0):
    server = start_command(f"bank serve --port {port} --bank {path}")
    try:
        yield server.stdout.readline().strip()
    finally:
        stop_command(server)


def wait_until(predicate):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not predicate():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.001)


def list_files(pattern):
    return sorted(Path().glob(pattern))


def store(source, name):
    """Copies a file or a directory into the fixtures."""
    target = OUTPUT / name
    target.parent.mkdir(parents=True, exist_ok=True)
    (shutil.copytree if Path(source).is_dir() else shutil.copyfile)(source, target)


def store_text(name, text):
    (OUTPUT / name).parent.mkdir(parents=True, exist_ok=True)
    (OUTPUT / name).write_text(text)


def store_json(name, value):
    store_text(name, json.dumps(value, indent=1) + "\n")


def store_continuation(name, *lines):
    """Stores the commands that continue a fixture, and the summary that the first of them prints."""
    store_json(name, {"commands": lines, "summary": json.loads(run_command(f"{lines[0]} --json"))})


def store_export(bank, name):
    store_text(name, run_command(f"bank export --bank {bank}"))


def make_snapshots():
    for name, arguments, end_tick in [
        ("animals", "animals.toml --ticks 5000", 10000),
        ("meadow", "meadow.toml --ticks 4000", 8000),
        ("cells", "cells.toml --ticks 300", 600),
        ("threads", "threads.toml --ticks 3001", 6000),
        ("placed", "placed.toml --ticks 10", 3000),
        ("stalled", "stall.toml --ticks 22000", 24000),
        ("third-season", "mortal.toml --seasons 3 --ticks 2000", 4000),
    ]:
        run_command(f"run {arguments} --bank none --save {name}.snapshot")
        store(f"{name}.snapshot", f"snapshots/{name}.snapshot")
        store_continuation(f"snapshots/{name}.json", f"run {name}.snapshot --bank none --ticks {end_tick}")

    # A locked genebank leaves the reports in the snapshot.
    run_command("run mortal.toml --ticks 0 --bank locked.db")
    with contextlib.closing(sqlite3.connect("locked.db")) as connection:
        connection.execute("BEGIN IMMEDIATE")
        run_command("run threads.toml --ticks 8000 --bank locked.db --save unsent.snapshot", status=1)
    store("unsent.snapshot", "snapshots/unsent.snapshot")
    store_continuation("snapshots/unsent.json", "run unsent.snapshot --bank unsent.db --ticks 8000")
    store_export("unsent.db", "snapshots/unsent.jsonl")


def make_genebank():
    for seed in [1, 2]:
        run_command(f"run mortal.toml --seed {seed} --ticks 20000 --bank class.db")
    run_command("run meadow --set width=20 --set height=20 --seed 1 --ticks 5000 --bank class.db")
    run_command("run animals.toml --ticks 10000 --bank class.db")
    run_command("bank add mine.gene --author 'Émilie' --tag fast --tag 'week 1' --bank class.db")
    run_command("bank backup stored.db --bank class.db")
    store("stored.db", "genebank/class.db")
    store_export("class.db", "genebank/export.jsonl")
    store_text("genebank/list.json", run_command("bank list --habitat mortal.toml --bank class.db --json"))
    # Repeating a run that the genebank has scored must add nothing.
    scenario = min(list_files("class.db.runs/*.toml"), key=lambda path: path.stat().st_mtime)
    store(scenario, "genebank/scored.toml")
    store_continuation("genebank/draw.json", "run mortal.toml --seed 9 --ticks 3000 --bank class.db")


def read_last_row(path):
    """Returns the season and the tick of the last complete row."""
    rows = Path(path).read_text().split("\n")[1:-1] or ["1,0"]
    return [int(field) for field in rows[-1].split(",")[:2]]


def make_run_directory(name, arguments, is_ready, signal_number, get_limit, bank="none"):
    line = f"run {arguments} --out {name} --bank {bank}"
    forever = "--seasons forever" if "--ticks" in arguments else "--ticks forever"
    process = start_command(f"{line} {forever} --snapshot-every 0.01 --threads 1")
    wait_until(is_ready)
    stop_command(process, signal_number)
    store(name, f"runs/{name}/stored/{name}")
    if bank != "none":
        run_command(f"bank backup stored-{bank} --bank {bank}")
        store(f"stored-{bank}", f"runs/{name}/stored/{bank}")
    limit = get_limit(*read_last_row(f"{name}/stats.csv"))
    lines = [f"run {name} --bank {bank} {limit}"]
    # `run.json` holds a hash of the genebank's absolute path, so the full command fails after a move.
    if bank == "none":
        lines.append(f"{line} {limit}")
    store_continuation(f"runs/{name}/expected/continuation.json", *lines)
    for path in list_files(f"{name}/*.csv"):
        store(path, f"runs/{name}/expected/{path.name}")
    if bank != "none":
        store_export(bank, f"runs/{name}/expected/export.jsonl")


def make_run_directories():
    def has_snapshots(name):
        return lambda: len(list_files(f"{name}/snapshots/*.snapshot")) >= 2

    def has_season(name, season):
        return lambda: has_snapshots(name)() and read_last_row(f"{name}/stats.csv") >= [season, 1]

    def is_thinned():
        return any("stats" in path.name for path in list_files("thinned/snapshots/*"))

    def get_tick_limit(_season, tick):
        return f"--ticks {tick * 2 + 3000}"

    def get_season_limit(season, _tick):
        return f"--seasons {season + 2}"

    kill, interrupt = signal.SIGKILL, signal.SIGINT
    for name, arguments, signal_number in [
        ("killed", "animals.toml --every 2000", kill),
        ("interrupted", "meadow.toml", interrupt),
        ("board", "cells.toml --set width=90 --set height=70 --every 200", interrupt),
    ]:
        make_run_directory(name, arguments, has_snapshots(name), signal_number, get_tick_limit)
    thinned = "mortal.toml --every 100 --budget 0.5"
    make_run_directory("thinned", thinned, is_thinned, interrupt, get_tick_limit)
    seasons = "mortal.toml --ticks 30000 --every 5000"
    make_run_directory("seasons", seasons, has_season("seasons", 2), kill, get_season_limit)
    make_run_directory("banked", seasons, has_season("banked", 2), interrupt, get_season_limit, "banked.db")


def make_sweeps():
    process = start_command("sweep experiment.toml --out sweep --threads 1 --save-every 0.001")
    checkpoints = set()

    def is_in_third_run():
        checkpoints.update(path.name for path in list_files("sweep/work/checkpoints/[0-9a-f]*[0-9]"))
        return len(checkpoints) >= 3

    wait_until(is_in_third_run)
    stop_command(process)
    store("sweep", "sweep/stored/sweep")
    store_text("sweep/expected/plan.json", run_command("sweep experiment.toml --out sweep --dry-run --json"))
    run_command("sweep experiment.toml --out sweep --bank sweep.db")
    for name in ["results.csv", "series.csv"]:
        store(f"sweep/{name}", f"sweep/expected/{name}")
    store_export("sweep.db", "sweep/expected/export.jsonl")

    Path("bin").mkdir()
    for name, output in [("sbatch", "4711"), ("squeue", ""), ("scontrol", "\nMaxArraySize = 1001")]:
        Path("bin", name).write_text(f"#!/bin/sh\necho '{output}'\n")
        Path("bin", name).chmod(0o755)
    environment = os.environ | {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}"}
    run_command("sweep quick.toml --out cluster --slurm --tasks 2", env=environment)
    run_command("sweep-job cluster --submission 1", env=os.environ | {"SLURM_ARRAY_TASK_ID": "0"})
    for path in [*list_files("cluster/slurm/1/*.sh"), Path("cluster/slurm/1/jobs.json")]:
        text = path.read_text().replace(str(BINARY), "refugium")
        path.write_text(text.replace(str(Path.cwd()), "/home/ada"))
    store("cluster", "slurm/stored/cluster")
    run_command("sweep-job cluster --submission 1", env=os.environ | {"SLURM_ARRAY_TASK_ID": "1"})
    run_command("sweep-job cluster")
    for name in ["results.csv", "series.csv"]:
        store(f"cluster/{name}", f"slurm/expected/{name}")


def make_saved_world():
    lab = start_command("serve animals.toml --port 0 --bank none")
    lab.stdout.readline()
    time.sleep(8)
    stop_command(lab)
    store("data/refugium/lab", "lab/stored/data/refugium/lab")
    (description,) = list_files("data/refugium/lab/*.json")
    end_tick = json.loads(description.read_text())["tick"] + 5000
    snapshot = description.with_suffix(".snapshot")
    store_continuation("lab/continuation.json", f"run {snapshot} --bank none --ticks {end_tick}")


def make_queue():
    def join(url):
        run_command(f"bank join {url}", input=run_command("bank token new Ada --replace --bank served.db"))

    def start_run(url, seed):
        line = f"run mortal.toml --seed {seed} --ticks forever --threads 1 --bank {url} --out queue{seed}"
        process = start_command(line)
        wait_until(Path(f"queue{seed}/stats.csv").exists)
        process.send_signal(signal.SIGSTOP)
        return process

    def finish_run(process):
        process.send_signal(signal.SIGCONT)
        time.sleep(0.1)
        stop_command(process)

    with serve_bank("served.db") as url:
        join(url)
        process = start_run(url, 1)
        run_command("bank token revoke Ada --bank served.db")
        finish_run(process)
        join(url)
        process = start_run(url, 2)
    finish_run(process)
    assert list_files("data/refugium/remotes/*/*/queue/*/*.json"), "no report is queued"
    assert list_files("data/refugium/remotes/*/*/refused/*.json"), "no report was refused"
    (remote,) = list_files("data/refugium/remotes/*/")[:1]
    store(remote, "queue/remote")
    store_json("queue/address.json", {"url": url, "directory": remote.name})
    run_command("bank backup stored-served.db --bank served.db")
    store("stored-served.db", "queue/served.db")
    with serve_bank("served.db", url.rsplit(":", 1)[1]):
        store_text("queue/send.json", run_command(f"bank send --bank {url} --json"))
        run_command(f"bank send --refused --bank {url}")
    store_export("served.db", "queue/export.jsonl")
    sent = OUTPUT / "queue/send.json"
    sent.write_text(sent.read_text().replace(str(Path.cwd()), "/home/ada"))
    run_command("bank leave")


def make_pickles():
    import refugium

    (OUTPUT / "python").mkdir(parents=True)
    expected = {}
    for name, source, options, tick in [
        ("animals", "animals.toml", {"sample_every": 500}, 5000),
        ("meadow", "meadow.toml", {}, 4000),
        # Long enough for the default sampling interval to have doubled.
        ("cells", "cells.toml", {}, 1500),
    ]:
        world = refugium.World(source, **options).run(tick)
        world.kill(0.1)
        (OUTPUT / f"python/{name}.pickle").write_bytes(pickle.dumps(world))
        tables = ["stats", "cells"] if name == "cells" else ["stats", "abundance", "events", "phylogeny"]
        tables += [] if name == "cells" else ["animals", "species"]
        stored = {table: getattr(world, table)() for table in tables}
        expected[name] = {
            "columns": {table: list(columns) for table, columns in stored.items()},
            "stats": {key: [int(value) for value in stored["stats"][key]] for key in ["tick", "births"]},
            "events": [str(event) for event in stored.get("events", {}).get("event", [])],
            "episodes": [int(number) for number in stored.get("phylogeny", {}).get("id", [])],
            "end_tick": tick * 2,
        }
        if name == "animals":
            refugium.Bank("python.db").record(world)
            store_export("python.db", "python/export.jsonl")
            genome = world.species()["genome"][0]
            (OUTPUT / "python/genome.pickle").write_bytes(pickle.dumps(genome))
            expected["genome"] = {key: getattr(genome, key) for key in ["name", "species", "family"]}
        expected[name]["checksum"] = world.run(until=tick * 2).checksum
    store_text("python/expected.json", json.dumps(expected) + "\n")


def collect_keys(value, prefix=""):
    """Returns the path of every key in a JSON value, such as `.leaders[].name`."""
    keys = set()
    if isinstance(value, dict):
        for key, child in value.items():
            keys |= {f"{prefix}.{key}"} | collect_keys(child, f"{prefix}.{key}")
    elif isinstance(value, list):
        for child in value:
            keys |= collect_keys(child, f"{prefix}[]")
    return keys


def make_output_keys():
    def collect_file_keys(name):
        text = Path(name).read_text()
        if name.endswith(".csv"):
            return text.splitlines()[0].split(",")
        if name.endswith(".jsonl"):
            return sorted(collect_keys([json.loads(line) for line in text.splitlines()]))
        return sorted(collect_keys(json.loads(text)))

    def collect_route_keys(url):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            return sorted(collect_keys(json.load(response)))

    commands = [[line, sorted(collect_keys(json.loads(run_command(line))))] for line in OUTPUT_COMMANDS]
    files = [[name, collect_file_keys(name)] for name in OUTPUT_FILES]
    with serve_bank("bank.db") as url:
        routes = [[route, collect_route_keys(url + route)] for route in OUTPUT_ROUTES]
    for name, entries in [("commands", commands), ("files", files), ("routes", routes)]:
        store_text(f"keys/{name}.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries))


def main():
    steps = {
        "snapshots": make_snapshots,
        "genebank": make_genebank,
        "runs": make_run_directories,
        "sweep": make_sweeps,
        "lab": make_saved_world,
        "queue": make_queue,
        "keys": make_output_keys,
        "python": make_pickles,
    }
    for name, text in INPUTS.items():
        store_text(f"inputs/{name}", text)
    for name, make_fixture in steps.items():
        if (OUTPUT / name).exists():
            continue
        with tempfile.TemporaryDirectory() as directory:
            shutil.copytree(OUTPUT / "inputs", directory, dirs_exist_ok=True)
            os.chdir(directory)
            os.environ["XDG_DATA_HOME"] = str(Path("data").resolve())
            os.environ["REFUGIUM_BANK"] = "none"
            make_fixture()
            os.chdir(OUTPUT)


if __name__ == "__main__":
    main()
