"""The Python package: what it adds to a call, and how often its pipeline agrees with Transformers'.

Install the package first.
"""

import argparse
import json
import statistics
from pathlib import Path
from time import perf_counter

import quoth
from programs import BUILD, run


def overhead(data: Path, pairs: list[tuple[str, str]]) -> None:
    """Both ask every twelfth question alone, in turns."""
    reader = quoth.Reader()

    def seconds(pair: tuple[str, str]) -> float:
        began = perf_counter()
        reader.ask(*pair)
        return perf_counter() - began

    ours, native = [], []
    for _ in range(7):
        timed = run(BUILD / "quoth-bench", "answer", data, "--alone-only").output
        native.append(json.loads(timed)["median_milliseconds"])
        ours.append(1000 * statistics.median(map(seconds, pairs[::12])))
    ratio = statistics.median(a / b for a, b in zip(ours, native, strict=True))
    print(f"Python takes {statistics.median(ours):.2f} ms a call: {ratio - 1:+.1%} beside C++")


def agreement(model: str, pairs: list[tuple[str, str]]) -> None:
    import transformers

    theirs = transformers.pipeline("question-answering", model=model)
    ours = quoth.pipeline("question-answering", model=model, compute="fp32")
    same, gap = 0, 0.0
    for pair, got in zip(pairs, ours(*zip(*pairs, strict=True)), strict=True):
        right = theirs(question=pair[0], context=pair[1])
        if (got["start"], got["end"]) == (right["start"], right["end"]):
            same, gap = same + 1, max(gap, abs(got["score"] - right["score"]))
    print(f"the same span on {same} of {len(pairs)}; their scores differ by at most {gap:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pipeline", metavar="MODEL", help="compare pipelines, in place of timing")
    parser.add_argument("--step", type=int, default=1, help="compare one question in this many")
    arguments = parser.parse_args()

    pairs = [
        (entry["question"], paragraph["context"])
        for article in json.loads(arguments.data.read_text())["data"]
        for paragraph in article["paragraphs"]
        for entry in paragraph["qas"]
    ]
    if arguments.pipeline:
        agreement(arguments.pipeline, pairs[:: arguments.step])
    else:
        overhead(arguments.data, pairs)


if __name__ == "__main__":
    main()
