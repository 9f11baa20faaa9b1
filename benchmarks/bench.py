"""What every benchmark suite shares: the binary, a scratch folder and ways to time a command."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "benchmarks" / "workloads"

Argument = str | int | Path


@dataclass(frozen=True)
class Figure:
    """One measured number, and the goal that it is held to, in words."""

    name: str
    value: float
    unit: str
    goal: str = ""


@dataclass(frozen=True)
class Finished:
    """A command that ran to its end."""

    output: str
    seconds: float
    cpu_seconds: float
    peak_bytes: int

    def json(self) -> Any:
        return json.loads(self.output)


@dataclass(frozen=True)
class Bench:
    binary: Path
    scratch: Path
    full: bool
    """Whether to include the measurements that take minutes."""
    baselines: tuple[Path, ...] = ()
    """Earlier builds to compare with."""

    @property
    def environment(self) -> dict[str, str]:
        """Keeps the benchmarks away from the user's own genebank and saved worlds."""
        bank = self.scratch / "bank.sqlite"
        return {**os.environ, "REFUGIUM_BANK": str(bank), "XDG_DATA_HOME": str(self.scratch / "data")}

    def example(self, name: str) -> Path:
        """One of the workspace's example programs, which are built along with the binary."""
        return self.binary.parent / "examples" / name

    def run(self, *arguments: Argument) -> Finished:
        """Runs `refugium ARGUMENTS` in the scratch folder, and raises if it fails."""
        command = [str(part) for part in (self.binary, *arguments)]
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
            start = time.perf_counter()
            process = subprocess.Popen(
                command, cwd=self.scratch, env=self.environment, stdout=output, stderr=messages
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            messages.seek(0)
            if process.returncode != 0:
                raise RuntimeError(f"{' '.join(command)} failed:\n{messages.read()}")
            return Finished(output.read(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def median(measure: Callable[[], float], repeats: int = 3) -> float:
    return statistics.median(measure() for _ in range(repeats))
