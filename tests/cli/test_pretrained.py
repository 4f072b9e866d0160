"""Hugging Face directories, through every command. The models are tiny and random."""

import json
import shutil
import struct
from pathlib import Path

import pytest

from support import (
    TRANSFORMERS,
    P,
    Q,
    ask,
    batch,
    jsonl,
    metrics,
    refusal,
    run,
    training_rows,
    unrelated,
    write_jsonl,
)

KINDS = sorted(directory.name for directory in TRANSFORMERS.iterdir())


def copy(kind="bert"):
    return Path(shutil.copytree(TRANSFORMERS / kind, "model"))


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


def rename_tensors(directory, rename):
    path = directory / "model.safetensors"
    content = path.read_bytes()
    (size,) = struct.unpack_from("<Q", content)
    header = {rename(name): entry for name, entry in json.loads(content[8 : 8 + size]).items()}
    text = json.dumps(header).encode()
    text += b" " * (1 - len(text) % 2)  # An odd length leaves the tensors unaligned.
    path.write_bytes(struct.pack("<Q", len(text)) + text + content[8 + size :])


def info(model):
    return json.loads(run("info", "--json", "--model", model).stdout)


@pytest.mark.parametrize("kind", KINDS)
def test_spans_are_whole_words_with_right_offsets_in_any_batch(kind):
    context = "🚀 Zoe\u0308 moved\r\nto 東京タワー. " + " ".join(unrelated(40)) + " " + P
    model = ["--model", TRANSFORMERS / kind, "--top-k", 30]
    result = ask(Q, "--context", context, *model)
    assert len(result["candidates"]) == 30
    for span in result["candidates"]:
        start, end = span["start"], span["end"]
        assert context[start:end] == span["answer"] == span["answer"].strip()
        assert context.encode()[span["byte_start"] : span["byte_end"]].decode() == span["answer"]
        for edge in (start, end):
            pair = context[max(edge - 1, 0) : edge + 1]
            assert not (len(pair) == 2 and pair.isascii() and pair.isalnum())
            assert not pair.endswith("\u0308")
    rows = [{"question": question, "context": context} for question in ("Why the river?", Q)]
    assert batch(*model, "--threads", 3, input=jsonl(rows))[1] == {"id": None} | result


def test_a_question_too_long_for_the_model_is_refused_and_the_rest_go_on():
    rows = [{"question": question, "context": P} for question in ("why " * 200, Q)]
    results = batch("--model", TRANSFORMERS / "bert", input=jsonl(rows), status=1)
    assert "shorten it" in results[0]["error"]
    assert results[1]["candidates"]


def test_old_names_and_unaligned_tensors_give_the_same_result():
    def old(name):
        return name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")

    rename_tensors(copy(), old)
    asked = [Q, "--context", P, "--model"]
    assert ask(*asked, "model") == ask(*asked, TRANSFORMERS / "bert")


@pytest.mark.parametrize(
    ("file", "change", "named"),
    [
        ("config.json", lambda c: c.update(model_type="albert"), "albert architecture"),
        ("config.json", lambda c: c.update(hidden_act="swish"), "hidden_act"),
        ("config.json", lambda c: c.update(position_embedding_type="relative_key"), "relative_key"),
        ("config.json", lambda c: c.update(intermediate_size=30000), "shape"),
        ("config.json", lambda c: c.update(num_hidden_layers=3), "layer.2"),
        ("config.json", lambda c: c.update(vocab_size=10), "another model"),
        ("tokenizer.json", lambda t: t.update(normalizer={"type": "Nmt"}), "Nmt"),
        ("tokenizer.json", lambda t: t.update(pre_tokenizer={"type": "Digits"}), "Digits"),
        ("tokenizer.json", lambda t: t["model"].update(type="WordLevel"), "WordLevel"),
        ("tokenizer.json", lambda t: t["model"]["vocab"].update(a=2**40), "an id of"),
        ("tokenizer.json", lambda t: t["added_tokens"][0].update(special=False), "added token"),
        ("tokenizer.json", lambda t: t.pop("model"), "damaged"),
    ],
)
def test_what_is_not_supported_is_named(file, change, named):
    edit_json(copy() / file, change)
    assert named in refusal("info", "--model", "model")


