"""The inputs that features.py times, at three sizes, all made from one file of questions."""

import html
import itertools
import json
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sample_documents import column, paragraph, write_docx, write_pdf

FORMATS = ["txt", "md", "html", "docx", "pdf"]
# Questions, and paragraphs in a document.
SIZES = {"small": (10, 1), "large": (250, 500), "10x": (2500, 5000)}


@dataclass
class Workload:
    directory: Path
    rows: list[dict[str, Any]]

    def document(self, ending: str) -> Path:
        return self.directory / f"document.{ending}"


def write_documents(work: Workload, texts: list[str]) -> None:
    marked = [html.escape(text) for text in texts]
    work.document("txt").write_text("\n\n".join(texts))
    work.document("md").write_text("".join(f"## Part\n\n{text}\n\n" for text in texts))
    work.document("html").write_text("".join(f"<h2>Part</h2><p>{text}</p>\n" for text in marked))
    write_docx(work.document("docx"), "".join(map(paragraph, marked)))
    printable = (
        text.encode("ascii", "ignore").decode().translate(dict.fromkeys(b"()\\")) for text in texts
    )
    lines = [line for text in printable for line in [*textwrap.wrap(text, 100), ""]]
    pages = [column(50, 50, *lines[first : first + 58]) for first in range(0, len(lines), 58)]
    write_pdf(work.document("pdf"), pages)


def write_workloads(data: Path, directory: Path) -> list[Workload]:
    rows = [
        entry | {"context": part["context"]}
        for article in json.loads(data.read_text())["data"]
        for part in article["paragraphs"]
        for entry in part["qas"]
    ]
    contexts = dict.fromkeys(" ".join(row["context"].split()) for row in rows)
    made = []
    for name, (questions, paragraphs) in SIZES.items():
        work = Workload(directory / name, rows[:questions])
        work.directory.mkdir()
        (work.directory / "rows.jsonl").write_text(
            "".join(json.dumps(row) + "\n" for row in work.rows)
        )
        pairs = (
            [" ".join(row[key].split()) for key in ("question", "context")] for row in work.rows
        )
        (work.directory / "pairs.tsv").write_text("".join("\t".join(pair) + "\n" for pair in pairs))
        # Numbered, since equal passages are read once.
        numbered = zip(range(paragraphs), itertools.cycle(contexts), strict=False)
        write_documents(work, [f"Note {number}: {text}" for number, text in numbered])
        made.append(work)
    return made
