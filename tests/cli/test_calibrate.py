"""calibrate, the harder modes of eval, and learning from a teacher."""

import json
import random
from pathlib import Path

import pytest

from support import (
    TRANSFORMERS,
    P,
    Q,
    ask,
    batch,
    metrics,
    refusal,
    run,
    unrelated,
    weights,
    write_jsonl,
)


@pytest.fixture
def labelled():
    """Six articles. A third of the questions ask about a firm that their context does not name."""
    choose = random.Random(1).choice
    rows = []
    for number, filler in enumerate(unrelated(300)):
        person, firm = choose(["Ana Ruiz", "Tom Hale", "Lee Park"]), f"Firm{number}"
        answerable = number % 3 != 0
        rows.append(
            {
                "title": f"article {number // 50}",
                "question": f"Who founded {firm if answerable else 'the school'}?",
                "context": f"{filler} {person} founded {firm} in {1700 + number}.",
                "answer": person if answerable else "",
            }
        )
    return write_jsonl("labelled.jsonl", rows)


def calibrate(*arguments):
    return json.loads(run("calibrate", *arguments, "--json").stdout)


def scores(*arguments):
    return json.loads(run("eval", *arguments, "--json").stdout)


def test_calibrating_changes_scores_and_not_spans(labelled):
    figures = calibrate(labelled, "--out", "mine")
    checked = figures["cross_validated"]["all"]
    assert checked["questions"] == 300
    assert checked["brier"] < checked["brier_of_a_constant"]
    facts = json.loads(run("info", "--json", "--model", "mine").stdout)
    assert (facts["calibrated_on"], facts["threshold"]) == (labelled, figures["threshold"])
    before, after = (ask(Q, "--context", P, "--model", model) for model in ("default", "mine"))
    assert before["answer"] == after["answer"]
    assert before["score"] != after["score"]
    assert "--overwrite" in refusal("calibrate", labelled, "--out", "mine")
    stored = weights("mine")
    calibrate(labelled, "--model", "mine", "--out", "mine", "--overwrite")
    assert weights("mine") == stored


@pytest.mark.parametrize("target", [0.8, 0.97])
def test_the_threshold_gives_the_target_precision(labelled, target):
    figures = calibrate(labelled, "--out", "mine", "--target-precision", target)
    rows = [json.loads(line) for line in Path(labelled).read_text().splitlines()]
    pairs = zip(batch(labelled, "--model", "mine"), rows, strict=True)
    right = [got["answer"] == row["answer"] for got, row in pairs if got["answer"]]
    assert target <= sum(right) / len(right) < target + 0.03
    assert figures["cross_validated"]["share_answered"] == pytest.approx(len(right) / 300, abs=0.05)


def test_the_target_holds_for_long_contexts_too(labelled):
    rows = [json.loads(line) for line in Path(labelled).read_text().splitlines()]
    filler = "\n\n".join(unrelated(500))
    rows = [row | {"context": f"{filler}\n\n{row['context']}"} for row in rows]
    calibrate(write_jsonl("long.jsonl", rows), "--out", "mine", "--target-precision", 0.8)
    pairs = zip(batch("long.jsonl", "--model", "mine"), rows, strict=True)
    right = [got["answer"] == row["answer"] for got, row in pairs if got["answer"]]
    assert 0.8 <= sum(right) / len(right) < 0.83


@pytest.mark.parametrize("command", [["calibrate"], ["train", "--from=default", "--max-steps=1"]])
def test_a_model_that_is_fitted_to_answerable_questions_alone_still_abstains(labelled, command):
    rows = [json.loads(line) for line in Path(labelled).read_text().splitlines()]
    rows = [row for row in rows if row["answer"]]
    # The model misses these, however sure it is.
    for row in rows[::6]:
        row["answer"] = row["context"][-5:-1]
    data = write_jsonl("answerable.jsonl", rows)
    run(*command, data, "--out", "mine", *(["--dev", data] if "train" in command else []))
    assert json.loads(run("info", "--json", "--model", "mine").stdout)["calibrated_on"] == data
    assert all(row["answer"] for row in batch(data, "--model", "mine"))
    assert not ask("Who won the World Cup?", "--context", P, "--model", "mine")["answer"]


def test_too_few_questions_are_refused_and_nothing_is_written():
    write_jsonl("few.jsonl", [{"question": Q, "context": P, "answer": "Mira Okafor"}])
    assert "label more" in refusal("calibrate", "few.jsonl", "--out", "mine")
    assert not Path("mine").exists()


def test_eval_asks_of_whole_articles_and_of_others(labelled):
    own = scores(labelled, "--against", "article", "--passages", 3, "--always-answer")
    assert own["HasAns_total"] == own["total"] == 200
    assert own["f1"] > 50
    other = scores(labelled, "--against", "other-article", "--passages", 3)
    assert other["NoAns_total"] == other["total"] == 200
    write_jsonl("untitled.jsonl", [{"question": Q, "context": P, "answer": "Mira Okafor"}])
    assert "title" in refusal("eval", "untitled.jsonl", "--against", "article")


def test_the_report_plots_reliability_and_precision(labelled):
    run("eval", labelled, "--out", "report", "--casual")
    page = Path("report/report.html").read_text()
    assert page.count("<svg") == 2
    assert "Who founded" not in page


def test_a_student_learns_from_its_teacher_alone_and_the_teacher_reads_once(tiny):
    rows = [json.loads(line) for line in Path("data.jsonl").read_text().splitlines()]
    Path("data.jsonl").rename("true.jsonl")
    write_jsonl("data.jsonl", [row | {"answer": row["context"].split()[1]} for row in rows])
    write_jsonl("recipe.json", [{"batch": 8, "rate": 0.01, "average": 0.9, "teacher_share": 1}])
    taught = [*tiny, "--teacher", "default", "--max-steps", 150]
    run(*taught, "--out", "whole")
    assert scores("true.jsonl", "--model", "whole", "--always-answer")["f1"] > 80

    (cached,) = Path("cache/quoth/teachers").iterdir()
    written = cached.stat().st_ino
    run(*taught, "--out", "parts", "--pause-after", 1e-9)
    other = ["--teacher", TRANSFORMERS / "bert"]
    assert "another teacher" in refusal("train", "data.jsonl", "--out", "parts", "--resume", *other)
    run("train", "data.jsonl", "--out", "parts", "--resume")
    assert weights("parts") == weights("whole")
    assert cached.stat().st_ino == written


def test_a_teacher_that_cannot_abstain_teaches_spans_only(tiny):
    write_jsonl("answers.json", [{"batch": 8, "rate": 0.01, "average": 0}])
    source = ["--from", TRANSFORMERS / "roberta", "--recipe", "answers.json"]
    run("train", "data.jsonl", *source, "--out", "teacher", "--max-steps", 200)
    done = run(*tiny, "--teacher", "teacher", "--out", "student", "--max-steps", 40)
    assert "spans only" in done.stderr
    assert metrics("student")[-1]["loss"] < metrics("student")[0]["loss"]
