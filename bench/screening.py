"""What screening saves a pretrained reader, and what it costs, beside ONNX Runtime int8.

Quoth's times are those of a whole `eval`, less its start. The peer's are the model alone.
"""

import argparse
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch  # First, so that the newer C++ library that it needs is the one loaded.

# isort: split
from transformers import AutoTokenizer

from peers import onnx_runtime, seconds_for
from pretrained_peers import NAMES
from pretrained_speed import Row
from programs import BUILD, CORES, run

ON_ARTICLES = [
    f"--passages {chosen} --screen-passages {kept}"
    for chosen, kept in [(0, 0), (0, 8), (0, 4), (10, 0), (10, 3), (5, 0), (5, 2)]
]
ON_PARAGRAPHS = ["", *(f"--screen-sentences {share}" for share in (0.995, 0.98, 0.9))]


def rows_of(data: Path, whole_articles: bool) -> list[Row]:
    rows = []
    for article in json.loads(data.read_text())["data"]:
        text = "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"])
        for paragraph in article["paragraphs"]:
            for entry in paragraph["qas"]:
                answers = {"text": [answer["text"] for answer in entry["answers"]]}
                context = text if whole_articles else paragraph["context"]
                if answers["text"] or not whole_articles:
                    rows.append(
                        {"question": entry["question"], "context": context, "answers": answers}
                    )
    return rows


def peer_seconds(rows: list[Row], tokenizer: Any, work: Path) -> float:
    """For one question, in the windows of Transformers' pipeline."""
    feeds = []
    for row in rows:
        windows = tokenizer(
            row["question"],
            row["context"],
            truncation="only_second",
            max_length=384,
            stride=128,
            return_overflowing_tokens=True,
        )
        for number in range(len(windows["input_ids"])):
            feeds.append({name: torch.tensor([windows[name][number]]).numpy() for name in NAMES})
    calls = onnx_runtime(work, 1, CORES)
    seconds_for(calls, feeds[:8])
    return seconds_for(calls, feeds) / len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a directory")
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="as pretrained_speed.py left it")
    parser.add_argument("--paragraphs", action="store_true", help="in place of whole articles")
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--only", help="these options, in place of the usual list")
    arguments = parser.parse_args()

    rows = random.Random(1).sample(
        rows_of(arguments.data, not arguments.paragraphs), arguments.count
    )
    tokenizer = AutoTokenizer.from_pretrained(arguments.model)
    peer = peer_seconds(rows[: 200 if arguments.paragraphs else 16], tokenizer, arguments.work)
    print(f"ONNX Runtime int8, every window: {1000 * peer:.1f} ms a question")
    start = run(BUILD / "quoth", "info", "--model", arguments.model).seconds
    with TemporaryDirectory() as directory:
        file = Path(directory, "rows.jsonl")
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        usual = ON_PARAGRAPHS if arguments.paragraphs else ON_ARTICLES
        for options in [arguments.only] if arguments.only else usual:
            done = run(
                BUILD / "quoth",
                "eval",
                file,
                "--model",
                arguments.model,
                "--json",
                *options.split(),
            )
            seconds = (done.seconds - start) / len(rows)
            print(
                f"{options or 'default'}: F1 {json.loads(done.output)['f1']:.1f}, "
                f"{1000 * seconds:.1f} ms ({peer / seconds:.1f}x)",
                flush=True,
            )


if __name__ == "__main__":
    main()
