"""Extraction keeps a document's meaning: it invents no number and quotes no withdrawn text."""

import resource
import subprocess
from pathlib import Path

import pytest

from sample_documents import column, paragraph, write_docx, write_pdf
from support import command, refusal, run


def extract_text(name, content=None):
    if content is not None:
        Path(name).write_text(content)
    return " ".join(run("extract", name).stdout.split())


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("10<sup>6</sup> m<sup>2</sup> on the 1<sup>st</sup>", "10^6 m^2 on the 1st."),
        ("H<sub>2</sub>O, 101<sub>2</sub>", "H2O, 101_2."),
        ("<del>12</del><s>14</s><b style='text-decoration: line-through'>15</b>16", "16."),
        ("<p hidden>Old.<p style='display: none'>Old.<p>New.", "New."),
        ("<button aria-controls=a>Why?</button><div id=a hidden>Rain.</div>", "Why? Rain."),
        ("<nav><div><a>Home</a></nav><p>Text.", "Text."),
        ("<p class=breadcrumb>Home<section>Text.</section>", "Text."),
        ("<script src='a.js'/><p>One.<svg><path/><a>Icon</a></svg> Two.", "One. Two."),
        ("<table><tr><td>Fee<td>$5<tr><td>Cap<td>$9</table>", "Fee: $5. Cap: $9."),
        (
            "<table><tr><td><td>Day<td>Night<tr><td>Bus<td>2<td>3</table>",
            "Day; Night. Bus; Day: 2; Night: 3.",
        ),
        (
            "<table><tr><th rowspan=2>Bus<th colspan=2>Fare<tr><th>Day<th>Night"
            "<tr><td>7<td>2<td>3</table>",
            "Bus; Fare. Bus; Day; Night. Bus: 7; Fare Day: 2; Fare Night: 3.",
        ),
    ],
)
def test_html_extraction(html, expected):
    assert extract_text("a.html", html) == expected


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("It is ~~12~~ <del>14</del> 16, ~5 or ~6 days.", "It is 16, ~5 or ~6 days."),
        ("It holds 10<sup>6</sup> litres.", "It holds 10^6 litres."),
        ("In 1961[^1].\n\n[^1]: Estimated", "In 1961[1]. [1]: Estimated."),
        ("Use:\n\n<title>\n\nThe end.", "Use: The end."),
        ("+++\ntitle = 'A'\n+++\nText.", "Text."),
        ("---\nNot metadata.\n\n---\nText.", "Not metadata. Text."),
        ("It is \x1b[32m16\x1b[0m days.", "It is 16 days."),
        ("| | |\n|-|-|\n|Fee|$5|", "Fee: $5."),
    ],
)
def test_markdown_extraction(markdown, expected):
    assert extract_text("a.md", markdown) == expected


def test_code_is_kept_as_written():
    Path("a.md").write_text("```\nif x:\n    stop()\n```\n")
    assert run("extract", "a.md").stdout == "if x:\n    stop()"


@pytest.mark.parametrize("unit", ["- a\n", "*a* ", "a\n\n", "|a|a|\n"])
def test_markdown_memory_is_bounded(unit):
    Path("a.md").write_text(
        "|a|a|\n|-|-|\n" * unit.startswith("|") + unit * (2_000_000 // len(unit))
    )
    limit = 100_000_000 + 12 * 2_000_000
    process = subprocess.run(
        command("extract", "a.md"),
        capture_output=True,
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit)),
    )
    assert process.stdout.count(b"a") >= 2_000_000 // len(unit)


def test_excessive_markdown_row_padding_is_refused():
    Path("a.md").write_text("|a" * 1000 + "|\n" + "|-" * 1000 + "|\n" + "a\n" * 600)
    assert "omit too many" in refusal("extract", "a.md")


def test_excessive_cell_repetition_is_refused():
    Path("a.html").write_text(
        "<table><tr>" + f"<td rowspan=0>{'a' * 190}" * 900 + "<tr><td>b" * 200
    )
    assert "merged cells repeat" in refusal("extract", "a.html")


