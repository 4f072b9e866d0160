"""Training on several weighted files, and fine-tuning on few questions."""

import json
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, metrics, refusal, run, training_rows, weights, write_jsonl


@pytest.fixture
def two_files(tiny):
    rows = training_rows(60)
    write_jsonl("a.jsonl", rows[:20])
    write_jsonl("[b,c]", rows[20:])
    return ["train", "a.jsonl", "[b,c]", *tiny[2:]]


def get_info(model):
    return json.loads(run("info", "--json", "--model", model).stdout)


def test_weights_set_the_length_of_an_epoch(two_files):
    log = run("train", "--weights", "3,0.5", *two_files[1:], "--out", "out").stderr
    assert "20 from a.jsonl, with weight 3\n" in log
    # (3 * 20 + 0.5 * 40) questions, plus 20% negatives, in batches of 8.
    assert metrics("out")[-1]["step"] == 12
    info = get_info("out")
    assert (info["training_data"], info["data_weights"]) == ("a.jsonl, [b,c]", [3, 0.5])


def test_resuming_keeps_the_weights_and_checks_the_files(two_files):
    options = ["--weights", "1.5,0.3", "--epochs", 3]
    run(*two_files, *options, "--out", "expected")
    run(*two_files, *options, "--out", "out", "--pause-after", 1e-9)
    resume = ["--out", "out", "--resume"]
    assert "another --weights" in refusal(*two_files, *resume, "--weights", "1,1")
    for files in (["a.jsonl"], ["[b,c]", "a.jsonl"]):
        assert "another training set" in refusal("train", *files, *resume)
    run(*two_files, *resume)
    assert weights("out") == weights("expected")


@pytest.mark.parametrize("value", ["1", "1,2,3", "1,0", "1,nan", "1,101"])
def test_invalid_weights_are_a_usage_error(two_files, value):
    assert "--weights" in refusal(*two_files, "--out", "out", "--weights", value, status=2)


def test_the_report_names_the_file_of_a_skipped_example(two_files):
    write_jsonl("a.jsonl", [training_rows(1)[0] | {"answer": "absent"}])
    log = refusal(*two_files, "--out", "out")
    assert "not in its context: a.jsonl:q0\n" in log
    assert "a.jsonl holds nothing to train on" in log


def test_a_small_fine_tune_keeps_the_calibration_and_prints_scores(tiny):
    shutil.copytree(ROOT / "tests" / "fixtures" / "formats" / "words-1", "base")
    config = json.loads(Path("base/config.json").read_text())
    config["calibration"] |= {"bias": -3.5, "threshold": 0.75, "fitted_on": "base.json"}
    Path("base/config.json").write_text(json.dumps(config))
    # Labels that the base model gets wrong.
    write_jsonl("data.jsonl", [row | {"answer": "founded"} for row in training_rows(30)])
    for output_directory, dev in (("without-dev", []), ("with-dev", ["--dev", "data.jsonl"])):
        options = ["train", "data.jsonl", "--out", output_directory, *tiny[4:], *dev]
        run(*options, "--from", "base", "--max-steps", 60, "--pause-after", 1e-9)
        log = run(*options, "--resume").stderr
        assert "kept the base model's" in log
        saved = json.loads(Path(output_directory, "config.json").read_text())["calibration"]
        assert saved.items() >= config["calibration"].items()
        printed = [float(score) for score in re.findall(r"fine-tuning: +\w+ F1 ([\d.]+)", log)]
        expected = [
            json.loads(run("eval", "data.jsonl", "--model", model, "--json").stdout)["f1"]
            for model in ("base", output_directory)
        ]
        assert printed == pytest.approx(expected, abs=0.01)
        assert printed[0] < printed[1]
