"""Writes plain PDF and DOCX files, for the benchmarks and the tests."""

import zipfile
import zlib
from pathlib import Path

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"

Name = str | Path
# x, y from the top, and the text.
Line = tuple[int, int, str]


def write_pdf(name: Name, pages: list[list[Line]], trailer: str = "") -> Name:
    """The byte 0x01 is the ligature fi."""
    font = "/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/fi]>>"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        f"<</Type/Font{font}>>".encode(),
    ]
    for page in pages:
        drawn = "".join(f"BT/F 10 Tf {x} {800 - y} Td({text})Tj ET\n" for x, y, text in page)
        packed = zlib.compress(drawn.encode("latin-1"))
        resources = "/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(
            f"<</Type/Page/Parent 2 0 R{resources}/Contents {len(objects) + 2} 0 R>>".encode()
        )
        objects.append(
            b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(packed), packed)
        )
    body, table = bytearray(b"%PDF-1.4\n"), f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    table += (
        f"trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    )
    Path(name).write_bytes(body + table.encode())
    return name


def column(x: int, y: int, *lines: str) -> list[Line]:
    return [(x, y + 12 * number, text) for number, text in enumerate(lines)]


def paragraph(*runs: str, properties: str = "") -> str:
    texts = "".join(run if run.startswith("<") else f"<w:r><w:t>{run}</w:t></w:r>" for run in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{texts}</w:p>"


def write_docx(name: Name, body: str, prologue: str = "", **parts: str) -> Name:
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in ({"document": body} | parts).items():
            archive.writestr(f"word/{part}.xml", f'{prologue}<w:x xmlns:w="{WORD}">{content}</w:x>')
    return name
