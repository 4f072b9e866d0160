"""Report how often `search` ranks a question's evidence among its top passages.

Each line of the question file is JSON with `question`, `collection` (a file or directory under the
documents directory), `answers`, and `evidence` (the text that holds the answer).
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from programs import BUILD, run

QUOTH = BUILD / "quoth"
DEPTHS = (1, 5, 10, 20, 40)


def extract_trigrams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def contains_evidence(passage: str, evidence: str) -> bool:
    """Half of the evidence is enough, since a passage boundary or table markup may divide it."""
    expected = extract_trigrams(evidence)
    if not expected:
        return evidence.lower() in passage.lower()
    return 2 * len(expected & extract_trigrams(passage)) >= len(expected)


def find_evidence_rank(question: str, evidence: str, index: Path) -> float:
    options = ["--json", "--top-k", max(DEPTHS), "--threads", 1, "--index", index]
    passages = json.loads(run(QUOTH, "search", *options, "--", question).output)["passages"]
    for rank, passage in enumerate(passages, 1):
        if contains_evidence(passage["text"], evidence):
            return rank
    return float("inf")


def print_recall(name: str, ranks: list[float]) -> None:
    recalls = (100 * sum(rank <= depth for rank in ranks) / len(ranks) for depth in DEPTHS)
    print(f"| {name} | {len(ranks)} |", " | ".join(f"{recall:.1f}" for recall in recalls), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("documents", type=Path)
    arguments = parser.parse_args()

    ranks: dict[str, list[float]] = defaultdict(list)
    with TemporaryDirectory() as directory:
        for row in map(json.loads, arguments.questions.read_text().splitlines()):
            if not row["answers"]:
                continue
            collection = row["collection"]
            # An index ranks as its files do, and spares parsing them for each question.
            index = Path(directory, collection.replace("/", "_"))
            if collection not in ranks:
                run(QUOTH, "index", arguments.documents / collection, "--index", index)
            ranks[collection].append(find_evidence_rank(row["question"], row["evidence"], index))
    print("| Collection | Questions |", " | ".join(f"Top {depth}" for depth in DEPTHS), "|")
    for collection, collection_ranks in ranks.items():
        print_recall(collection, collection_ranks)
    print_recall("All", [rank for values in ranks.values() for rank in values])


if __name__ == "__main__":
    main()
