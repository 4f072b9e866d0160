"""Make the tiny random transformers in tests/fixtures, and record what Transformers makes of them.

It runs in the peers' environment. Each directory holds its tokenizer in both of its forms.
"""

import contextlib
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch  # First, so that the newer C++ library that it needs is the one loaded.

# isort: split
import sentencepiece
import tokenizers
import transformers

ROOT = Path(__file__).resolve().parent.parent
OUT = ROOT / "tests" / "fixtures" / "transformers"
QUESTION = "Who founded Lumen?"
PASSAGE = "Mira Okafor founded Lumen in 1987, and sold it to a bank in Zürich ten years later."
TEXTS = [
    PASSAGE,
    "  She said: \"it's  the bridge's toll\", we'll pay $3.50\t(or €4)...\r\nOK?  ",
    "🚀 Zoë moved to Köln; Zoe\u0308 did not. İstanbul, STRAßE",
    "東京タワーは1958年に完成した。 Библиотека открыта",
    "a\u00a0b\u200bc\u00add ﬁne ½ \ufffd x\x07y",
    "library" * 20,
    "",
]
RULES = "FB01\t66 69\nA0\t20\n9\t20\nA\t20\nD\t20\n200B\t20\n7\t\n65 308\tEB\nBD\t31 2044 32\n"
SHAPE = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2}
SHAPE |= {"intermediate_size": 40, "max_position_embeddings": 96}
DEBERTA = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "position_buckets": 16,
}
MODELS: dict[str, tuple[torch.dtype, dict[str, Any]]] = {
    "bert": (torch.float32, SHAPE),
    "distilbert": (
        torch.float16,
        {"dim": 24, "n_layers": 2, "n_heads": 2, "hidden_dim": 40, "max_position_embeddings": 96},
    ),
    "electra": (torch.bfloat16, SHAPE | {"embedding_size": 10, "hidden_act": "relu"}),
    "roberta": (torch.float16, SHAPE | {"type_vocab_size": 1, "layer_norm_eps": 0.01}),
    "xlm-roberta": (torch.float16, SHAPE | {"type_vocab_size": 1}),
    "deberta-v2": (torch.float16, SHAPE | DEBERTA),
}


def train_tokenizer(kind: str, scratch: Path) -> Any:
    lines = [PASSAGE, QUESTION, *TEXTS[1:3]]
    for file in sorted((ROOT / "examples").glob("*.txt")):
        lines += file.read_text().splitlines()
    if kind in ("bert", "distilbert", "electra"):
        lower = kind != "distilbert"
        pieces = tokenizers.BertWordPieceTokenizer(lowercase=lower)
        pieces.train_from_iterator(lines, vocab_size=260, min_frequency=1, show_progress=False)
        fast = {
            "bert": transformers.BertTokenizerFast,
            "distilbert": transformers.DistilBertTokenizerFast,
            "electra": transformers.ElectraTokenizerFast,
        }[kind]
        return fast(*pieces.save_model(str(scratch)), do_lower_case=lower)
    if kind == "roberta":
        pairs = tokenizers.ByteLevelBPETokenizer()
        special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        pairs.train_from_iterator(lines, 420, 1, show_progress=False, special_tokens=special)
        return transformers.RobertaTokenizerFast(*pairs.save_model(str(scratch)))
    (scratch / "rules.tsv").write_text(RULES)
    marks = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3, "pad_piece": "[PAD]"}
    marks |= {"bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    with (scratch / "pieces.model").open("wb") as stored:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=stored,
            vocab_size=160,
            normalization_rule_tsv="rules.tsv",
            minloglevel=2,
            **(marks if kind == "deberta-v2" else {}),
        )
    if kind == "deberta-v2":
        return transformers.DebertaV2TokenizerFast(str(scratch / "pieces.model"))
    return transformers.XLMRobertaTokenizerFast(str(scratch / "pieces.model"))


def make(kind: str) -> None:
    directory = OUT / kind
    shutil.rmtree(directory, ignore_errors=True)
    with TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        tokenizer = train_tokenizer(kind, Path(scratch))
        tokenizer.save_pretrained(directory)
    (directory / "special_tokens_map.json").unlink()
    whole = directory / "tokenizer.json"
    whole.write_text(json.dumps(json.loads(whole.read_text()), ensure_ascii=False))

    dtype, settings = MODELS[kind]
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **settings)
    model = transformers.AutoModelForQuestionAnswering.from_config(config).eval()
    torch.manual_seed(1)
    for name, parameter in model.named_parameters():
        is_scale = "norm.weight" in name.lower()
        parameter.normal_(1 if is_scale else 0, 0.3)
    model.to(dtype).save_pretrained(directory)

    outputs = model.float()(**tokenizer(QUESTION, PASSAGE, return_tensors="pt"))
    splits = tokenizer(TEXTS, add_special_tokens=False, return_offsets_mapping=True)
    answer = transformers.pipeline("question-answering", model=model, tokenizer=tokenizer)
    asked = {"question": QUESTION, "context": " ".join(TEXTS[:3]), "max_seq_len": 60, "top_k": 3}
    calls = [
        asked,
        asked | {"doc_stride": 5, "max_answer_len": 3, "align_to_words": False},
        asked | {"context": "Lumen is old", "handle_impossible_answer": True, "top_k": 4},
    ]
    expected = {
        "pipeline": [{"call": call, "answers": answer(**call)} for call in calls],
        "question": QUESTION,
        "passage": PASSAGE,
        "start": [round(logit, 5) for logit in outputs.start_logits[0].tolist()],
        "end": [round(logit, 5) for logit in outputs.end_logits[0].tolist()],
        "texts": TEXTS,
        "ids": splits["input_ids"],
        "offsets": splits["offset_mapping"],
    }
    (directory / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    for name in MODELS:
        make(name)
