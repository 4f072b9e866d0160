"""Compare a pretrained model's tokens with the tokenizers library, and logits with Transformers."""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from safetensors.torch import load_file
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from programs import BUILD, run


def texts_of(data: Path) -> list[str]:
    paragraphs = [
        p for article in json.loads(data.read_text())["data"] for p in article["paragraphs"]
    ]
    questions = [entry["question"] for paragraph in paragraphs for entry in paragraph["qas"]]
    return list(dict.fromkeys([paragraph["context"] for paragraph in paragraphs] + questions))


def differing_texts(model: Path, texts: list[str], scratch: Path) -> list[str]:
    (scratch / "texts.json").write_text(json.dumps(texts))
    ours = run(BUILD / "quoth-bench", "split", scratch / "texts.json", "--model", model).output
    peer = AutoTokenizer.from_pretrained(model).backend_tokenizer
    peer.no_padding()
    peer.no_truncation()
    theirs = peer.encode_batch(texts, add_special_tokens=False)
    return [
        text
        for text, line, right in zip(texts, ours.splitlines(), theirs, strict=True)
        if json.loads(line)
        != [[i, *span] for i, span in zip(right.ids, right.offsets, strict=True)]
    ]


def largest_logit_gap(model: Path, data: Path, count: int, scratch: Path) -> float:
    file = scratch / "inputs.safetensors"
    options = ["--model", model, "--count", count, "--logits", "--out", file]
    run(BUILD / "quoth-bench", "dump", data, *options)
    ours = load_file(file)
    lengths = ours["passage_offsets"].diff().tolist()
    names = ("passage_words", "segment", "start_logits", "end_logits")
    peer = AutoModelForQuestionAnswering.from_pretrained(model, dtype=torch.float32).eval()
    gaps = []
    for ids, segments, start, end in zip(*(ours[n].split(lengths) for n in names), strict=True):
        extra = {"token_type_ids": segments[None].long()} if segments.any() else {}
        right = peer(ids[None].long(), **({} if peer.config.model_type == "distilbert" else extra))
        gaps += [(right.start_logits - start).abs().max(), (right.end_logits - end).abs().max()]
    return float(max(gaps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a directory")
    parser.add_argument("data", type=Path, nargs="+", help="SQuAD JSON; logits use the first")
    parser.add_argument("--logits", type=int, default=50, help="how many examples; 0 for none")
    arguments = parser.parse_args()

    failed = False
    with TemporaryDirectory() as directory, torch.no_grad():
        for data in arguments.data:
            texts = texts_of(data)
            differing = differing_texts(arguments.model, texts, Path(directory))
            failed |= bool(differing)
            print(f"{data.name}: {len(differing)} of {len(texts)} texts differ")
            for text in differing[:3]:
                print(f"  {text[:80]!r}")
        if arguments.logits:
            gap = largest_logit_gap(
                arguments.model, arguments.data[0], arguments.logits, Path(directory)
            )
            failed |= not gap <= 1e-3
            print(f"largest difference in a logit: {gap:.1e}")
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
