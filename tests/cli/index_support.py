"""What the tests of retrieval and indexes share."""

import json
from pathlib import Path

from support import run, unrelated


def write_files(contents):
    for name, text in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def make_filler(passage_count, seed=0):
    """Distinct paragraphs, each long enough to be one passage."""
    sentences = unrelated(9 * passage_count, seed)
    return "\n\n".join(
        f"Survey {seed} note {i} follows. " + " ".join(sentences[9 * i : 9 * i + 9]) + " It rains."
        for i in range(passage_count)
    )


def update_index(*arguments, file="i.db", **options):
    return json.loads(run("index", *arguments, "--index", file, "--json", **options).stdout)


def count_changes(*paths):
    report = update_index(*paths)
    return [report[f"files_{kind}"] for kind in ("read", "unchanged", "forgotten")]


def search(query, *arguments, **options):
    return json.loads(run("search", "--json", query, *arguments, **options).stdout)["passages"]


def list_indexed_texts(file="i.db", **options):
    return {passage["text"] for passage in search("x", "--index", file, "--top-k", 1000, **options)}
