import json
from pathlib import Path

import pytest

from support import (
    PLAIN_DEVICE,
    ROOT,
    P,
    Q,
    ask,
    metrics,
    refusal,
    run,
    training_rows,
    unrelated,
    weights,
    write_jsonl,
)


def test_training_saves_an_accurate_model_and_its_curves(tiny):
    log = run(*tiny, "--out", "out", "--dev", "data.jsonl", "--max-steps", 150).stderr
    assert "dev F1" in log
    scores = json.loads(run("eval", "data.jsonl", "--model", "out", "--json").stdout)
    assert scores["f1"] == metrics("out")[-1]["dev"]["f1"] > 90
    assert Path("out/curves.html").read_text().count("<polyline") == 5
    losses = [row["loss"] for row in metrics("out") if "loss" in row]
    assert 0 < metrics("out")[-1]["dev"]["loss"] < losses[0] / 5
    assert not json.loads(run("info", "--model", "out", "--json").stdout)["calibrated"]


@pytest.mark.parametrize("recipe", ["default", "fine-tune", "paper-a", "paper-b"])
def test_every_recipe_lowers_the_loss(tiny, recipe):
    run(*tiny[:4], "--recipe", recipe, "--out", "out", "--max-steps", 20)
    assert metrics("out")[-1]["loss"] < metrics("out")[0]["loss"] - 0.3


@pytest.mark.parametrize("preset", sorted(file.stem for file in (ROOT / "presets").glob("*.json")))
def test_every_preset_trains_and_answers(tiny, preset):
    run("train", "data.jsonl", "--preset", preset, *tiny[4:], "--out", "out", "--max-steps", 2)
    result = ask(Q, "--context", P, "--model", "out", "--always-answer")
    assert result["answer"]
    assert result["answer"] == P[result["start"] : result["end"]]
    assert (
        json.loads(run("info", "--model", "out", "--json").stdout)["architecture"]["name"] == preset
    )


@pytest.mark.parametrize("other", [["--threads", 3], ["--device", PLAIN_DEVICE]])
def test_threads_and_the_gpu_code_path_give_the_same_losses(tiny, other):
    run(*tiny, "--out", "one", "--max-steps", 8, "--threads", 1)
    run(*tiny, "--out", "other", "--max-steps", 8, *other)
    assert [row["loss"] for row in metrics("other")] == pytest.approx(
        [row["loss"] for row in metrics("one")], abs=2e-3
    )


def test_fine_tuning_starts_from_the_model(tiny):
    run("train", tiny[1], "--from", "default", "--out", "out", "--max-steps", 2)
    assert ask(Q, "--context", P, "--model", "out")["answer"] == "Mira Okafor"
    assert weights("out") != weights(ROOT / "models" / "default")
    assert "fine_tuned_from" in run("info", "--model", "out").stdout


def test_reports_every_repaired_or_skipped_id(tiny):
    def row(name, text, start, context=P, question=Q):
        return {
            "id": name,
            "question": question,
            "context": context,
            "answers": {"text": [text], "answer_start": [start]},
        }

    long = " ".join([*unrelated(200), P])
    rows = [
        row("at-zero", "Mira", 0),
        row("long", "Mira", long.index("Mira"), long),
        row("off-by-one", "Okafor", 6),
        row("ambiguous", "Mira", 18, f"{P} {P}"),
        row("unasked", "Mira", 0, question=""),
        *(row(f"absent{i}", "Tom", 0) for i in range(12)),
    ]
    write_jsonl("data.jsonl", rows)
    log = run(*tiny, "--out", "out", "--max-steps", 1).stderr
    assert "3 examples used, of which 1 repaired; 14 left out" in log
    assert "offset was wrong: off-by-one\n" in log
    assert "more than once: ambiguous\n" in log
    assert all(name in Path("out/data-report.txt").read_text() for name in ("unasked", "absent11"))


def test_nothing_usable_is_an_error(tiny):
    write_jsonl("data.jsonl", [{"question": Q, "context": P, "answer": "Tom"}])
    assert "not in its context" in refusal(*tiny, "--out", "out")
    assert not Path("out").exists()


def test_a_large_set_is_cached_and_partly_held_out(tiny):
    rows = training_rows(2200)
    write_jsonl("data.jsonl", rows)
    assert "held out" in run(*tiny, "--out", "first", "--max-steps", 3).stderr
    [entry] = Path("cache/quoth/passages").iterdir()
    assert entry.stat().st_mode & 0o777 == 0o600
    written = entry.stat().st_ino
    run(*tiny, "--out", "cached", "--max-steps", 3)
    assert entry.stat().st_ino == written
    entry.write_bytes(entry.read_bytes()[:-5])
    run(*tiny, "--out", "rebuilt", "--max-steps", 3)
    assert weights("first") == weights("cached") == weights("rebuilt")
    write_jsonl("data.jsonl", [row | {"context": row["context"] + "!"} for row in rows])
    run(*tiny, "--out", "changed", "--max-steps", 1)
    assert len(list(entry.parent.iterdir())) == 2


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_takes_glove_and_fasttext_vectors(tiny, header):
    Path("vectors.txt").write_text(header + "the 0.1 0.2\nfounded -1 0.5\nwho 0.3 0\n")
    run(*tiny, "--out", "out", "--max-steps", 1, "--vectors", "vectors.txt")
    assert json.loads(run("info", "--model", "out", "--json").stdout)["lexicon_words"] == 3 + 2


@pytest.mark.parametrize(
    ("file", "settings", "cause"),
    [
        ("recipe.json", {"dropuot": 0.1}, "dropuot"),
        ("recipe.json", {"batch": 0}, "batch"),
        ("recipe.json", {"batch": "8"}, "batch"),
        ("preset.json", {"features": ["colour"]}, "colour"),
    ],
)
def test_an_invalid_setting_is_named(tiny, file, settings, cause):
    write_jsonl(file, [settings])
    assert cause in refusal(*tiny, "--out", "out")


def test_usage_errors(tiny):
    assert "bpm" in refusal("train", "data.jsonl", "--out", "out", "--preset", "bert", status=2)
    assert "--from" in refusal(*tiny, "--out", "out", "--from", "default", status=2)
    assert "--epochs" in refusal(*tiny, "--out", "out", "--epochs", 0, status=2)


def test_max_minutes_ends_a_longer_schedule(tiny):
    assert "finished" in run(*tiny, "--out", "out", "--epochs", 1e6, "--max-minutes", 0.02).stderr
