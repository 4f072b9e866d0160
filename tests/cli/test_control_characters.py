"""Control characters in file names and text never reach a terminal, and NUL is white space."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from support import ROOT, P, Q, batch, command, jsonl, run, write_jsonl

CONTROLS = "\x1b\x7f\x85\x9b\u200f\u2028\u202e\u2066"
NAME = f"a{CONTROLS}\nFORGED"
MODEL = ROOT / "tests" / "fixtures" / "formats" / "words-1"


def assert_sanitized(output):
    assert "FORGED" in output
    assert "\nFORGED" not in output
    assert not set(CONTROLS) & set(output)


@pytest.fixture(autouse=True)
def files():
    Path("notes").mkdir()
    Path("notes", f"{NAME}.txt").write_text(f"{P[:-1]} \x9b\u202e FORGED.")
    Path("broken").mkdir()
    Path("broken", f"{NAME}.docx").write_text("PK")
    rows = [
        {"id": NAME, "question": Q, "context": P, "answer": "absent"},
        {"id": "valid", "question": Q, "context": P, "answer": "Mira"},
    ]
    write_jsonl("data.jsonl", rows)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["ask", Q, "notes", "--always-answer"], 0),
        (["ask", Q, "notes", "--always-answer", "--json"], 0),
        (["ask", Q, NAME], 1),
        (["ask", Q, "broken"], 1),
        (["index", "broken", "--index", "index.db"], 1),
        (["extract", NAME], 1),
        (["batch", "data.jsonl"], 0),
        (["eval", NAME], 1),
        (["info", "--model", NAME], 1),
        (["info", NAME], 2),
        (["train", "data.jsonl", "--from", MODEL, "--out", NAME, "--max-steps", 1], 0),
    ],
)
def test_output_and_errors_are_sanitized(arguments, status):
    result = run(*arguments, status=status)
    assert_sanitized(result.stdout + result.stderr)


def test_invalid_utf8_in_a_file_name_is_replaced():
    assert "a\ufffdb" in run("extract", os.fsdecode(b"a\x9bb"), status=1).stderr


def test_extract_is_sanitized_on_a_terminal():
    controller, terminal = pty.openpty()
    subprocess.run(command("extract", f"notes/{NAME}.txt"), stdout=terminal, check=True)
    assert_sanitized(os.read(controller, 4096).decode())
    os.close(terminal)
    os.close(controller)


def test_json_escapes_preserve_the_value():
    assert batch("data.jsonl")[0]["id"] == NAME


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_nul_in_a_field_is_white_space(name):
    def write_data(space):
        row = {"question": Q, "context": f"  Notes.  {P}", "answer": "Mira Okafor"}
        row = {key: value.replace(" ", space) for key, value in row.items()}
        table = f"{','.join(row)}\n{','.join(row.values())}\n"
        Path(name).write_text(table if name.endswith(".csv") else jsonl([row]))
        return name

    expected = batch(write_data(" "), "--always-answer")
    assert batch(write_data("\0"), "--always-answer") == expected
    assert expected[0]["start"] == 10
    assert json.loads(run("eval", name, "--always-answer", "--json").stdout)["exact"] == 100
