"""The command line, HTTP, OpenAPI and Python offer the same options."""

import dataclasses

import pytest

import quoth
from quoth import _native
from quoth._reader import Options
from serve_support import REQUEST_BODY
from support import TRANSFORMERS, P, Q, ask, refusal, run, unrelated

NAMES = [name for name in dir(_native.AskOptions) if not name.startswith("_")]


def get_flag(name):
    return "--" + name.replace("_", "-")


def get_schemas(server):
    schemas = server.send("GET", "/openapi.json")[1]["components"]["schemas"]
    return {name: schemas["AnswerRequest"]["properties"][name] for name in NAMES}


def test_names_defaults_and_help_agree(start_server):
    assert {"paper_rule", "window", "overlap"} <= set(NAMES) == set(Options.__annotations__)
    usage = " ".join(run("ask", "--help").stdout.split())
    for name, schema in get_schemas(start_server()).items():
        assert schema.get("default") == getattr(_native.AskOptions(), name)
        assert schema["description"] in getattr(_native.AskOptions, name).__doc__
        assert get_flag(name) in usage
        assert schema["description"] in usage


def test_values_outside_the_documented_range_are_rejected(start_server):
    server, reader = start_server(), quoth.Reader()
    for name, schema in get_schemas(server).items():
        if schema["type"] == "boolean":
            continue
        for value in (schema["minimum"] - 1, schema["maximum"] + 1):
            assert name in server.post(REQUEST_BODY | {name: value}, 400)
            assert get_flag(name) in refusal(
                "ask", Q, "--context", P, get_flag(name), value, status=2
            )
            with pytest.raises(quoth.UsageError, match=name):
                reader.ask(Q, P, **{name: value})


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"paper_rule": True}, ["--paper-rule"]),
        ({"window": 16, "overlap": 8}, ["--window", 16, "--overlap", 8]),
    ],
)
def test_options_have_the_same_effect(start_server, options, flags):
    context = " ".join([*unrelated(3), P])
    expected = ask(Q, "--context", context, *flags)
    assert expected != ask(Q, "--context", context)
    body = {"question": Q, "context": context, "include_passage": True}
    assert start_server().post(body | options) == expected
    assert dataclasses.asdict(quoth.Reader().ask(Q, context, **options)) == expected


def test_small_stride_counts_towards_the_request_limit(start_server):
    body = {"question": Q, "context": "word " * 1_000_000, "window": 384, "overlap": 383}
    assert "stride" in start_server().post(body, 413)


def test_pipeline_accepts_transformers_keywords():
    model = TRANSFORMERS / "bert"
    expected = quoth.pipeline(model=model, compute="fp32")(Q, P, top_k=3)
    answer = quoth.pipeline(
        model=model,
        revision="main",
        framework="pt",
        use_fast=True,
        torch_dtype="float32",
        device_map="auto",
        topk=2,
    )
    assert answer(Q, P, topk=3) == answer(Q, P, top_k=3, topk=1) == expected
    assert len(answer(Q, P)) == 2


@pytest.mark.parametrize(
    "keyword",
    [{"device_map": {"": 0}}, {"device": "cuda:0"}, {"torch_dtype": "int4"}, {"framework": "x"}],
)
def test_pipeline_names_an_unsupported_keyword_value(keyword):
    with pytest.raises(quoth.UsageError, match=next(iter(keyword))):
        quoth.pipeline(**keyword)


def test_revision_is_appended_to_a_hub_name():
    with pytest.raises(quoth.Error, match="acme/reader@v1"):
        quoth.pipeline(model="acme/reader", revision="v1")
