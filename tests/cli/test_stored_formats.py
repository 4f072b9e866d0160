"""What each format version stored must open, whole, for ever. Never make these fixtures again."""

import json
import math
import shutil

import pytest

from support import ROOT, Q, ask, metrics, run

FORMATS = ROOT / "tests" / "fixtures" / "formats"
EXPECTED = json.loads((FORMATS / "expected.json").read_text())


def get_raw_probability(score):
    """Invert the compression of an uncalibrated score."""
    log_odds = math.log(score / (1 - score))
    raw_log_odds = 4 * (log_odds if log_odds <= 0 else 2.19 * math.atanh(log_odds / 2.19))
    return 1 / (1 + math.exp(-raw_log_odds))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_gives_the_same_answer(name):
    options = ["--model", FORMATS / name, "--compute", "fp32", "--top-k", 4]
    result = ask("Vela?", "--context", "In 1931 Lee and Ana. Tom founded 1940", *options)
    found = {span["answer"]: get_raw_probability(span["score"]) for span in result["candidates"]}
    assert list(found) == list(EXPECTED[name]["candidates"])
    assert found == pytest.approx(EXPECTED[name]["candidates"], abs=1e-4)
    assert json.loads(run("info", "--json", *options[:2]).stdout)["steps"] == 150


@pytest.mark.parametrize("name", EXPECTED)
def test_a_checkpoint_goes_on_to_the_same_loss(name):
    shutil.copytree(FORMATS / name, "run")
    run("train", FORMATS / "data.jsonl", "--out", "run", "--resume", "--max-steps", 160)
    assert metrics("run")[-1]["loss"] == pytest.approx(
        EXPECTED[name]["loss_at_160"], rel=0.02, abs=1e-4
    )


def test_a_format_1_index_gives_the_same_passage_and_location():
    result = ask(Q, "--index", shutil.copy(FORMATS / "index-1.db", "."))
    found = [result[key] for key in ("answer", "source", "line", "start", "byte_start")]
    assert found == ["Mira Okafor", "notes/firms.md", 5, 28, 29]


def test_a_format_2_index_gives_the_same_passage_and_scores():
    index = shutil.copy(FORMATS / "index-2.db", ".")
    best = json.loads(run("search", Q, "--index", index, "--json").stdout)["passages"][0]
    assert best == {
        "text": "Mira Okafor founded Lumen in 1987.",
        "score": pytest.approx(0.9497, abs=1e-3),
        "lexical_score": 1,
        "embedding_score": pytest.approx(0.6230, abs=1e-3),
        "source": "notes/firms.md",
        "headings": ["firms", "Lighting"],
        "line": 7,
        "page": None,
    }
