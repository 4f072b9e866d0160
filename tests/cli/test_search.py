"""Hybrid retrieval, through the `search` command."""

import json
import math
import operator
import random
from pathlib import Path

import pytest

from index_support import make_filler, search, update_index, write_files
from support import ROOT, P, Q, ask, refusal, run

EMBEDDINGS = ROOT / "models" / "embeddings"


@pytest.fixture(params=["files", "index"])
def get_source(request):
    """Returns a function that gives the arguments for searching the directory `docs`."""

    def get_arguments():
        if request.param == "files":
            return ["docs"]
        update_index("docs")
        return ["--index", "i.db"]

    return get_arguments


def test_a_passage_with_no_word_of_the_question_is_found(get_source):
    expected = "Employees receive twelve weeks of paid leave after a birth or an adoption."
    write_files({"docs/a.txt": make_filler(40), "docs/b.txt": expected})
    best = search("time off for new baby", *get_source())[0]
    assert (best["text"], best["lexical_score"]) == (expected, 0)


def test_both_scores_see_the_heading_path(get_source):
    sections = {"Dentist": "The limit is $190.", "Hotels": "The limit is $240."}
    text = "".join(f"## {name}\n\n{body}\n\n" for name, body in sections.items())
    write_files({"docs/a.md": "# Expenses\n\n" + text})
    best, second = search("hotel", *get_source())
    assert (best["text"], best["line"], best["page"]) == (sections["Hotels"], 9, None)
    assert best["headings"][-2:] == ["Expenses", "Hotels"]
    assert (best["lexical_score"], second["lexical_score"]) == (1, 0)
    assert best["embedding_score"] > second["embedding_score"] + 0.2


def test_identical_passages_are_returned_once_under_the_best_heading(get_source):
    write_files({f"docs/{name}.txt": "The cap is $190." for name in ("berlin", "paris", "rome")})
    source = get_source()
    assert [passage["source"] for passage in search("cap in Paris", *source)] == ["docs/paris.txt"]
    result = ask("What is the cap in Paris?", *source, "--always-answer")
    assert (result["source"], result["passages_read"]) == ("docs/paris.txt", 1)


def test_text_in_another_language_is_ranked_by_its_words(get_source):
    generator = random.Random(1)
    words = ["".join(generator.choices("абвгдежзиклмнопрст", k=7)) for _ in range(300)]
    # Their letters, which are all that the English embeddings see, match the query better.
    distractors = [" ".join(["заводом", "доза", "вода"] * 9 + [word]) for word in words[:30]]
    expected = " ".join([*words[30:], "завод"][-60:])
    write_files({f"docs/{i}.txt": text for i, text in enumerate([*distractors, expected])})
    best, second = search("завод", *get_source())[:2]
    assert best["text"] == expected
    assert second["embedding_score"] > best["embedding_score"]
    assert best["score"] > 0.95


def test_a_large_index_ranks_as_its_files_do():
    vocabulary = (EMBEDDINGS / "vocab.txt").read_text().split()[1500:6000]
    generator = random.Random(1)
    for number in range(30):
        paragraphs = (" ".join(generator.choices(vocabulary, k=80)) + "." for _ in range(150))
        write_files({f"docs/{number}.txt": "\n\n".join(paragraphs)})
    update_index("docs")
    # Leaves a gap in the passages' ids.
    Path("docs/12.txt").unlink()
    assert update_index("docs")["passages"] > 4000
    for _ in range(3):
        query = " ".join(generator.choices(vocabulary, k=5))
        assert search(query, "--index", "i.db") == search(query, "docs")


def test_a_passage_is_found_after_50001_that_share_its_words():
    padding = "a " * 64
    sections = (f"The server {i} has a backup {padding}too." for i in range(50_001))
    expected = "The backup server is in Oslo."
    write_files({"docs/a.txt": "\n\n".join(sections), "docs/z.txt": expected})
    assert update_index("docs")["passages"] == 50_002
    best = search("Where is the backup server?", "--index", "i.db")[0]
    assert (best["text"], best["lexical_score"]) == (expected, 1)


def test_copies_do_not_crowd_out_other_passages():
    write_files({f"docs/{i}.txt": P for i in range(3000)} | {"docs/z.txt": make_filler(12)})
    update_index("docs")
    assert len({passage["text"] for passage in search(Q, "--index", "i.db")}) == 10


def load_reference_table():
    content = (EMBEDDINGS / "vectors.safetensors").read_bytes()
    header_size = int.from_bytes(content[:8], "little")
    header, data = json.loads(content[8 : 8 + header_size]), content[8 + header_size :]
    return [
        memoryview(data[slice(*header[name]["data_offsets"])]).cast(code)
        for name, code in (("vectors", "b"), ("scales", "f"))
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (P, "mira ok ##af ##or founded lu ##men in 1987 ."),
        ("CAFÉ\u2019s\tprice:\n$4—ok 🚀", "cafe \u2019 s price : $ 4 — ok"),
        ("company [CLS] company", "company [ cl ##s ] company"),
    ],
)
def test_the_embedding_score_matches_plain_arithmetic(text, tokens):
    vectors, scales = load_reference_table()
    vocabulary = (EMBEDDINGS / "vocab.txt").read_text().split("\n")

    def embed_tokens(tokens):
        ids = [vocabulary.index(token) for token in tokens.split()]
        sums = [sum(vectors[256 * i + j] * scales[i] for i in ids) for j in range(256)]
        return [value / math.hypot(*sums) for value in sums]

    [passage] = search("Who started the company?", "-", input=text)
    expected = sum(
        map(operator.mul, embed_tokens("who started the company ?"), embed_tokens(tokens))
    )
    assert passage["embedding_score"] == pytest.approx(expected, abs=0.003)


def test_search_prints_locations_and_refuses_bad_arguments():
    write_files({"docs/firms.txt": P, "docs/river.txt": make_filler(12)})
    lines = run("search", Q, "docs", "--top-k", 2).stdout.splitlines()
    assert lines[0].endswith(" docs/firms.txt:1 (firms)")
    assert (lines[1], len(lines)) == ("  " + P, 4)
    for arguments in (
        [Q],
        [Q, "docs", "--index", "i.db"],
        [" ", "docs"],
        [Q, "docs", "--top-k", 0],
    ):
        assert refusal("search", *arguments, status=2)
