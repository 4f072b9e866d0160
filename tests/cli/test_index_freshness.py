"""An index loses nothing that is only unavailable, and quotes nothing that has been removed."""

import json
import os
import shutil
import subprocess
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

from index_support import count_changes, list_indexed_texts, search, update_index, write_files
from sample_documents import column, write_pdf
from support import P, Q, ask, command, refusal, run

OTHER = "Tom Reed founded Vela in 1990."
REVISED = P.replace("Mira", "Nora")


@pytest.mark.parametrize("mount_point_remains", [False, True])
def test_an_unavailable_directory_is_kept(mount_point_remains):
    write_files({"share/a.txt": P, "local/b.txt": OTHER})
    update_index("share")
    Path("share").rename("off")
    if mount_point_remains:
        Path("share").mkdir()
    assert count_changes("local") == [1, 0, 0]
    assert "share" in refusal("index", "share", "local", "--index", "i.db")
    done = run("ask", Q, "--index", "i.db")
    assert done.stdout.startswith("Mira Okafor")
    assert "share/a.txt is unavailable" in done.stderr


def test_an_empty_mount_point_within_the_given_directory_is_kept():
    write_files({"mnt/share/a.txt": P, "mnt/b.txt": OTHER})
    update_index("mnt/share")
    Path("mnt/share/a.txt").unlink()
    assert "mnt/share is missing or empty" in run("index", "mnt", "--index", "i.db").stderr
    assert list_indexed_texts() == {P, OTHER}
    Path("mnt/share").rmdir()
    assert count_changes("mnt") == [0, 1, 1]


def test_only_the_given_paths_are_pruned():
    write_files({"a/1.txt": P, "a/2.txt": "It rained.", "ab/1.txt": OTHER, "ab/2.txt": "It froze."})
    update_index("a", "ab")
    Path("a/2.txt").unlink()
    Path("ab/2.txt").unlink()
    assert count_changes("a") == [0, 1, 1]
    assert b"froze" in Path("i.db").read_bytes()


def test_a_hidden_file_that_was_named_survives_indexing_its_directory():
    write_files({"docs/.notes": P, "docs/b.txt": OTHER})
    update_index("docs/.notes")
    assert count_changes("docs") == [1, 1, 0]


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_missing_pdftotext_erases_nothing(is_changed):
    write_files({"docs/b.txt": OTHER})
    write_pdf("docs/a.pdf", [column(50, 50, P)])
    update_index("docs")
    os.utime("docs/a.pdf", (1, 1))
    if is_changed:
        write_pdf("docs/a.pdf", [column(50, 50, REVISED)])
    done = run("index", "docs", "--index", "i.db", "--json", env={"PATH": ""})
    assert "pdftotext" in done.stderr
    assert json.loads(done.stdout)["passages"] == 2
    assert list_indexed_texts(env={"PATH": ""}) == ({OTHER} if is_changed else {P, OTHER})
    assert count_changes("docs") == [1, 1, 0]


def test_a_repointed_link_replaces_its_old_target():
    write_files({"v1/p.txt": P, "v2/p.txt": REVISED})
    Path("current").symlink_to("v1")
    update_index("current")
    Path("current").unlink()
    Path("current").symlink_to("v2")
    assert ask(Q, "--index", "i.db")["source"] == "v1/p.txt"
    assert count_changes("current") == [1, 0, 1]
    assert list_indexed_texts() == {REVISED}


def test_a_repointed_link_keeps_a_target_that_was_given_too():
    write_files({"v1/p.txt": P, "v2/p.txt": REVISED})
    Path("current").symlink_to("v1")
    update_index("current", "v1")
    Path("current").unlink()
    Path("current").symlink_to("v2")
    assert count_changes("current") == [1, 0, 0]


def test_a_deleted_links_target_is_forgotten():
    write_files({"docs/.store/p.txt": P, "docs/b.txt": OTHER})
    Path("docs/p.txt").symlink_to(".store/p.txt")
    assert count_changes("docs") == [2, 0, 0]
    Path("docs/p.txt").unlink()
    assert count_changes("docs") == [0, 1, 1]


