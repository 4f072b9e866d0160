"""The whole pipeline on documents: heading paths, scores, screening, and eval with documents."""

import json
import shutil
from pathlib import Path

import pytest

from support import ROOT, TRANSFORMERS, P, Q, ask, batch, refusal, run, unrelated, write_jsonl

FIXTURES = ROOT / "tests" / "fixtures" / "questions"
QUESTIONS = FIXTURES / "questions.jsonl"
BERT = TRANSFORMERS / "bert"


def evaluate(*arguments):
    return json.loads(run("eval", *arguments, "--json").stdout)


def test_natural_questions_do_not_regress():
    scores = evaluate(QUESTIONS, "--documents", FIXTURES)
    assert scores["total"] == 28
    assert scores["accuracy"] >= 35
    assert scores["precision"] >= 80


def test_eval_batch_and_ask_agree_on_documents_and_on_an_index():
    rows = [json.loads(line) for line in QUESTIONS.read_text().splitlines()]
    handbook = FIXTURES / "handbook"
    run("eval", QUESTIONS, "--documents", FIXTURES, "--always-answer", "--out", "report")
    predictions = json.loads(Path("report/predictions.json").read_text())
    results = batch(QUESTIONS, "--documents", FIXTURES, "--always-answer")
    assert [result["answer"] for result in results] == list(predictions.values())
    assert results[0] == {"id": None} | ask(rows[0]["question"], handbook, "--always-answer")
    run("index", handbook, "--index", "work.index")
    assert evaluate(QUESTIONS, "--index", "work.index", "--passages", 5) == pytest.approx(
        evaluate(QUESTIONS, "--documents", FIXTURES, "--passages", 5), abs=1e-3
    )


def test_accuracy_counts_correct_spans_and_correct_abstentions():
    Path("a.txt").write_text(P)
    Path("rows.csv").write_text(
        "id,question,answer\na,Q,Mira Okafor\nb,Q,1987\nc,Q,\nd,Q,\ne,Q,x\n"
    )
    predictions = {"a": "Okafor", "b": "Lumen", "c": "", "d": "Lumen", "e": ""}
    Path("predictions.json").write_text(json.dumps(predictions))
    scores = evaluate("rows.csv", "--documents", "a.txt", "--predictions", "predictions.json")
    assert [scores[key] for key in ("accuracy", "precision", "recall")] == pytest.approx(
        [40, 100 / 3, 100 / 3]
    )


def test_an_invalid_collection_fails_only_its_row():
    shutil.copytree(FIXTURES / "handbook", "docs/handbook")
    names = ["missing", "../docs", "handbook"]
    write_jsonl("rows.jsonl", [{"question": Q, "collection": name} for name in names])
    output = run("batch", "rows.jsonl", "--documents", "docs", status=1).stdout
    missing, outside, valid = map(json.loads, output.splitlines())
    assert "docs/missing" in missing["error"]
    assert "inside" in outside["error"]
    assert valid["passages_total"] > 0
    assert '"context" is missing' in refusal("eval", QUESTIONS)


def test_results_carry_the_heading_path_and_never_quote_it():
    Path("notes.md").write_text(f"# Firms\n\n## Zeta Quux\n\n{P}\n")
    result = ask(Q, "notes.md", "--always-answer")
    assert result["answer"] == "Mira Okafor"
    assert (result["headings"], result["location"]) == (["Firms", "Zeta Quux"], "line 5")
    assert result["passage"] == result["sentence"] == P
    text = run("extract", "notes.md").stdout
    for span in ask("What is Zeta?", "notes.md", "--model", BERT, "--top-k", 50)["candidates"]:
        assert span["answer"] == text[span["start"] : span["end"]]
        assert span["start"] >= text.index(P)


def test_the_reader_sees_the_heading_path():
    sections = {"Lumen": "It was founded in 1987.", "Corvid": "It was founded in 1921."}
    Path("firms.md").write_text(
        "".join(f"## {name}\n\n{text}\n\n" for name, text in sections.items())
    )
    for firm, year in [("Lumen", "1987"), ("Corvid", "1921")]:
        assert ask(f"When was {firm} founded?", "firms.md", "--always-answer")["answer"] == year


def test_an_abstention_shows_the_closest_passage():
    Path("a.txt").write_text(P)
    output = run("ask", Q, "a.txt", "--threshold", 1).stdout
    assert output.startswith("No answer.\n")
    assert f"not an answer, a.txt:1:\n  {P}\n" in output


def test_an_uncalibrated_score_stays_below_certainty():
    shutil.copytree(ROOT / "models" / "default", "raw")
    config = json.loads(Path("raw/config.json").read_text())
    Path("raw/config.json").write_text(json.dumps(config | {"calibration": {}}))
    result = ask(Q, "--context", P, "--model", "raw")
    assert result["answer"] == "Mira Okafor"
    assert 0.7 < result["score"] < 0.9


def write_sections(passages):
    Path("a.md").write_text("".join(f"## {i}\n\n{text}\n\n" for i, text in enumerate(passages)))


def get_passages_read(question, *options):
    result = ask(question, "a.md", "--model", BERT, "--top-k", 1000, *options)
    passages = {span["passage"] for span in result["candidates"]}
    assert result["passages_read"] == len(passages)
    return passages


def test_screening_is_opt_in_and_keeps_the_best_retrieved_passage():
    # The fast model prefers the decoys, which echo the question's form.
    best = "Zorblat governing law and the venue: Ohio."
    decoys = [
        f"The law that was governing the guild was written by King Olaf {i}." for i in range(11)
    ]
    write_sections([*decoys, best])
    question = "What is the governing law of Zorblat?"
    assert len(get_passages_read(question)) == 12
    assert get_passages_read(question, "--screen-passages", 1) == {best}
    assert len(get_passages_read(question, "--screen-passages", 4)) == 4


def test_screening_never_filters_text_that_is_not_english():
    russian = "Компанию основала Мира Окафор в 1987 году."
    write_sections([*(f"{text} That is the end." for text in unrelated(8)), russian])
    assert russian in get_passages_read(Q, "--screen-passages", 2)
    assert len(get_passages_read("Кто основал Lumen?", "--screen-passages", 2)) == 9
