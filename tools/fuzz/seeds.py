"""Write the inputs that fuzzing starts from: seeds.py DIRECTORY."""

import json
import struct
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
QUESTION = "Who founded Lumen?"
TEXT = (
    "\ufeffDr. Zoe\u0308 O'Neil's U.S. firm, “Lumen”, cost $1,250.5 🇳🇿👩‍🔬.\r\n\r\n"
    "• 東京です。 \uff26ull ﬁne co\u00adop <s> [SEP] ▁x\tЖил\u200b!\n\nMira founded it in 1987."
)
MARKDOWN = (
    "---\na: b\n---\n# T\n\nA *b* [c](d) &amp;\n\n1. x\n   - `y`\n\n|a|b|\n|-|-|\n|1|2|\n\n> <b>q"
)
HTML = (
    "<!doctype html><title>T</title><nav>n</nav><main><h1>H</h1><p hidden>x<p>A&nbsp;b<br>c<sup>1"
    "</sup><ul><li>x<li>y</ul><table><tr><th>a<th colspan=2>b<tr><td rowspan=2>1<td>2</table><pre>p"
)
WORD = (
    '<w:x xmlns:w="w"><w:style w:styleId="H"><w:name w:val="heading 1"/><w:basedOn w:val="H"/>'
    '</w:style><w:p><w:pPr><w:pStyle w:val="H"/><w:numPr/></w:pPr><w:r><w:t>A b</w:t><w:tab/>'
    '<w:br/></w:r></w:p><w:tbl><w:tblLook w:firstRow="1"/><w:tblGrid><w:gridCol/></w:tblGrid><w:tr>'
    '<w:tblHeader/><w:gridBefore w:val="1"/><w:tc><w:gridSpan w:val="2"/><w:p><w:r><w:t>c</w:t>'
    "</w:r></w:p></w:tc></w:tr></w:tbl></w:x>"
)


def printed_page() -> str:
    def block(left: int, top: int, *lines: str) -> str:
        def box(first: int, count: int) -> str:
            return f'xMin="{left}" yMin="{first}" xMax="{left + 200}" yMax="{first + 10 * count}"'

        rows = (
            f"<line {box(top + 12 * number, 1)}><word>{text}</word></line>"
            for number, text in enumerate(lines)
        )
        return f"<block {box(top, len(lines))}>{''.join(rows)}</block>"

    blocks = block(50, 20, "Head 1") + block(50, 99, "A bro-", "ken word.", "• Item . . . . 3")
    return f'<page width="600">{blocks}{block(320, 99, "1.2 Title", "More text")}</page>'


def tensors(**parts: tuple[str, bytes]) -> bytes:
    header, at = {}, 0
    for name, (dtype, data) in parts.items():
        shape = [8 * len(data) // int(dtype[1:])]
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [at, at + len(data)]}
        at += len(data)
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + b"".join(data for _, data in parts.values())


def stored_run() -> str:
    stored = next(FIXTURES.glob("formats/*/checkpoint.safetensors")).read_bytes()
    (size,) = struct.unpack_from("<Q", stored)
    return str(json.loads(stored[8 : 8 + size])["__metadata__"]["run"])


def seeds() -> dict[str, list[tuple[str, str | bytes]]]:
    asked = {"question": QUESTION, "context": "Mira founded Lumen."}
    answered = {"id": "q0", "answers": [{"text": "Mira", "answer_start": 0}]}
    paragraph = {"context": asked["context"], "qas": [{"question": QUESTION} | answered]}
    spans = [{"text": "Mira", "char_spans": [[0, 3]]}]
    mrqa = {"context": "Mira", "qas": [{"qid": 1, "question": "Who", "detected_answers": spans}]}
    columns = {"answers": {"text": ["Mira"], "answer_start": [0]}}
    options = {"top_k": 2, "threshold": 0.1, "passages": 1, "max_answer_tokens": 3}
    windows = {"top_k": 2, "max_seq_len": 20, "doc_stride": 4, "max_answer_len": 5}
    models = [*FIXTURES.glob("transformers/*/*"), *FIXTURES.glob("formats/*/*.json")]
    return {
        "text": [(QUESTION, TEXT)],
        "subwords": [(QUESTION + "?" * more, TEXT) for more in range(4)],
        "documents": [
            *{"a.md": MARKDOWN, "a.html": HTML, "a": TEXT, "word.xml": WORD}.items(),
            ("layout", 3 * printed_page()),
        ],
        "data": [
            ("a.json", json.dumps({"data": [{"title": "T", "paragraphs": [paragraph]}]}, indent=1)),
            ("a.jsonl", f"{json.dumps(asked | columns)}\n{json.dumps(mrqa)}\n"),
            ("a.csv", 'sep=;\r\nid;question;context;answer;answer_start\r\n1;Q;"a ""b""\nc";a;0.0'),
            ("a", "Title\nQuestion\tContext\tAnswers\nQ\ta b\t['a']\n"),
            ("recipe.json", (ROOT / "presets" / "recipes" / "bundled.json").read_bytes()),
            ("predictions.json", '{"q0": "Mira"}'),
            ("vectors.txt", "2 3\nfounded 0.1 -2 3e-1\nin 1 2 3\n"),
        ],
        "models": [
            *(
                (str(file.relative_to(FIXTURES)), file.read_bytes())
                for file in models
                if file.name != "expected.json" and file.stat().st_size < 35_000
            ),
            ("checkpoint", stored_run()),
            (
                "lexicon",
                tensors(
                    scales=("F32", bytes(12)),
                    frequencies=("F32", bytes(4)),
                    vectors=("I8", bytes(6)),
                    words=("U8", b"a\nb\nin\n"),
                ),
            ),
            (
                "tagger",
                tensors(
                    class_keys=("U32", bytes(4)),
                    feature_keys=("U32", bytes(4)),
                    classes=("U16", bytes(2)),
                    weights=("U8", b"\1\2\3"),
                ),
            ),
        ],
        "index": [
            (QUESTION, file.read_bytes()) for file in sorted(FIXTURES.glob("formats/index-*.db"))
        ],
        "requests": [
            ("/", json.dumps({"inputs": asked, "parameters": windows})),
            ("/v1", json.dumps(asked | options | {"include_passage": True})),
            ("/v1", json.dumps({"questions": ["Q", asked], "contexts": ["a", {"text": "b"}]})),
            ("[::1]:80", "http://localhost:80"),
        ],
    }


def main() -> None:
    for target, inputs in seeds().items():
        directory = Path(sys.argv[1], target)
        directory.mkdir(parents=True, exist_ok=True)
        for number, (name, content) in enumerate(inputs):
            data = content.encode() if isinstance(content, str) else content
            (directory / f"seed-{number}").write_bytes(f"{name}\n".encode() + data)


if __name__ == "__main__":
    main()
