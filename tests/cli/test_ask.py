import itertools
import os
import random
import unicodedata
from pathlib import Path

import pytest

from support import PLAIN_DEVICE, ROOT, P, Q, ask, batch, jsonl, refusal, run, unrelated


def assert_quotes(result, text):
    for span in [result, *result["candidates"]]:
        assert text[span["start"] : span["end"]] == span["answer"]
        assert text.encode()[span["byte_start"] : span["byte_end"]].decode() == span["answer"]
        assert span["answer"] in span["sentence"]
        assert 0 <= span["score"] <= 1


def test_the_readme_example():
    result = ask("When did the bridge open?", ROOT / "examples")
    assert (result["answer"], Path(result["source"]).name, result["line"]) == (
        "14 May 1932",
        "bridge.txt",
        3,
    )
    assert run("ask", "When did the bridge open?", ROOT / "examples").stdout.startswith(
        "14 May 1932\n"
    )


def test_abstains_and_still_gives_guesses():
    result = ask("Who won the chess tournament?", ROOT / "examples")
    assert (result["answer"], result["abstained"], len(result["candidates"])) == ("", True, 1)
    assert not ask("Who won the chess tournament?", ROOT / "examples", "--always-answer")[
        "abstained"
    ]
    assert ask(Q, "--context", P, "--threshold", 1)["abstained"]


@pytest.mark.parametrize(
    "before", ["🚀 ", "• ", "🇳🇿 ", "Zoe\u0308 was in Ko\u0308ln. ", "👩\u200d🚀🇳🇿 Go. ", "\ufeff"]
)
def test_offsets_after_wide_characters(before):
    Path("é.txt").write_text(before + P)
    result = ask(Q, "é.txt", "--top-k", 50)
    assert result["answer"] == "Mira Okafor"
    assert_quotes(result, before + P)
    for span in result["candidates"]:
        assert not unicodedata.combining((before + P + " ")[span["end"]])


@pytest.mark.parametrize("separator", [" ", "\n\n"])
def test_finds_an_answer_after_70000_characters(separator):
    text = separator.join([*unrelated(1600), P])
    assert text.index(P) > 70_000
    result = ask(Q, "-", input=text)
    assert (result["answer"], result["sentence"]) == ("Mira Okafor", P)
    assert_quotes(result, text)


def test_an_answer_slid_across_window_edges_is_found_once():
    words = " ".join(unrelated(14)).split()
    texts = [" ".join([*words[:cut], ".", P, *unrelated(8, seed=1)]) for cut in range(1, 90)]
    rows = jsonl({"question": Q, "context": text} for text in texts)
    results = batch("--window", 64, "--overlap", 24, "--top-k", 5, "--always-answer", input=rows)
    for result, text in zip(results, texts, strict=True):
        assert result["answer"] == "Mira Okafor"
        assert sum("Okafor" in span["answer"] for span in result["candidates"]) == 1
        assert_quotes(result, text)


def test_top_k_changes_only_the_candidates():
    one, five, fifty = (ask(Q, "--context", P, "--top-k", k) for k in (1, 5, 50))
    assert one | {"candidates": []} == five | {"candidates": []} == fifty | {"candidates": []}
    assert five["candidates"] == fifty["candidates"][:5]
    spans = sorted((span["start"], span["end"]) for span in fifty["candidates"])
    assert all(left[1] <= right[0] for left, right in itertools.pairwise(spans))
    assert not any(P[at - 1 : at + 1].isalnum() for span in spans for at in span if 0 < at < len(P))


def test_the_same_winner_among_50_passages_in_any_order():
    scores = set()
    for seed in range(3):
        passages = [
            f"Heading {i}\n=========\n\n{text}" for i, text in enumerate([P, *unrelated(50)])
        ]
        random.Random(seed).shuffle(passages)
        result = ask(Q, "--context", "\n\n".join(passages))
        assert (result["answer"], result["passages_total"]) == ("Mira Okafor", 51)
        scores.add(result["score"])
    assert len(scores) == 1


