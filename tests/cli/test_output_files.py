"""train, calibrate and eval replace their own files whole, and never replace any other."""

import itertools
import json
import os
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from support import HOME, ROOT, command, refusal, run, training_rows, unrelated, write_jsonl

FORMATS = ROOT / "tests" / "fixtures" / "formats"
WORDS, TRANSFORMER = FORMATS / "words-1", FORMATS / "transformer-1"
RUN_FILES = {"checkpoint.safetensors", "metrics.jsonl", "curves.html", "data-report.txt"}

TRAIN = ["train", "data.jsonl", "--from", WORDS, "--max-steps", 1, "--threads", 1]
CALIBRATE = ["calibrate", "data.jsonl", "--model", WORDS]
EVAL = ["eval", "data.jsonl", "--model", WORDS]


@pytest.fixture(autouse=True)
def data():
    rows = training_rows(60)
    unanswerable = [
        row | {"id": f"no-{row['id']}", "context": context, "answer": ""}
        for row, context in zip(rows, unrelated(60), strict=True)
    ]
    write_jsonl("data.jsonl", rows + unanswerable)


@pytest.fixture(scope="session")
def fault_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("fault") / "fault.so"
    compiler = next((HOME / "env" / "bin").glob("*-conda-*-gcc"))
    source = Path(__file__).with_name("fault_injection.c")
    subprocess.run([compiler, "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    return library


def read_files(directory="out", excluded=()):
    paths = (path for path in Path(directory).iterdir() if not path.name.startswith("."))
    return {path.name: path.read_bytes() for path in paths if path.name not in excluded}


def get_modes():
    return {path.name: stat.S_IMODE(path.stat().st_mode) for path in Path("out").iterdir()}


def inject_each_fault(library, kind, arguments):
    """Yields after each failed run, which starts from a copy of the directory `original`."""
    for index in itertools.count(1):
        shutil.rmtree("out", ignore_errors=True)
        shutil.copytree("original", "out")
        environment = os.environ | {"LD_PRELOAD": str(library), "FAULT": f"{kind} {index}"}
        result = subprocess.run(
            command(*arguments), env=environment, capture_output=True, text=True, check=False
        )
        if result.returncode == 0:
            return
        assert result.returncode == -9 if kind == "kill" else "No space left" in result.stderr
        yield


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        (TRAIN, "write"),
        (TRAIN, "kill"),
        (CALIBRATE, "write"),
        (CALIBRATE, "rename"),
        (CALIBRATE, "kill"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_failure_at_each_write_leaves_the_old_or_the_new_model(fault_library, arguments, kind):
    shutil.copytree(TRANSFORMER, "original")
    Path("original/notes.txt").write_text("mine")
    old = read_files("original", RUN_FILES)
    states = []
    for _ in inject_each_fault(fault_library, kind, [*arguments, "--out", "out", "--overwrite"]):
        run("info", "--model", "out")
        states.append(read_files(excluded=RUN_FILES))
    new = read_files(excluded=RUN_FILES)
    assert {"notes.txt", "weights.safetensors"} <= new.keys()
    assert "model.safetensors" not in new
    assert all(state in (old, new) for state in states)
    assert states.count(old) >= 4
    assert (new in states) == (kind != "write")


def test_eval_can_run_again_after_a_kill_at_each_write(fault_library):
    run(*EVAL, "--out", "original", "--threshold", 1)
    failure_count = 0
    for _ in inject_each_fault(fault_library, "kill", [*EVAL, "--out", "out"]):
        failure_count += 1
        run(*EVAL, "--out", "out")
        assert get_modes().keys() == {"predictions.json", "report.html"}
    assert failure_count >= 2


def test_a_diverged_replacement_keeps_the_model_and_its_run():
    shutil.copytree(WORDS, "out")
    write_jsonl("recipe.json", [{"rate": 1e30, "batch": 4}])
    options = ["--from", "out", "--out", "out", "--overwrite", "--recipe", "recipe.json"]
    assert "diverged" in refusal("train", "data.jsonl", *options, "--save-minutes", 1e-9)
    assert read_files() == read_files(WORDS)


def test_a_killed_replacement_resumes_to_the_same_model(fault_library):
    shutil.copytree(TRANSFORMER, "original")
    arguments = [*TRAIN, "--out", "out", "--overwrite"]
    for _ in inject_each_fault(fault_library, "kill", arguments):
        if Path("out/.quoth-replacement/checkpoint.safetensors").exists():
            break
    assert read_files() == read_files("original")
    run(*TRAIN, "--out", "out", "--resume")
    run(*TRAIN, "--out", "expected")
    assert get_modes().keys() == read_files("expected").keys()
    assert read_files(excluded=RUN_FILES) == read_files("expected", RUN_FILES)


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        *((TRAIN, name) for name in ["config.json", "lexicon.safetensors", *sorted(RUN_FILES)]),
        (CALIBRATE, "config.json"),
        (CALIBRATE, "weights.safetensors"),
        (EVAL, "predictions.json"),
        (EVAL, "report.html"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_foreign_file_is_never_replaced(arguments, name):
    Path("out").mkdir()
    Path("out", name).write_text('{\n  "mine": "text"\n}\n')
    expected = read_files()
    overwrite = [] if arguments is EVAL else ["--overwrite"]
    assert f"{name} was not written by Quoth" in refusal(*arguments, "--out", "out", *overwrite)
    assert read_files() == expected


def test_inputs_in_the_output_directory_are_never_replaced():
    shutil.copytree(WORDS, "out")
    shutil.copy("data.jsonl", "out/metrics.jsonl")
    expected = read_files()
    options = [*TRAIN[2:], "--out", "out", "--overwrite"]
    assert "metrics.jsonl" in refusal("train", "out/metrics.jsonl", *options)
    assert "--teacher" in refusal("train", "data.jsonl", *options, "--teacher", "out/.")
    assert read_files() == expected


def test_eval_leaves_its_input_and_edited_predictions_unchanged():
    run(*EVAL, "--out", "out")
    path = Path("out/predictions.json")
    edited = json.dumps(json.loads(path.read_text()) | {"extra": "answer"}, indent=2) + "\n"
    path.write_text(edited)
    assert "predictions.json" in refusal(*EVAL, "--out", "out")
    run("eval", "data.jsonl", "--predictions", path, "--out", "out")
    assert "predictions.json on data.jsonl" in Path("out/report.html").read_text()
    assert "predictions.json" in refusal(*EVAL, "--out", "out")
    assert path.read_text() == edited


@pytest.mark.parametrize("arguments", [TRAIN, CALIBRATE, EVAL], ids=lambda value: value[0])
def test_new_files_are_private_and_replaced_files_keep_their_mode(arguments):
    run(*arguments, "--out", "out", umask=0o022)
    assert set(get_modes().values()) == {0o600}
    for path in Path("out").iterdir():
        path.chmod(0o664)
    run(*arguments, "--out", "out", *([] if arguments is EVAL else ["--overwrite"]), umask=0o022)
    assert set(get_modes().values()) == {0o664}


def test_resume_needs_a_checkpoint_or_a_starting_point():
    assert "no checkpoint" in refusal("train", "data.jsonl", "--out", "out", "--resume")
    assert not Path("out").exists()


def test_resume_checks_from():
    run(*TRAIN, "--out", "out", "--resume")
    run(*TRAIN, "--out", "out", "--resume")
    shutil.copytree("out", "same-architecture")
    for other in (TRANSFORMER, "same-architecture"):
        options = ["--out", "out", "--resume", "--from", other]
        assert "another --from" in refusal("train", "data.jsonl", *options)


def test_resume_checks_vectors(tiny):
    run(*tiny, "--out", "out", "--max-steps", 1)
    Path("vectors.txt").write_text("the 0.1 0.2\nwho 0.3 0\n")
    options = ["--out", "out", "--resume", "--vectors", "vectors.txt"]
    assert "another --vectors" in refusal(*tiny, *options)
