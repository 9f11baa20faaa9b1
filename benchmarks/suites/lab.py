"""The lab as a person meets it, timed in Chromium by web/tools/bench.ts. Needs Node and Chromium."""

import json
import subprocess
from collections.abc import Iterator

from bench import ROOT, Bench, Figure

WEB = ROOT / "web"


def measure(bench: Bench) -> Iterator[Figure]:
    if not (WEB / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=WEB, check=True)
    command = ["node", "tools/bench.ts", *(["--full"] if bench.full else [])]
    environment = {**bench.environment, "REFUGIUM": str(bench.binary)}
    with subprocess.Popen(command, cwd=WEB, env=environment, stdout=subprocess.PIPE, text=True) as script:
        for line in script.stdout or ():
            yield Figure(**json.loads(line))
    if script.returncode != 0:
        raise RuntimeError("web/tools/bench.ts failed")