def format_run(text, properties):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def format_row(*cells, properties=""):
    content = "".join(f"<w:tc>{c if c.startswith('<') else paragraph(c)}</w:tc>" for c in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{content}</w:tr>"


FRACTION = "<w:f><w:num><w:r><w:t>1</w:t></w:r></w:num><w:den><w:r><w:t>2</w:t></w:r></w:den></w:f>"
MERGED_CELL = "<w:tcPr><w:vMerge/></w:tcPr><w:p/>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (paragraph("10", format_run("6", '<w:vertAlign w:val="superscript"/>')), "10^6."),
        (paragraph("Take 1", FRACTION, " tablets"), "Take 1 1/2 tablets."),
        (paragraph("5 ", '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "g"), "5 µg."),
        (
            paragraph(
                format_run("30", "<w:strike/>"),
                format_run("45", "<w:vanish/>"),
                format_run("60", '<w:strike w:val="0"/>'),
            ),
            "60.",
        ),
        (
            paragraph("It opened", f"<w:txbxContent>{paragraph('Box')}</w:txbxContent>", " late."),
            "It opened late. Box.",
        ),
        (
            "<w:tbl>"
            + format_row("Name", "Ana", properties='<w:tblHeader w:val="0"/>')
            + format_row("Manager", "Bo")
            + "</w:tbl>",
            "Name: Ana. Manager: Bo.",
        ),
        (
            "<w:tbl>"
            + format_row("Team", "Name", properties="<w:tblHeader/>")
            + format_row("Sales", "Ana")
            + format_row(MERGED_CELL, "Bo")
            + "</w:tbl>",
            "Team; Name. Team: Sales; Name: Ana. Team: Sales; Name: Bo.",
        ),
    ],
)
def test_docx_extraction(body, expected):
    assert extract_text(write_docx("a.docx", body)) == expected


def test_docx_automatic_numbering():
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{number_format}"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for level, (number_format, pattern) in enumerate(
            [("decimal", "%1"), ("lowerRoman", "%1.%2")]
        )
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="4">{levels}</w:abstractNum>'
        '<w:num w:numId="2"><w:abstractNumId w:val="4"/></w:num>'
    )
    body = "".join(
        paragraph(
            "A", properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="2"/></w:numPr>'
        )
        for level in (0, 1, 1, 0, 1)
    )
    name = write_docx("a.docx", body, numbering=numbering)
    assert extract_text(name) == "1 A. 1.i A. 1.ii A. 2 A. 2.i A."


def test_pdf_table_is_read_by_row():
    page = [*column(50, 90, "Depot", "Leeds", "Derby"), *column(200, 90, "Manager", "Ana", "Bo")]
    page += column(350, 90, "Opened", "1998", "2004")
    assert extract_text(write_pdf("a.pdf", [page])) == (
        "Depot; Manager; Opened. Depot: Leeds; Manager: Ana; Opened: 1998. "
        "Depot: Derby; Manager: Bo; Opened: 2004."
    )


def test_pdf_sentence_continues_past_a_caption():
    first = column(
        50, 700, "The bridge was built by the town and", "was opened to the public in the"
    )
    second = [(50, 60, "Figure 1: The bridge."), (50, 100, "spring of 1932.")]
    assert extract_text(write_pdf("a.pdf", [first, second])).endswith(
        "in the spring of 1932. Figure 1: The bridge."
    )


def test_pdf_line_numbers_and_overprinting_are_removed():
    lines = [
        "The tenant pays a part-",
        "time warden within thirty days of",
        "the start of each new lease",
        "or of its next renewal.",
    ]
    page = [(100, 90 + 24 * index, text) for index, text in enumerate(lines)]
    page += [(60, 90 + 24 * index, str(11 + index)) for index in range(len(lines))]
    page.append((101, 90, lines[0]))
    assert extract_text(write_pdf("a.pdf", [page])) == " ".join(lines).replace("- ", "-")


def test_pdf_number_at_the_bottom_of_a_page_is_kept():
    page = [(50, 60, "The readings were:"), (50, 100, "4180"), (50, 140, "4871")]
    assert extract_text(write_pdf("a.pdf", [page])).endswith("4871.")
