import hashlib
import json
import os
import random
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOME = Path(os.environ.get("QUOTH_HOME", ROOT / ".quoth"))
PROGRAM = HOME / "build" / "quoth"
TRANSFORMERS = ROOT / "tests" / "fixtures" / "transformers"
PLAIN_DEVICE = os.environ.get("QUOTH_TEST_DEVICE", "torch-cpu")

P = "Mira Okafor founded Lumen in 1987."
Q = "Who founded Lumen?"


def command(*arguments):
    return [str(part) for part in (PROGRAM, *arguments)]


def run(*arguments, status=0, **options):
    done = subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=300, check=False, **options
    )
    assert done.returncode == status, done.stderr
    return done


def refusal(*arguments, status=1, **options):
    """The message, which must come with nothing on standard output."""
    done = run(*arguments, status=status, **options)
    assert done.stdout == ""
    return done.stderr


def ask(*arguments, **options):
    return json.loads(run("ask", "--json", *arguments, **options).stdout)


def batch(*arguments, **options):
    return [json.loads(line) for line in run("batch", *arguments, **options).stdout.splitlines()]


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_jsonl(name, rows):
    Path(name).write_text(jsonl(rows))
    return name


def unrelated(count, seed=0):
    choose = random.Random(seed).choice
    subjects = ["The river", "A cold wind", "The old road", "Heavy rain", "The northern forest"]
    verbs = ["crosses", "reaches", "covers", "follows", "borders"]
    places = ["the valley", "the low hills", "the eastern plain", "a shallow lake", "the coast"]
    seasons = ["in spring", "for many miles", "every winter", "at night", "near its source"]
    return [
        f"{choose(subjects)} {choose(verbs)} {choose(places)} {choose(seasons)}."
        for _ in range(count)
    ]


def training_rows(count):
    choose = random.Random(1).choice
    rows = []
    for number, filler in enumerate(unrelated(count)):
        person, firm, year = (
            choose(["Ana", "Tom", "Lee"]),
            choose(["Lumen", "Vela"]),
            str(1900 + number),
        )
        question, answer = choose(
            [(f"Who founded {firm}?", person), (f"When was {firm} founded?", year)]
        )
        context = f"{filler} {person} founded {firm} in {year}."
        rows.append(
            {"id": f"q{number}", "question": question, "context": context, "answer": answer}
        )
    return rows


def metrics(directory):
    return [json.loads(line) for line in Path(directory, "metrics.jsonl").read_text().splitlines()]


def weights(directory):
    return hashlib.sha256(Path(directory, "weights.safetensors").read_bytes()).hexdigest()
