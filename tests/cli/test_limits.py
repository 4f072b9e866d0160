"""Each stated limit gives its refusal within a gigabyte of memory."""

import gzip
import json
import resource
import subprocess
import zipfile
from pathlib import Path

import pytest

from sample_documents import WORD, write_docx
from support import P, Q, refusal, run

MEGABYTE = 1 << 20


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def capped(*arguments, call=refusal, **options):
    return call(*arguments, "--threads", 2, preexec_fn=cap_memory, **options)


def test_a_long_question():
    assert "2,000" in capped("ask", "x" * 2001, "--context", P, status=2).replace("2000", "2,000")


@pytest.mark.parametrize("name", ["big.txt", "big.md", "big.html", "big.pdf", "big.docx"])
def test_a_large_file(name):
    with Path(name).open("wb") as file:
        file.truncate(2000 * MEGABYTE)
    assert "256 MB" in capped("ask", Q, name)


def test_an_endless_pipe():
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as writer:
        assert "256 MB" in capped("ask", Q, "-", stdin=writer.stdout)


def test_an_archive_that_unpacks_to_too_much():
    with (
        zipfile.ZipFile("bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as part,
    ):
        part.write(f'<w:x xmlns:w="{WORD}">'.encode())
        for _ in range(257):
            part.write(b"<w:p/>".ljust(MEGABYTE))
    assert "256 MB" in capped("ask", Q, "bomb.docx")


def write_packed(name, opening, filler, closing):
    body = 400 * gzip.compress(filler.encode() * (MEGABYTE // len(filler)))
    Path(name).write_bytes(gzip.compress(opening.encode()) + body + gzip.compress(closing.encode()))
    return name


@pytest.mark.parametrize(
    ("opening", "filler", "closing"),
    [
        ('question,context\nQ,"', "word ", '"'),
        ('question,context\nQ,"', 80 * "w" + "\n", '"'),
        ('{"data": [{"paragraphs": [{"context": "', 'a \\"quoted\\" word\\n', '"}]}]}'),
    ],
)
def test_data_that_unpacks_to_too_much(opening, filler, closing):
    assert "256 MB" in capped("batch", write_packed("rows.gz", opening, filler, closing))


def test_the_rows_after_one_that_is_too_large_are_read():
    closing = f'"}}\n{json.dumps({"question": Q, "context": P})}\n'
    name = write_packed("rows.jsonl.gz", '{"question": "Q", "context": "', "word ", closing)
    first, second = map(json.loads, capped("batch", name, call=run, status=1).stdout.splitlines())
    assert "256 MB" in first["error"]
    assert second["answer"] == "Mira Okafor"


def test_deep_nesting():
    depth = 100_000
    Path("deep.json").write_text("[" * depth + "]" * depth)
    assert "256" in capped("eval", "deep.json")
    Path("deep.html").write_text("<div>" * depth + P)
    Path("deep.md").write_text(">" * depth + P)
    for name in ("deep.html", "deep.md", write_docx("deep.docx", "<w:p>" * depth)):
        assert "256" in capped("ask", Q, name)


def test_another_encoding():
    Path("latin.txt").write_bytes(b"a " * (100 * MEGABYTE) + b"caf\xe9")
    assert f"{200 * MEGABYTE + 3}" in capped("ask", Q, "latin.txt").replace(",", "")


@pytest.mark.parametrize("piece", ["x", "!", "7.", "\u0301", "東"])
def test_a_megabyte_with_no_white_space_is_read(piece):
    Path("solid.txt").write_text(piece * (MEGABYTE // len(piece.encode())) + "\n\n" + P)
    result = json.loads(capped("ask", Q, "solid.txt", "--json", call=run).stdout)
    assert result["answer"] == "Mira Okafor"
