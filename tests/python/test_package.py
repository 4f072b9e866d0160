"""The Python package, as built beside the program."""

import dataclasses
import doctest
import json
import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest

import quoth
from support import TRANSFORMERS, P, Q, ask, run, unrelated, write_jsonl


@pytest.fixture(scope="module")
def reader():
    return quoth.Reader()


def test_docstring_example_passes():
    assert doctest.testmod(quoth) == (0, 2)


def test_results_match_cli(reader):
    context = "🚀 Zoë left. " + P
    result = reader.ask(Q, context, top_k=3)
    assert dataclasses.asdict(result) == ask(Q, "--context", context, "--top-k", 3)
    assert context[result.start : result.end] == "Mira Okafor"


def test_invalid_pair_does_not_stop_a_batch(reader):
    pairs = ((question, f"{filler} {P}") for filler in unrelated(300) for question in (Q, " "))
    results = reader.ask_many(pairs)
    assert {result.answer for result in results[::2]} == {"Mira Okafor"}
    assert [type(result) for result in results[1::2]] == [quoth.UsageError] * 300


def test_invalid_arguments_raise(reader):
    with pytest.raises(quoth.UsageError, match="empty"):
        reader.ask("", P)
    with pytest.raises(ValueError, match="top_k"):
        reader.ask(Q, P, top_k=0)
    with pytest.raises(TypeError, match="topk"):
        reader.ask(Q, P, topk=2)
    with pytest.raises(TypeError, match="read_documents"):
        reader.ask(Q, Path("notes.txt"))
    with pytest.raises(UnicodeEncodeError):
        reader.ask(Q, "\udc80")
    with pytest.raises(quoth.Error, match="not a model"):
        quoth.Reader("nowhere")


def test_files_and_indexes_report_source_and_line(reader):
    Path("docs").mkdir()
    name = "docs/caf\udce9.md"
    Path(name).write_text(f"# Firms\n\nSome are old.\n\n\n{P}")
    Path("docs/bad.txt").write_bytes(b"\xff")
    with pytest.warns(quoth.UnreadableWarning, match="bad.txt"):
        from_files = reader.ask(Q, quoth.read_documents(Path("docs")))
    progress_calls = []
    report = quoth.Index.update(
        "i.db", "docs", progress=lambda *counts: progress_calls.append(counts)
    )
    assert (report.files_read, len(report.problems), progress_calls[-1]) == (1, 1, (2, 2))
    index = pickle.loads(pickle.dumps(quoth.Index("i.db")))
    assert len(index) == 1
    for result in (from_files, reader.ask(Q, index)):
        assert (result.answer, result.source, result.line) == ("Mira Okafor", name, 6)


def test_ask_releases_the_gil(reader):
    context, started, iteration_count = "\n\n".join(unrelated(2000)), threading.Event(), 0

    def read():
        started.set()
        return reader.ask(Q, context, passages=0)

    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read)
        started.wait()
        while not reading.done():
            iteration_count += not threading.Event().wait(0.001)
    assert iteration_count > 10


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_reader_can_be_sent_to_other_processes(reader, method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(reader.ask, Q, P).result() == reader.ask(Q, P)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_child_can_use_and_drop_inherited_reader():
    readers = [quoth.Reader(threads=3)]

    def child():
        assert readers.pop().ask(Q, P).answer == "Mira Okafor"

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(30)
    assert process.exitcode == 0


@pytest.mark.parametrize("kind", sorted(directory.name for directory in TRANSFORMERS.iterdir()))
def test_pipeline_matches_transformers(kind):
    answer = quoth.pipeline("question-answering", model=TRANSFORMERS / kind, compute="fp32")
    for case in json.loads((TRANSFORMERS / kind / "expected.json").read_text())["pipeline"]:
        expected = [
            one | {"score": pytest.approx(one["score"], rel=1e-3)} for one in case["answers"]
        ]
        assert answer(**case["call"]) == expected


def test_pipeline_accepts_each_input_shape():
    answer = quoth.pipeline("question-answering")
    one, pair = answer(question=Q, context=P), {"question": Q, "context": P}
    assert one["answer"] == "Mira Okafor"
    assert answer(Q, P) == answer(pair) == answer([pair]) == one
    assert answer([Q, Q], P) == answer([pair, pair], batch_size=8) == [one, one]


def test_evaluate_and_calibrate_match_the_commands():
    rows = [
        {
            "question": f"Who founded Firm{i + i % 2}?",
            "context": f"{text} Ana Ruiz founded Firm{i}.",
        }
        | {"answer": "" if i % 2 else "Ana Ruiz"}
        for i, text in enumerate(unrelated(80))
    ]
    data = write_jsonl("rows.jsonl", rows)
    expected = json.loads(run("eval", data, "--json", "--always-answer").stdout)
    assert quoth.evaluate(data, always_answer=True) == expected
    expected = json.loads(run("calibrate", data, "--json", "--out", "command").stdout)
    assert quoth.calibrate(data, out="python") == expected
    assert quoth.Reader("python").ask(Q, P) == quoth.Reader("command").ask(Q, P)
    with pytest.raises(quoth.UsageError, match="against"):
        quoth.evaluate(data, against="nothing")
