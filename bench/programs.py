"""Where the built programs are, and how the benchmarks run them."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from time import perf_counter

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("QUOTH_HOME", ROOT / ".quoth")) / "build"
BUNDLED_MODEL = ROOT / "models" / "default"
CORES = len(os.sched_getaffinity(0))


@dataclass
class Finished:
    output: str
    seconds: float


def run(*command: object) -> Finished:
    began = perf_counter()
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed: {process.stderr}")
    return Finished(process.stdout, perf_counter() - began)


@dataclass
class Cost:
    seconds: float
    megabytes: float
    output: str = ""


def measure(*command: object) -> Cost:
    """GNU time starts it, since a child's peak memory counts from its parent's size."""
    with NamedTemporaryFile("r") as report:
        finished = run("time", "--format=%M", f"--output={report.name}", *command)
        return Cost(finished.seconds, int(report.read()) * 1024 / 1e6, finished.output)


@contextmanager
def serving(*options: object) -> Iterator[tuple[int, int]]:
    """Gives the server's process id and its port on loopback."""
    command = [str(part) for part in (BUILD / "quoth", "serve", "--port", 0, *options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr or [] if "http://" in line)
            yield server.pid, int(address.rsplit(":", 1)[1].strip("/\n"))
        finally:
            server.terminate()