def test_answers_and_sentences_stay_within_one_paragraph():
    result = ask(Q, "--context", f"ask for Anna\n\n{P}\n\nand (see) more", "--top-k", 50)
    assert (result["answer"], result["sentence"], result["passages_total"]) == ("Mira Okafor", P, 1)
    assert not any("\n" in span["sentence"] for span in result["candidates"])


@pytest.mark.parametrize("context", ["7", "[a,b]", "?", "-x"])
def test_a_tiny_context_gives_a_well_formed_result(context):
    result = ask("Is it up", f"--context={context}", "--always-answer")
    assert result["answer"] != ""
    assert result["passages_total"] == 1
    assert_quotes(result, context)


@pytest.mark.parametrize("context", ["", " \n\t", "\u200b"])
def test_a_blank_context_abstains(context):
    result = ask(Q, "--context", context, "--always-answer")
    assert (result["abstained"], result["candidates"]) == (True, [])


def test_japanese_never_gives_the_whole_text():
    text = "東京は日本の首都であり、世界有数の大都市である。" * 5
    result = ask("日本の首都はどこですか", "--context", text, "--always-answer")
    assert 0 < len(result["answer"]) <= 50
    assert text[result["start"] : result["end"]] == result["answer"]


def test_a_directory_is_read_past_empty_unreadable_hidden_and_looping_entries():
    Path("notes/.hidden").mkdir(parents=True)
    Path("notes/.hidden/secret.txt").write_text("Somebody else founded Lumen.")
    Path("notes/a-empty.txt").touch()
    Path("notes/b-latin.txt").write_bytes(b"caf\xe9")
    Path("notes/loop").symlink_to(".")
    os.mkfifo("notes/pipe")
    Path("notes/z.txt").write_bytes(b"Notes\r\n\r\n" + P.encode())
    result = ask(Q, "notes")
    assert (result["source"], result["line"], result["passages_total"]) == ("notes/z.txt", 3, 1)
    assert "b-latin.txt" in run("ask", Q, "notes").stderr


def test_a_document_cannot_steer_the_terminal():
    assert (
        "\x1b"
        not in run(
            "ask", Q, "--context", "Mira Okafor founded Lumen \x1b[2J in 1987.", "--always-answer"
        ).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" ", "--context", P], "empty"),
        (["word " * 500, "--context", P], "2000"),
        ([Q], "--context"),
        ([Q, "--context", P, "--window", 50, "--overlap", 60], "overlap"),
        ([Q, "--context", P, "--top-k", 0], "top-k"),
        ([Q, "--context", P, "--threshold", "nan"], "threshold"),
        ([Q, "--context", P, "--compute", "int4"], "int8"),
        ([Q, "--context", P, "--threads", -1], "threads"),
    ],
)
def test_wrong_usage(arguments, cause):
    assert cause in refusal("ask", *arguments, status=2)


def test_white_space_does_not_count_against_a_question():
    assert ask("Who founded" + " " * 30_000 + "Lumen?", "--context", P) == ask(Q, "--context", P)


def test_unreadable_files_are_named():
    Path("latin.txt").write_bytes(b"caf\xe9")
    Path("utf16.txt").write_text(P, encoding="utf-16")
    with Path("huge.txt").open("w") as huge:
        huge.truncate((256 << 20) + 1)
    for name, cause in [
        ("latin.txt", "byte 3"),
        ("utf16.txt", "UTF-8"),
        ("huge.txt", "256 MB"),
        ("gone.txt", "No such"),
    ]:
        message = refusal("ask", Q, name)
        assert name in message
        assert cause in message


def test_no_gpu_is_a_clear_error():
    assert "no GPU" in refusal(
        "ask", Q, "--context", P, "--device", "cuda", env={"CUDA_VISIBLE_DEVICES": ""}
    )


def test_the_engines_agree():
    native = ask(Q, "--context", P, "--compute", "fp32")
    assert ask(Q, "--context", P, "--device", PLAIN_DEVICE)["score"] == pytest.approx(
        native["score"], abs=1e-4
    )
    assert ask(Q, "--context", P)["score"] == pytest.approx(native["score"], abs=0.03)
