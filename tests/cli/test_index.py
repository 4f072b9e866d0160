"""Creating, updating and asking an index."""

import json
import os
import random
import shutil
import signal
import sqlite3
import stat
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from index_support import count_changes, make_filler, search, update_index, write_files
from sample_documents import column, write_pdf
from support import P, Q, ask, command, refusal, run

FILLER_COUNT = 30


@pytest.fixture
def docs():
    write_files(
        {
            "docs/river.txt": make_filler(FILLER_COUNT),
            "docs/firms.txt": f"🚀 Zoë is here.\r\n\r\nIt is old.\r\n{P}",
        }
    )


def start_indexer(*paths):
    arguments = command("index", *paths, "--index", "i.db", "--threads", 1)
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def check_integrity():
    with closing(sqlite3.connect("i.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        database.execute("INSERT INTO terms(terms, rank) VALUES('integrity-check', 1)")


@pytest.mark.parametrize("name", ["firms.txt", "firms.md", "firms.pdf"])
def test_an_index_gives_the_same_result_as_its_files(docs, name):
    Path("docs/firms.txt").rename(f"docs/{name}")
    if name.endswith("pdf"):
        write_pdf(f"docs/{name}", [column(50, 50, "It is old, and"), column(50, 50, "so " + P)])
    passage_count = update_index("docs")["passages"]
    result = ask(Q, "--index", "i.db")
    assert result == ask(Q, "docs")
    assert "Mira Okafor" in result["answer"]
    assert result["passages_total"] == passage_count == FILLER_COUNT + 1


def test_an_update_reads_changed_files_and_forgets_deleted_ones(docs):
    assert count_changes("docs") == [2, 0, 0]
    assert count_changes("./docs/../docs/") == [0, 2, 0]
    file = Path("docs/firms.txt")
    status = file.stat()
    file.write_bytes(file.read_bytes().replace(b"Mira", b"Nora"))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert count_changes("docs") == [1, 1, 0]
    assert ask(Q, "--index", "i.db")["answer"] == "Nora Okafor"
    file.unlink()
    assert count_changes("docs") == [0, 1, 1]
    result = ask(Q, "--index", "i.db")
    assert (result["abstained"], result["passages_total"]) == (True, FILLER_COUNT)
    check_integrity()


@pytest.mark.parametrize("other_count", [0, 500])
def test_a_deleted_files_text_and_name_are_erased(docs, other_count):
    Path("docs/more.txt").write_text(make_filler(other_count, 1))
    update_index("docs")
    assert b"kafor" in Path("i.db").read_bytes()
    Path("docs/firms.txt").unlink()
    update_index("docs")
    assert not any(text in Path("i.db").read_bytes() for text in (b"kafor", b"firm"))


def test_a_file_that_changes_to_invalid_text_is_forgotten(docs):
    update_index("docs")
    Path("docs/firms.txt").write_bytes(b"caf\xe9")
    assert "firms.txt" in run("index", "docs", "--index", "i.db").stderr
    assert b"kafor" not in Path("i.db").read_bytes()


def test_an_index_inside_its_directory_is_not_indexed(docs):
    for _ in range(2):
        assert update_index("docs", file="docs/file:i.db")["files_unreadable"] == 0


def test_a_file_name_may_hold_any_bytes():
    name = os.fsdecode(b"docs/caf\xe9 \xed\xa0\x80\xf0.txt")
    write_files({name: P})
    update_index("docs")
    assert ask(Q, "--index", "i.db")["answer"] == "Mira Okafor"


@pytest.mark.parametrize(
    "question",
    ['Who "founded Lumen?', "Who founded NOT Lumen*", "text: OR (Lumen) ^founded -x'; --", "???"],
)
def test_a_question_is_never_query_syntax(docs, question):
    update_index("docs")
    passages = search(question, "--index", "i.db")
    assert passages == search(question, "docs")
    assert (passages[0]["lexical_score"] == 1) == ("Lumen" in question)


def kill_during_commit(process):
    """Returns whether it was killed with the file partly written, and a journal to undo that."""
    initial_size = Path("i.db").stat().st_size
    journal = Path("i.db-journal")
    while process.poll() is None:
        process.send_signal(signal.SIGSTOP)
        if journal.exists() and Path("i.db").stat().st_size > initial_size:
            process.kill()
            process.wait()
            return journal.exists()
        process.send_signal(signal.SIGCONT)
        time.sleep(0.0002)
    return False


def test_a_kill_during_a_commit_leaves_the_previous_state(docs):
    passage_count = update_index("docs")["passages"]
    shutil.copy("i.db", "before.db")
    write_files({f"docs/z{i}.txt": make_filler(60, i + 1) for i in range(100)})
    for _ in range(20):
        shutil.copy("before.db", "i.db")
        with start_indexer("docs") as process:
            if kill_during_commit(process):
                break
    else:
        pytest.fail("no kill landed during a commit")
    assert stat.S_IMODE(Path("i.db-journal").stat().st_mode) == 0o600

    Path("media").mkdir()
    for name in ("i.db", "i.db-journal"):
        Path(shutil.copy(name, "media")).chmod(0o400)
    for file in ("media/i.db", "i.db"):
        result = ask(Q, "--index", file)
        assert (result["answer"], result["passages_total"]) == ("Mira Okafor", passage_count)
    check_integrity()
    assert update_index("docs")["passages"] == passage_count + 100 * 60


def test_concurrent_indexers_succeed_and_searches_see_whole_files():
    write_files({f"docs/{i}.txt": make_filler(3, i) for i in range(1100)})
    write_files({"other/firms.txt": make_filler(3, 2000)})
    processes = [start_indexer(path) for path in ("docs", "docs", "other", "other")]
    totals = set()
    while any(process.poll() is None for process in processes) or not totals:
        arguments = command("search", "river", "--index", "i.db", "--json")
        done = subprocess.run(arguments, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            totals.add(json.loads(done.stdout)["passages_total"])
        else:
            assert "is empty" in done.stderr or "there is no index" in done.stderr
            assert not totals
            assert all(process.poll() in (None, 0) for process in processes)
    assert [process.communicate()[1].count("quoth:") for process in processes] == [0] * 4
    assert [process.returncode for process in processes] == [0] * 4
    assert all(total % 3 == 0 for total in totals)
    assert update_index("docs")["passages"] == 3 * 1101
    check_integrity()


def test_a_new_index_is_private_and_an_existing_one_keeps_its_mode(docs):
    update_index("docs", umask=0)
    assert stat.S_IMODE(Path("i.db").stat().st_mode) == 0o600
    Path("i.db").chmod(0o640)
    Path("docs/firms.txt").unlink()
    update_index("docs")
    assert stat.S_IMODE(Path("i.db").stat().st_mode) == 0o640
    assert [file.name for file in Path().glob("i.db*")] == ["i.db"]


def test_another_file_is_never_overwritten(docs):
    Path("notes.txt").write_text(P * 10)
    with closing(sqlite3.connect("other.db")) as database:
        database.execute("CREATE TABLE mine(x)")
    for name in ("notes.txt", "other.db"):
        original = Path(name).read_bytes()
        assert "not a Quoth index" in refusal("index", "docs", "--index", name)
        assert Path(name).read_bytes() == original
    assert "quoth index" in refusal("ask", Q, "--index", "none.db")
    assert not Path("none.db").exists()


def test_a_newer_truncated_or_altered_index_is_an_error(docs):
    update_index("docs")
    original = Path("i.db").read_bytes()
    for corrupt, message in [
        (original[:63] + b"\x03" + original[64:], "format 3"),
        (original[: len(original) // 2], "damaged"),
        (original.replace(b"Mira Okafor", b"Nora Okafor"), "checksum"),
    ]:
        Path("i.db").write_bytes(corrupt)
        assert message in refusal("ask", Q, "--index", "i.db")
    generator = random.Random(1)
    for _ in range(20):
        corrupt = bytearray(original)
        for _ in range(60):
            corrupt[generator.randrange(100, len(corrupt))] = generator.randrange(256)
        Path("i.db").write_bytes(corrupt)
        done = subprocess.run(
            command("ask", Q, "--index", "i.db"), capture_output=True, check=False
        )
        assert done.returncode == 1 or done.stdout.startswith((b"Mira Okafor", b"No answer"))


def test_an_sql_error_is_not_reported_as_corruption(docs):
    update_index("docs")
    with closing(sqlite3.connect("i.db")) as database:
        database.execute("ALTER TABLE totals RENAME TO other")
    message = refusal("ask", Q, "--index", "i.db")
    assert "no such table" in message
    assert "delete" not in message
    assert "damaged" not in message


def test_brackets_in_a_path_are_part_of_its_name():
    texts = {"[old,new]": P, "old": "Tom Reed founded Lumen.", "[1]": "It rained."}
    write_files({f"{name}/a.txt": text for name, text in texts.items()})
    run("index", "[1]", "--index", "i.db", "[old,new]")
    for result in ask(Q, "[1]", "[old,new]"), ask(Q, "--index", "i.db"):
        assert (result["source"], result["passages_total"]) == ("[old,new]/a.txt", 2)
    assert update_index("--remove", "[old,new]")["passages"] == 1


def test_an_empty_directory_file_or_index_is_an_error():
    Path("empty").mkdir()
    write_files({"blank/a.txt": " \n"})
    Path("zero.db").touch()
    update_index("blank")
    for name in ("ask", "search"):
        for arguments in (["empty"], ["blank"], ["--index", "zero.db"], ["--index", "i.db"]):
            assert "empty" in refusal(name, Q, *arguments).replace("directory empty", "")
    assert "is empty" in run("index", "empty", "--index", "i.db", status=1).stderr


def test_paths_are_listed_refreshed_and_removed(docs):
    assert "files or directories" in refusal("index", "--index", "i.db", status=2)
    assert not Path("i.db").exists()
    write_files({"notes/a.txt": "Tom founded Vela."})
    update_index("docs", "notes")
    assert update_index("--list")["paths"] == [
        {"path": str(Path("docs").absolute()), "files": 2, "passages": FILLER_COUNT + 1},
        {"path": str(Path("notes").absolute()), "files": 1, "passages": 1},
    ]
    write_files({"notes/b.txt": "Ana founded Orbit."})
    Path("docs/river.txt").unlink()
    report = update_index(file="../i.db", cwd="notes")
    assert (report["files_read"], report["files_forgotten"], report["passages"]) == (1, 1, 3)

    shutil.rmtree("docs")
    done = run("index", "--index", "i.db", "--json")
    assert "--remove" in done.stderr
    assert json.loads(done.stdout)["passages"] == 3
    assert update_index("--remove", "docs") == {"files_forgotten": 1, "passages": 2}
    assert not any(text in Path("i.db").read_bytes() for text in (b"kafor", b"/docs"))
    assert "no files" in run("index", "--index", "i.db", "--remove", "docs", status=1).stderr
    assert "--remove" in refusal("index", "notes", "--index", "i.db", "--remove", "a", status=2)