@pytest.mark.parametrize("target", ["../docs-private", "../docs-private/p.txt"])
def test_a_link_out_of_the_directory_is_skipped_unless_it_is_named(target):
    write_files({"docs-private/p.txt": P, "docs/b.txt": OTHER})
    Path("docs/link").symlink_to(target)
    done = run("ask", Q, "docs", "--json")
    assert json.loads(done.stdout)["passages_total"] == 1
    assert "skipped docs/link" in done.stderr
    assert "skipped docs/link" in run("index", "docs", "--index", "i.db").stderr
    assert list_indexed_texts() == {OTHER}
    assert ask(Q, "docs/link")["answer"] == "Mira Okafor"


def test_a_changed_file_is_quoted_only_where_it_is_unchanged():
    write_files({"docs/a.md": f"# Lumen\n\n{P}\n\n# Vela\n\n{OTHER}\n"})
    update_index("docs")
    os.utime("docs/a.md", (1, 1))
    assert run("ask", Q, "--index", "i.db").stderr == ""
    write_files({"docs/a.md": f"# Lumen\n\n{REVISED}\nIt grew.\n\n# Vela\n\n{OTHER}\n"})
    done = run("ask", Q, "--index", "i.db")
    assert "Mira" not in done.stdout
    assert done.stderr.count("docs/a.md has changed") == 1
    actual, expected = (
        ask("Who founded Vela?", *paths) for paths in (["--index", "i.db"], ["docs"])
    )
    assert actual["answer"] == "Tom Reed"
    assert all(actual[key] == expected[key] for key in ("line", "start", "byte_start"))


def test_a_deleted_file_is_not_quoted_and_its_copy_is():
    write_files({"docs/lumen.txt": P, "docs/z.txt": P})
    update_index("docs")
    assert ask(Q, "--index", "i.db")["source"] == "docs/lumen.txt"
    Path("docs/lumen.txt").unlink()
    done = run("ask", Q, "--index", "i.db", "--json")
    assert json.loads(done.stdout)["source"] == "docs/z.txt"
    assert "docs/lumen.txt has been deleted" in done.stderr


@pytest.mark.parametrize("directory", [".", "a", "b"])
def test_every_source_opens_from_the_working_directory(directory):
    write_files({"a/p.txt": P, "b/p.txt": OTHER})
    for name in "ab":
        update_index(".", file="../i.db", cwd=name)
    passages = search(Q, "--index", Path("i.db").absolute(), cwd=directory)
    assert [Path(directory, passage["source"]).read_text() for passage in passages] == [P, OTHER]


@contextmanager
def serve_index():
    """Yields a function that returns the server's answer to Q."""
    arguments = command("serve", "--port", 0, "--index", "i.db")
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[-1].rstrip("/") + "/v1/answer"
            body = json.dumps({"question": Q}).encode()
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def request_answer():
                with opener.open(url, body, timeout=300) as response:
                    return json.load(response)["answer"]

            yield request_answer
        finally:
            process.terminate()


def test_the_file_is_complete_and_erased_while_a_server_holds_it_open():
    write_files({"docs/a.txt": P, "docs/b.txt": OTHER})
    update_index("docs")
    with serve_index() as request_answer:
        write_files({"docs/c.txt": "It rained."})
        update_index("docs")
        assert request_answer() == "Mira Okafor"
        Path("docs/a.txt").unlink()
        write_files({"docs/d.txt": "Nora Lund founded Lumen in 1987."})
        update_index("docs")
        assert not any(b"kafor" in file.read_bytes() for file in Path().glob("i.db*"))
        assert ask(Q, "--index", shutil.copy("i.db", "copy.db"))["answer"] == "Nora Lund"
        assert request_answer() == "Nora Lund"


@pytest.mark.parametrize("replace", [os.replace, shutil.copyfile])
def test_a_server_follows_a_replaced_index(replace):
    write_files({"old/a.txt": P, "new/a.txt": REVISED})
    update_index("old")
    update_index("new", file="new.db")
    with serve_index() as request_answer:
        assert request_answer() == "Mira Okafor"
        replace("new.db", "i.db")
        assert request_answer() == "Nora Okafor"
