"""Time every feature through every interface that offers it, at three sizes.

A cell is a whole process, from its start: milliseconds, and peak megabytes. HTTP is the requests
alone, to a server that is ready. One round of each peer's benchmark follows.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any
from urllib.request import Request, urlopen

from programs import BUILD, BUNDLED_MODEL, Cost, measure, run, serving
from workloads import FORMATS, SIZES, Workload, write_workloads

HERE = Path(__file__).parent
# The Python that the package was built for, and pdftotext.
TOOLS = BUILD.with_name("env") / "bin"
QUESTION = "Who founded the company in this note?"
quoth = partial(measure, BUILD / "quoth")
CLIENTS = {
    "C++": partial(measure, BUILD / "quoth-client"),
    "Python": partial(
        measure, "env", f"PYTHONPATH={BUILD / 'python'}", TOOLS / "python", HERE / "client.py"
    ),
}

Post = Callable[..., Any]
Cell = Callable[[Workload], Cost | None]


def served(requests: Callable[[Post], object], *options: object) -> Cost:
    with serving("--timeout", 600, *options) as (process, port):

        def post(route: str, body: Any, kind: str = "application/json") -> Any:
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            request = Request(f"http://127.0.0.1:{port}/v1/{route}", data, {"Content-Type": kind})
            with urlopen(request) as reply:
                return json.load(reply)

        began = perf_counter()
        requests(post)
        seconds = perf_counter() - began
        peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]
        return Cost(seconds, int(peak) * 1024 / 1e6)


def answering(model: object) -> dict[str, Cell]:
    def by_http(work: Workload) -> Cost:
        pairs = [{key: row[key] for key in ("question", "context")} for row in work.rows]
        bodies = [
            {"questions": pairs[first : first + 1000]} for first in range(0, len(pairs), 1000)
        ]
        return served(lambda post: [post("answer", body) for body in bodies], "--model", model)

    return {
        "CLI": lambda work: quoth("batch", work.directory / "rows.jsonl", "--model", model),
        **by_clients(lambda work: [model, "pairs", work.directory / "pairs.tsv"]),
        "HTTP": by_http,
    }


def by_clients(arguments: Callable[[Workload], list[object]]) -> dict[str, Cell]:
    def cell(name: str, work: Workload) -> Cost:
        return CLIENTS[name](*arguments(work))

    return {name: partial(cell, name) for name in CLIENTS}


def asking(ending: str) -> dict[str, Cell]:
    def requests(work: Workload, post: Post) -> None:
        kind = {"md": "text/markdown", "html": "text/html"}.get(ending, "application/octet-stream")
        text = post("extract", work.document(ending).read_bytes(), kind)["text"]
        post("answer", {"question": QUESTION, "context": text})

    return {
        "CLI": lambda work: quoth("ask", QUESTION, work.document(ending)),
        **by_clients(lambda work: ["default", "ask", work.document(ending)]),
        "HTTP": lambda work: served(partial(requests, work)),
    }


def fresh(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    return path


def features(models: dict[str, object]) -> dict[str, dict[str, Cell]]:
    def rows(work: Workload) -> Path:
        return work.directory / "rows.jsonl"

    def index(work: Workload) -> Path:
        return work.directory / "index" / "passages.index"

    def new_index(work: Workload) -> Path:
        return fresh(index(work).parent) / index(work).name

    def out(work: Workload) -> list[object]:
        return [rows(work), "--out", fresh(work.directory / "out")]

    def predictions(work: Workload) -> Path:
        return work.directory / "out" / "predictions.json"

    def ask_index(post: Post) -> None:
        post("answer", {"question": QUESTION})

    return {
        **{f"batch, {name}": answering(model) for name, model in models.items()},
        **{f"ask, {ending}": asking(ending) for ending in FORMATS},
        "index": {
            "CLI": lambda work: quoth("index", work.document("txt"), "--index", new_index(work)),
            **by_clients(lambda work: ["-", "index", new_index(work), work.document("txt")]),
        },
        "ask, indexed": {
            "CLI": lambda work: quoth("ask", QUESTION, "--index", index(work)),
            **by_clients(lambda work: ["default", "indexed", index(work)]),
            "HTTP": lambda work: served(ask_index, "--index", index(work)),
        },
        "eval": {"CLI": lambda work: quoth("eval", *out(work))},
        "eval, predictions": {
            "CLI": lambda work: quoth("eval", rows(work), "--predictions", predictions(work)),
            "Python's method": lambda work: measure(
                sys.executable, HERE / "plain_scorer.py", rows(work), predictions(work)
            ),
        },
        # A few questions are too few to fit to.
        "calibrate": {
            "CLI": lambda work: quoth("calibrate", *out(work)) if len(work.rows) > 200 else None
        },
        "train, one epoch": {
            "CLI": lambda work: quoth("train", *out(work), "--from", "default", "--epochs", 1)
        },
    }


def run_peers(data: Path, rows: Path, models: dict[str, object], directory: Path) -> None:
    once = ["--rounds", 1]
    benchmarks: list[list[object]] = [
        *(["answering.py", rows, "--model", models[name], *once] for name in ("bundled", "QANet")),
        ["training.py", data],
    ]
    if model := models.get("pretrained"):
        benchmarks.append(
            ["pretrained_speed.py", model, data, "--work", directory, "--count", 64, *once]
        )
    for script, *arguments in benchmarks:
        print(f"\n{script}", *arguments, flush=True)
        subprocess.run([sys.executable, HERE / str(script), *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="2,500 or more labelled questions, as SQuAD JSON")
    parser.add_argument("--pretrained", type=Path, help="the directory of a pretrained reader")
    parser.add_argument("--only", default="", help="a regular expression for the features to time")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()

    with TemporaryDirectory() as name:
        directory = Path(name)
        os.environ["XDG_CACHE_HOME"] = name
        os.environ["PATH"] += f"{os.pathsep}{TOOLS}"
        workloads = write_workloads(arguments.data, directory)
        # Its speed does not depend on what it has learnt.
        untrained = ["--preset", "qanet", "--max-steps", 1, "--out", directory / "qanet"]
        run(BUILD / "quoth", "train", workloads[0].directory / "rows.jsonl", *untrained)
        models = {
            "bundled": BUNDLED_MODEL,
            "QANet": directory / "qanet",
            "pretrained": arguments.pretrained,
        }
        chosen: dict[str, object] = {name: model for name, model in models.items() if model}
        print(f"| Feature | Interface | {' | '.join(SIZES)} |\n|---|---|{'--:|' * len(SIZES)}")
        for feature, interfaces in features(chosen).items():
            for interface, cell in interfaces.items() if re.search(arguments.only, feature) else []:
                costs = (cell(work) for work in workloads)
                cells = (
                    f"{1000 * cost.seconds:,.0f}; {cost.megabytes:.0f}" if cost else ""
                    for cost in costs
                )
                print(f"| {feature} | {interface} | {' | '.join(cells)} |", flush=True)
        if not arguments.no_peers:
            run_peers(
                arguments.data, workloads[1].directory / "rows.jsonl", chosen, directory / "peers"
            )


if __name__ == "__main__":
    main()
