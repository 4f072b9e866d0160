"""Time a pretrained reader beside its peers, on the same weights, cores and questions.

Quoth's time runs from text to results. A peer's is the model alone, on inputs made ready and sorted
by length beforehand, in whichever of its settings is fastest here.
"""

import argparse
import json
import random
import sys
from pathlib import Path
from typing import Any

# isort: split
from transformers import AutoTokenizer

from peers import Feed, median_milliseconds, seconds_for
from pretrained_peers import NAMES, PEERS, export
from programs import BUILD, CORES, measure, run

Row = dict[str, Any]
COLD_START = """import sys, numpy, pathlib, pretrained_peers
ids = numpy.full((1, 20), 5)
make = getattr(pretrained_peers, sys.argv[1])
(call,) = make(pathlib.Path(sys.argv[2]), int(sys.argv[3]), 1)
call({"input_ids": ids, "attention_mask": ids // 5})
"""


def sample(data: Path, tokenizer: Any, count: int) -> list[Row]:
    """Only passages that fit one window, so that all read exactly the same tokens."""
    rows = [
        {"question": entry["question"], "context": paragraph["context"], "answers": []}
        for article in json.loads(data.read_text())["data"]
        for paragraph in article["paragraphs"]
        if len(tokenizer.tokenize(paragraph["context"])) <= 384
        for entry in paragraph["qas"]
    ]
    return random.Random(1).sample(rows, count)


def feeds_of(rows: list[Row], tokenizer: Any, batch: int) -> list[Feed]:
    pairs = [(row["question"], row["context"]) for row in rows]
    pairs.sort(key=lambda pair: len(tokenizer(*pair)["input_ids"]))
    encoded = (
        tokenizer(pairs[first : first + batch], padding=True, return_tensors="np")
        for first in range(0, len(pairs), batch)
    )
    return [{name: inputs[name] for name in NAMES} for inputs in encoded]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a directory")
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="keeps the peers' conversions")
    parser.add_argument("--count", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", default="", help="only those whose name holds this")
    arguments = parser.parse_args()

    work, model = arguments.work.resolve(), arguments.model.resolve()
    tokenizer = AutoTokenizer.from_pretrained(model)
    rows = sample(arguments.data, tokenizer, arguments.count)
    if not (work / "model").exists():
        work.mkdir(parents=True, exist_ok=True)
        export(model, feeds_of(rows[:32], tokenizer, 1), work)
        (work / "model").symlink_to(model)
    (work / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    alone = feeds_of(rows[::4], tokenizer, 1)

    def ours() -> tuple[float, float]:
        options = ["--model", model, "--alone-step", 4]
        timed = json.loads(
            run(BUILD / "quoth-bench", "answer", work / "rows.jsonl", *options).output
        )
        return timed["questions_per_second"], timed["median_milliseconds"]

    for name, variants in PEERS.items():
        if arguments.peers not in name:
            continue
        trials = {}
        for make in variants:
            for threads in {1, CORES}:
                calls = make(work, threads, CORES // threads)
                for batch in (1, 4):
                    feeds = feeds_of(rows[:32], tokenizer, batch)
                    seconds_for(calls, feeds[::2])
                    trials[make, threads, batch] = min(seconds_for(calls, feeds) for _ in range(3))
        make, threads, batch = min(trials, key=trials.__getitem__)
        lone = min(variants, key=lambda variant: trials[variant, CORES, 1])
        print(f"{name}: best as {make.__name__}, {threads=}, {batch=}")
        feeds = feeds_of(rows, tokenizer, batch)
        for _ in range(arguments.rounds):
            rate, wait = ours()
            calls = make(work, threads, CORES // threads)
            seconds_for(calls, feeds[::4])
            peer_rate = len(rows) / seconds_for(calls, feeds)
            (call,) = calls = lone(work, CORES, 1)
            peer_wait = min(median_milliseconds(call, alone) for _ in range(2))
            print(
                f"  questions/s {rate:.1f} against {peer_rate:.1f} ({rate / peer_rate:.2f}x); "
                f"median ms {wait:.1f} against {peer_wait:.1f} ({peer_wait / wait:.2f}x)",
                flush=True,
            )
        script = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n{COLD_START}"
        report_cold_start(name, sys.executable, "-c", script, lone.__name__, work, CORES)
    question = ["Who founded Lumen?", "--context", "Mira Okafor founded Lumen in 1987."]
    report_cold_start("Quoth", BUILD / "quoth", "ask", *question, "--model", model)


def report_cold_start(name: str, *command: object) -> None:
    cost = min((measure(*command) for _ in range(3)), key=lambda one: one.seconds)
    print(f"{name}: a cold start takes {cost.seconds:.2f} s and {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