def test_pickled_or_truncated_weights_are_refused():
    weights = copy() / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-10])
    assert "damaged" in refusal("info", "--model", "model")
    weights.rename("model/pytorch_model.bin")
    assert "pickle" in refusal("info", "--model", "model")


def fine_tune(source, out, *options, **recipe):
    write_jsonl("data.jsonl", training_rows(100))
    write_jsonl("recipe.json", [{"batch": 8, "rate": 0.01, "dropout": 0.05, "average": 0} | recipe])
    run("train", "data.jsonl", "--from", source, "--out", out, "--recipe", "recipe.json", *options)


def f1(model):
    return json.loads(run("eval", "data.jsonl", "--json", "--model", model).stdout)["f1"]


def test_a_bare_encoder_cannot_answer_until_it_is_trained():
    rename_tensors(copy(), lambda name: name.removeprefix("bert.").replace("qa_outputs", "pooler"))
    assert "no answer head" in refusal("ask", Q, "--context", P, "--model", "model")
    fine_tune("model", "tuned", "--max-steps", 300)
    assert f1("tuned") > 90
    config = json.loads(Path("tuned/config.json").read_text())
    assert config["architectures"] == ["BertForQuestionAnswering"]

    # It saw only answerable questions, and no other data to be calibrated on.
    facts = info("tuned")
    assert (facts["taught_to_abstain"], facts["calibrated"], facts["threshold"]) == (
        False,
        False,
        0,
    )
    assert "uncalibrated" in run("ask", Q, "--context", P, "--model", "tuned").stdout


def test_a_model_that_saw_unanswerable_questions_abstains():
    fine_tune(TRANSFORMERS / "deberta-v2", "tuned", "--max-steps", 300, negatives=3)
    assert info("tuned")["taught_to_abstain"]


def test_fine_tuning_resumes_without_its_source_to_the_same_weights():
    fine_tune(copy("roberta"), "whole", "--max-steps", 6)
    fine_tune("model", "parts", "--max-steps", 6, "--pause-after", 1e-9)
    shutil.rmtree("model")
    run("train", "data.jsonl", "--out", "parts", "--resume")
    whole, parts = (Path(out, "model.safetensors").read_bytes() for out in ("whole", "parts"))
    assert whole == parts


def test_the_default_recipe_is_a_transformers_and_lowers_the_loss():
    write_jsonl("data.jsonl", training_rows(100))
    run("train", "data.jsonl", "--from", TRANSFORMERS / "bert", "--out", "out", "--max-steps", 800)
    assert info("out")["recipe"]["name"] == "fine-tune-transformer"
    losses = [row["loss"] for row in metrics("out")]
    assert sum(losses[-10:]) / 10 < sum(losses[:10]) / 10 - 0.3


def test_notes_are_dropped_when_the_weights_are_replaced():
    fine_tune(TRANSFORMERS / "bert", "tuned", "--max-steps", 2)
    assert info("tuned")["training_data"] == "data.jsonl"
    shutil.copy(TRANSFORMERS / "bert" / "model.safetensors", "tuned")
    assert "training_data" not in info("tuned")


def test_overwriting_leaves_nothing_of_another_tokenizer():
    fine_tune(TRANSFORMERS / "roberta", "tuned", "--max-steps", 1)
    (copy() / "tokenizer.json").unlink()
    fine_tune("model", "tuned", "--max-steps", 1, "--overwrite")
    assert not Path("tuned/tokenizer.json").exists()
    assert info("tuned")["architecture"]["name"] == "bert"


@pytest.mark.parametrize("name", ["tokenizer.json", "vocab.txt", "model.safetensors"])
def test_a_users_own_file_is_never_replaced(name):
    write_jsonl("data.jsonl", training_rows(10))
    Path("out").mkdir()
    Path("out", name).write_text("mine")
    assert "--out" in refusal(
        "train", "data.jsonl", "--from", TRANSFORMERS / "bert", "--out", "out"
    )
    assert Path("out", name).read_text() == "mine"
