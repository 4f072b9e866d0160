"""What is read from each kind of file, and where an answer is said to be."""

import os
import pty
import subprocess
import zipfile
from pathlib import Path

import pytest

from sample_documents import column, paragraph, write_docx, write_pdf
from support import TRANSFORMERS, P, Q, ask, command, refusal, run, unrelated


def text_of(name, content=None):
    if content is not None:
        Path(name).write_bytes(content.encode())
    return run("extract", name).stdout


def place_of_answer(name):
    result = ask(Q, name)
    assert text_of(name)[result["start"] : result["end"]] == result["answer"] == "Mira Okafor"
    return result["line"], result["page"]


MARKDOWN = """# History

Zoë wrote [this](http://example.com/x) and `that`:

- one *item*
- another

| Firm | Year |
|---|---|
| Vela | 1990 |

<div>Raw <script>var no;</script>text.</div>

The firm is old.
**Mira Okafor** founded
Lumen in 1987.
"""


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_markdown(mark, ending):
    assert text_of("A.MD", mark + MARKDOWN.replace("\n", ending)) == (
        "History.\nZoë wrote this and that:\none item.\nanother.\n"
        "Firm; Year.\nFirm: Vela; Year: 1990.\n\nRaw text.\n\n"
        f"The firm is old. {P}"
    )
    assert place_of_answer("A.MD") == (15, None)


