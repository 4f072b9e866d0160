"""Variants of a Hugging Face model directory that Transformers accepts."""

import json
import shutil
import struct
from pathlib import Path

import pytest

from support import TRANSFORMERS, P, Q, ask, refusal

ASK = [Q, "--context", P, "--top-k", 5, "--model"]
INDEX = "model.safetensors.index.json"


def copy_model(kind="bert"):
    return Path(shutil.copytree(TRANSFORMERS / kind, "model"))


def read_tensors(path):
    """Maps each tensor's name to its header entry and its bytes."""
    content = path.read_bytes()
    (header_size,) = struct.unpack_from("<Q", content)
    header, data = json.loads(content[8 : 8 + header_size]), content[8 + header_size :]
    header.pop("__metadata__", None)
    return {name: (entry, data[slice(*entry["data_offsets"])]) for name, entry in header.items()}


def write_tensors(path, tensors, **header):
    data = b""
    for name, (entry, content) in tensors.items():
        header[name] = entry | {"data_offsets": [len(data), len(data) + len(content)]}
        data += content
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def shard_weights(directory, shard_count=3):
    tensors = list(read_tensors(directory / "model.safetensors").items())
    (directory / "model.safetensors").unlink()
    weight_map = {}
    for index in range(shard_count):
        name = f"model-{index + 1:05}-of-{shard_count:05}.safetensors"
        shard = dict(tensors[index::shard_count])
        write_tensors(directory / name, shard)
        weight_map |= dict.fromkeys(shard, name)
    (directory / INDEX).write_text(json.dumps({"metadata": {}, "weight_map": weight_map}))
    return directory


def test_sharded_weights_give_the_same_result():
    assert ask(*ASK, shard_weights(copy_model())) == ask(*ASK, TRANSFORMERS / "bert")


def test_missing_shard_is_named():
    (shard_weights(copy_model()) / "model-00002-of-00003.safetensors").unlink()
    assert "model-00002-of-00003.safetensors" in refusal("ask", *ASK, "model")


@pytest.mark.parametrize("shard", ["../model.safetensors", "config.json", 3])
def test_shard_must_be_a_safetensors_file_in_the_model_directory(shard):
    shutil.copy(TRANSFORMERS / "bert" / "model.safetensors", ".")
    (shard_weights(copy_model()) / INDEX).write_text(json.dumps({"weight_map": {"a": shard}}))
    assert "lists the shard" in refusal("ask", *ASK, "model")


def test_null_metadata_is_accepted():
    path = copy_model() / "model.safetensors"
    write_tensors(path, read_tensors(path), __metadata__=None)
    assert ask(*ASK, "model") == ask(*ASK, TRANSFORMERS / "bert")


def update_json(path, **changes):
    content = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(content | changes))


def copy_legacy_model(kind="bert"):
    directory = copy_model(kind)
    (directory / "tokenizer.json").unlink()
    return directory


@pytest.mark.parametrize("file", ["tokenizer_config.json", "config.json"])
def test_unsupported_tokenizer_class_is_named(file):
    directory = copy_legacy_model()
    (directory / "tokenizer_config.json").unlink()
    update_json(directory / file, tokenizer_class="BertJapaneseTokenizer")
    assert "BertJapaneseTokenizer" in refusal("ask", *ASK, directory)


def test_tokenizer_class_selects_the_vocabulary_file():
    directory = copy_legacy_model("xlm-roberta")
    shutil.copy(TRANSFORMERS / "bert" / "vocab.txt", directory)
    assert ask(*ASK, directory) == ask(*ASK, TRANSFORMERS / "xlm-roberta")
    # Its SentencePiece file has the same name, but its token ids differ.
    update_json(directory / "tokenizer_config.json", tokenizer_class="CamembertTokenizer")
    assert "tokenizer.json" in refusal("ask", *ASK, directory)


def test_standard_special_tokens_in_added_tokens_are_accepted():
    directory = copy_legacy_model()
    vocabulary = (directory / "vocab.txt").read_text().splitlines()
    token_ids = {token: vocabulary.index(token) for token in ("[CLS]", "[SEP]", "[PAD]", "[UNK]")}
    update_json(directory / "added_tokens.json", **token_ids)
    (directory / "vocab.txt").write_text("\n".join(vocabulary).replace("[SEP]", "[unused]"))
    assert ask(*ASK, directory) == ask(*ASK, TRANSFORMERS / "bert")


@pytest.mark.parametrize(
    ("file", "declaration"),
    [
        ("tokenizer_config.json", {"additional_special_tokens": ["<hl>"]}),
        (
            "tokenizer_config.json",
            {"added_tokens_decoder": {"999": {"content": "<hl>", "special": True}}},
        ),
        ("special_tokens_map.json", {"bos_token": {"content": "<hl>"}}),
    ],
)
def test_added_token_is_accepted_only_if_declared_special(file, declaration):
    directory = copy_legacy_model()
    update_json(directory / "added_tokens.json", **{"<hl>": 999})
    assert "<hl>" in refusal("ask", *ASK, directory)
    update_json(directory / file, **declaration)
    assert ask(*ASK, directory) == ask(*ASK, TRANSFORMERS / "bert")
