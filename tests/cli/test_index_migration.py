"""An index of format 1 keeps everything that it held."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from index_support import count_changes, list_indexed_texts, search, update_index, write_files
from support import ROOT, P, Q, ask

STORED_TEXTS = {"Firms.\nZoë knows them all.", P}


@pytest.fixture(autouse=True)
def _copy_format_1_index(scratch):
    """Its one file, notes/firms.md, does not exist."""
    shutil.copyfile(ROOT / "tests/fixtures/formats/index-1.db", "i.db")
    set_stored_path("gone/notes/firms.md")


def execute_sql(sql, *parameters):
    with closing(sqlite3.connect("i.db")) as database, database:
        return database.execute(sql, parameters).fetchall()


def set_stored_path(path):
    execute_sql("UPDATE files SET path = ?", str(Path(path).absolute()))


@pytest.mark.parametrize("journal_mode", ["DELETE", "WAL"])
def test_asking_migrates_in_place(journal_mode):
    execute_sql(f"PRAGMA journal_mode = {journal_mode}")
    best = search("creator of a company", "--index", "i.db")[0]
    assert best["embedding_score"] > 0.1
    assert execute_sql("PRAGMA user_version") == [(2,)]
    assert execute_sql("PRAGMA journal_mode") == [("delete",)]
    assert list_indexed_texts() == STORED_TEXTS


@pytest.mark.parametrize("journal_mode", ["DELETE", "WAL"])
def test_a_read_only_index_is_asked_without_being_changed(journal_mode):
    execute_sql(f"PRAGMA journal_mode = {journal_mode}")
    for name in ("media", "tmp"):
        Path(name).mkdir()
    file = Path(shutil.copy("i.db", "media"))
    file.chmod(0o444)
    file.parent.chmod(0o555)
    result = ask(Q, "--index", file, env={"TMPDIR": str(Path("tmp").absolute())})
    file.parent.chmod(0o755)
    assert file.read_bytes() == Path("i.db").read_bytes()
    assert list(Path("tmp").iterdir()) == []
    assert result == ask(Q, "--index", "i.db")
    assert result["answer"] == "Mira Okafor"


def test_indexing_other_files_keeps_the_old_passages():
    write_files({"more/a.txt": "Tom founded Vela."})
    assert count_changes("more") == [1, 0, 0]
    assert list_indexed_texts() == STORED_TEXTS | {"Tom founded Vela."}
    assert [path["passages"] for path in update_index("--list")["paths"]] == [2, 1]
    assert update_index("--remove", "gone")["passages"] == 1
    assert b"kafor" not in Path("i.db").read_bytes()


def test_an_old_file_is_read_again_and_gains_headings():
    write_files({"gone/notes/firms.md": f"# Firms\n\n## Lumen\n\n{P}"})
    assert P in list_indexed_texts()
    assert count_changes("gone") == [1, 0, 0]
    assert search(Q, "--index", "i.db")[0]["headings"][-1] == "Lumen"


def test_an_old_file_behind_a_repointed_link_is_forgotten():
    write_files({"v1/firms.md": P, "v2/firms.md": "Tom founded Vela."})
    set_stored_path("v1/firms.md")
    Path("notes").symlink_to("v2")
    assert count_changes("notes") == [1, 0, 1]
