"""plain_scorer.py ROWS PREDICTIONS: the official scorer's method, in Python, for its time."""

import json
import re
import string
import sys
from collections import Counter
from pathlib import Path

NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def words(text: str) -> list[str]:
    return re.sub(r"\b(?:an?|the)\b", " ", text.lower().translate(NO_PUNCTUATION)).split()


def f1(guess: list[str], right: list[str]) -> float:
    if guess == right:
        return 1
    return 2 * (Counter(guess) & Counter(right)).total() / (len(guess) + len(right))


def main() -> None:
    predictions = json.loads(Path(sys.argv[2]).read_text())
    scores = []
    for row in map(json.loads, Path(sys.argv[1]).read_text().splitlines()):
        guess = words(predictions[row["id"]])
        right = [found for answer in row["answers"] if (found := words(answer["text"]))] or [[]]
        scores.append((guess in right, max(f1(guess, one) for one in right)))
    print([100 * sum(column) / len(scores) for column in zip(*scores, strict=True)])


if __name__ == "__main__":
    main()
