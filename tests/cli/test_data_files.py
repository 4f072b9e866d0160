"""The same three questions, in every format and as people save them, must give the same scores."""

import csv
import gzip
import io
import json
from pathlib import Path

import pytest

from support import P, Q, batch, jsonl, refusal, run, write_jsonl

QUOTED = 'Zoë said: "go; now,\nplease".'
ROWS = [
    ("a", Q, P, "Mira Okafor", 0),
    ("b", "What was said?", QUOTED, "go; now", 11),
    ("c", "Why?", P, "", None),
]
PREDICTIONS = {"a": "Okafor", "b": "go now", "c": ""}
SCORES = {
    "exact": 200 / 3,
    "f1": 100 * (2 / 3 + 2) / 3,
    "total": 3,
    "HasAns_exact": 50,
    "HasAns_f1": 100 * (2 / 3 + 1) / 2,
    "HasAns_total": 2,
    "NoAns_exact": 100,
    "NoAns_f1": 100,
    "NoAns_total": 1,
}


def make_squad_data():
    paragraphs = [
        {
            "context": c,
            "qas": [
                {"id": i, "question": q, "answers": [{"text": a, "answer_start": s}] if a else []}
            ],
        }
        for i, q, c, a, s in ROWS
    ]
    return {"version": "v2.0", "data": [{"title": "T", "paragraphs": paragraphs}]}


def make_flat_data():
    return [
        {
            "id": i,
            "question": q,
            "context": c,
            "answers": {"text": [a] * bool(a), "answer_start": [s] * bool(a)},
        }
        for i, q, c, a, s in ROWS
    ]


def make_mrqa_data():
    def question(i, q, a, s):
        spans = [{"text": a, "char_spans": [[s, s + len(a) - 1]]}] if a else []
        return {"qid": i, "question": q, "answers": [a] * bool(a), "detected_answers": spans}

    return [
        {"header": {"dataset": "T"}},
        *({"context": c, "qas": [question(i, q, a, s)]} for i, q, c, a, s in ROWS),
    ]


def make_table_data(
    delimiter=",", header="id question context answer answer_start", above=(), between=()
):
    out = io.StringIO()
    names = header.split()
    csv.writer(out, delimiter=delimiter).writerows(
        [*above, names, *between, *(row[: len(names)] for row in ROWS), *between]
    )
    return out.getvalue()


FILES = {
    "squad.json": json.dumps(make_squad_data()),
    "indented.json": "\ufeff" + json.dumps(make_squad_data(), indent=2).replace("\n", "\r\n"),
    "flat.jsonl": jsonl(make_flat_data()),
    "list.json": json.dumps(make_flat_data()),
    "Liste für Zoë.jsonl": json.dumps(make_flat_data(), indent=2),
    "mrqa.jsonl": jsonl(make_mrqa_data()),
    "plain.csv": make_table_data(),
    "no-offsets.tsv": make_table_data("\t", "id question context answer"),
    "spreadsheet.CSV": "\ufeff"
    + make_table_data(
        ";", "ID Question CONTEXT Answer Offset", [["My questions", ""], []], [[""] * 5]
    ),
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", FILES)
def test_every_command_reads(name, zipped):
    data = FILES[name].encode()
    path = Path(name + ".gz" * zipped)
    path.write_bytes(gzip.compress(data) if zipped else data)
    scores = run(
        "eval", path, "--json", "--predictions", write_jsonl("predictions.json", [PREDICTIONS])
    ).stdout
    assert json.loads(scores) == pytest.approx(SCORES, abs=1e-9)
    assert batch(path) == batch(input=jsonl(make_flat_data()))
    write_jsonl("preset.JSON", [{"hidden": 2}])
    report = run("train", path, "--preset", "preset.JSON", "--max-steps", 1, "--out", "out").stderr
    assert "3 examples used, of which 0 repaired; 0 left out" in report


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("empty.json", b"", "no questions"),
        ("cut.json", json.dumps(make_squad_data()).encode()[:-9], "JSON"),
        ("cut.jsonl.gz", gzip.compress(jsonl(make_flat_data()).encode())[:-20], "cut.jsonl.gz"),
        ("deep.json", b"[" * 300 + b"]" * 300, "256"),
        ("twice.jsonl", jsonl(make_flat_data() * 2).encode(), "used before"),
        ("unlabelled.csv", b"question,context\nWho?,Me.\n", "no answer field"),
        ("headless.csv", b"Who?,Me.,Me\n", "header"),
        ("open.csv", b'question,context,answer\nWho?,"Me.,Me\n', "line 2"),
        ("commas.csv", b"question,context,answer\nWho?,You, not me.,You\n", "quotes"),
        ("latin.csv", b"question,context,answer\nWho?,Zo\xeb,Zo\xeb\n", "byte 31"),
        ("utf16.csv", make_table_data().encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    Path(name).write_bytes(data)
    message = refusal("eval", name)
    assert name in message
    assert cause in message


def test_eval_writes_predictions_that_score_the_same():
    write_jsonl("data.jsonl", make_flat_data())
    scores = run("eval", "data.jsonl", "--out", "out").stdout
    assert json.loads(Path("out/predictions.json").read_text())["a"] == "Mira Okafor"
    assert run("eval", "data.jsonl", "--predictions", "out/predictions.json").stdout == scores


def test_a_missing_prediction_is_named():
    write_jsonl("data.jsonl", make_flat_data())
    assert "for b;" in refusal(
        "eval", "data.jsonl", "--predictions", write_jsonl("some.json", [{"a": ""}])
    )