HTML = """<!DOCTYPE html><html><head><title>Site</title><style>p {color: red}</style></head>
<body class="toc"><nav>Home</nav><div class="top navbar">Shop</div>
<script>document.write("<p>Ana founded Lumen.</p>")</script>
<h2>Caf&eacute; &amp; bar</h2><p>It was&nbsp;go<b>od</b>.<sup class="reference">[1]</sup>
<table><tr><th>Owner<td>Tom<tr><th>Opened<td><p>1950</table>
<p>The firm is old.
   Mira Okafor founded
   Lumen in 1987.
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_html(ending):
    assert text_of("page", HTML.replace("\n", ending)) == (
        f"Café & bar.\nIt was good.\nOwner: Tom.\nOpened: 1950.\n\nThe firm is old. {P}"
    )
    assert place_of_answer("page") == (7, None)


def test_tags_that_are_left_open_lose_no_text():
    assert text_of("a.md", "Use the <title> tag.\n\nOne<br>two.") == "Use the tag.\n\nOne two."
    assert text_of("a.html", "<p><font>Old." * 400) == "\n\n".join(["Old."] * 400)


def test_a_cell_is_never_given_another_columns_heading():
    table = "<table><tr><th>A<th>B<th>C<tr><td colspan=2>1<td>2"
    table += "<tr><td rowspan=2>3<td>4<td>5<tr><td>6<td>7"
    assert text_of("t.html", table) == (
        "A; B; C.\nA: 1; B: 1; C: 2.\nA: 3; B: 4; C: 5.\nA: 3; B: 6; C: 7."
    )


def test_docx():
    styles = '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
    cells = ["".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in ("AB", "12")]
    body = [
        paragraph("Is it old?", properties='<w:pStyle w:val="Titre1"/>'),
        paragraph("Mira Oka", "for ", "<w:del><w:r><w:t>never </w:t></w:r></w:del>", P[12:]),
        paragraph("An item", properties="<w:numPr/>"),
        f"<w:tbl><w:tr><w:trPr><w:tblHeader/></w:trPr>{cells[0]}</w:tr><w:tr>{cells[1]}</w:tr></w:tbl>",
    ]
    write_docx("a.docx", "".join(body), styles=styles, footnotes=paragraph("A note."))
    assert text_of("a.docx") == f"Is it old?\n{P}\nAn item.\nA; B.\nA: 1; B: 2.\n\nA note."
    assert place_of_answer("a.docx") == (None, None)


def test_pdf_columns_hyphens_ligatures_and_pages():
    left = [
        "The town has a well-known bank. It is an",
        "old one, and its \x01rst owner was a well-",
    ]
    left += ["known man of the hills, who gave an exam-"]
    right = [
        "ple to the other traders of the valley, and",
        "to many more who came in later years. It",
    ]
    right += ["was he who built the stone bridge, and then"]
    second = ["retired to the coast. Mira Okafor founded", "Lumen in 1987.", "It still trades."]
    pages = [[*column(320, 100, *right), *column(50, 101, *left)], column(50, 100, *second)]
    furniture = [[(50, 40, "Town history"), (295, 760, str(number))] for number in (1, 2)]
    write_pdf("a.pdf", [page + edges for page, edges in zip(pages, furniture, strict=True)])
    assert text_of("a.pdf").startswith(
        "The town has a well-known bank. It is an old one, and its first owner was a well-known "
        "man of the hills, who gave an example to the other traders of the valley, and to many "
        "more who came in later years. It was he who built the stone bridge, and then retired to "
        f"the coast. {P}"
    )
    assert place_of_answer("a.pdf") == (None, 2)
    assert "a.pdf, page 2" in run("ask", Q, "a.pdf").stdout


def test_a_long_pdf_reads_the_same_in_parts():
    sentences = iter(unrelated(9000))
    pages = [column(50, 50, *(next(sentences) for _ in range(30))) for _ in range(299)]
    write_pdf("a.pdf", [*pages, column(50, 50, P)], "/Info<</Title(A\\nPages: 9999)>>")
    assert Path("a.pdf").stat().st_size > 100_000
    whole, parts = (ask(Q, "a.pdf", "--threads", threads) for threads in (1, 7))
    assert whole == parts
    assert (whole["answer"], whole["page"]) == ("Mira Okafor", 300)


def test_a_terminals_codes_are_left_out():
    link = "\x1b]8;;file:///a\x1b\\Lumen\x1b]8;;\a"
    saved = f"\x1b[?25lOld.\n\n\x1b[1;32mMira\x1b(B\x1b[m Okafor founded {link} in 1987.\x1b[K\n"
    assert text_of("a.log", saved) == f"Old.\n\n{P.strip()}\n"
    assert place_of_answer("a.log") == (3, None)
    for unfinished in ["a \x1bword\n", "a \x1b[1;\nb\n", "a \x1b]0;b\nc\a\n"]:
        assert text_of("b.log", unfinished) == unfinished


def test_hard_wrapping_changes_only_the_line():
    Path("a.txt").write_text(P.replace(" founded ", "\r\nfounded\r\n"))
    wrapped = ask(Q, "a.txt")
    Path("a.txt").write_text(P)
    assert wrapped["score"] == ask(Q, "a.txt")["score"]


def test_each_unreadable_file_is_named_with_its_reason_and_the_rest_are_read():
    Path("docs").mkdir()
    os.chdir("docs")
    Path("good.txt").write_text(P)
    write_pdf("scan.pdf", [[]])
    locked = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"
    write_pdf("locked.pdf", [column(50, 50, P)], locked)
    Path("cut.pdf").write_bytes(Path("scan.pdf").read_bytes()[:60])
    Path("cut.docx").write_bytes(Path(write_docx("cut.docx", paragraph(P))).read_bytes()[:90])
    write_docx("unclosed.docx", "<w:p>")
    write_docx("bomb.docx", " " * (257 << 20))
    zipfile.ZipFile("sheet.xlsx", "w").writestr("xl/workbook.xml", "")
    Path("locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(500))
    Path("photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    Path("deep.html").write_text("<div>" * 300)
    Path("deep.md").write_text(">" * 300)
    Path("site.js").write_text("var founder;")
    done = run("ask", Q, ".")
    assert done.stdout.startswith("Mira Okafor\n")
    reasons = {"scan.pdf": "scan", "locked.pdf": "encrypted", "cut.pdf": "damaged"}
    reasons |= {"cut.docx": "damaged", "unclosed.docx": "damaged", "bomb.docx": "256 MB"}
    reasons |= {"sheet.xlsx": "not a Word", "locked.docx": "encrypted", "photo.png": "not a kind"}
    reasons |= {"deep.html": "256 deep", "deep.md": "256 deep", "site.js": "not a kind"}
    lines = done.stderr.splitlines()
    assert len(lines) == len(reasons)
    for name, reason in reasons.items():
        assert any(reason in line.partition(name)[2] for line in lines), name


def test_without_poppler_the_message_says_what_to_install():
    write_pdf("a.pdf", [column(50, 50, P)])
    assert "poppler" in refusal("extract", "a.pdf", env={"PATH": str(Path.cwd())})


def test_a_document_cannot_make_quoth_open_another_file():
    Path("secret.txt").write_text("Ana founded Lumen.")
    address = Path("secret.txt").resolve().as_uri()
    prologue = f'<!DOCTYPE x SYSTEM "{address}" [<!ENTITY e SYSTEM "{address}">]>'
    write_docx("a.docx", paragraph("Text &e;"), prologue)
    Path("a.html").write_text(f'{prologue}<p>&e;<iframe src="{address}"></iframe>')
    for name in ("a.docx", "a.html"):
        done = subprocess.run(command("extract", name), capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1)
        assert "Ana" not in done.stdout + done.stderr


def test_a_large_input_is_narrowed_and_says_so():
    Path("a.txt").write_text("\n\n".join([*unrelated(900), P, *unrelated(100)]))
    narrowed, whole = ask(Q, "a.txt"), ask(Q, "a.txt", "--passages", 0)
    read_count, total = narrowed["passages_read"], narrowed["passages_total"]
    assert read_count < whole["passages_read"] <= total
    assert (whole["answer"], whole["start"]) == ("Mira Okafor", narrowed["start"])
    assert whole["score"] < narrowed["score"]
    assert f"{read_count} of {total} passages" in run("ask", Q, "a.txt").stdout


def test_screening_sentences_keeps_offsets_true():
    context = " ".join([*unrelated(4), P, *unrelated(4)])
    options = ["--model", TRANSFORMERS / "bert", "--top-k", 50, "--screen-sentences", 0.8]
    spans = ask(Q, "--context", context, *options)["candidates"]
    assert {span["sentence"] for span in spans} == {P}
    assert all(context[span["start"] : span["end"]] == span["answer"] for span in spans)


def test_a_terminal_gets_a_prompt_and_a_highlighted_span():
    Path("a.txt").write_text(P)
    ours, theirs = pty.openpty()
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command("ask", "a.txt"), env={"TERM": "xterm"}, **ends) as process:
        shown = b""
        while b"? " not in shown:
            shown += os.read(ours, 4096)
        Path("a.txt").unlink()
        os.write(ours, f"{Q}\n\u200b\nWhen was Lumen founded?\n\x04".encode())
        assert process.wait(60) == 0
    while shown.count(b"score") < 2:
        shown += os.read(ours, 4096)
    assert b"\x1b[1;4mMira Okafor\x1b[0m founded Lumen" in shown
    assert b"in \x1b[1;4m1987\x1b[0m." in shown
    assert b"empty" in shown
    assert "give a question" in refusal("ask", "--context", P, input="", status=2)
