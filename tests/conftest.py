import os
import sys
from contextlib import ExitStack, closing

import pytest

from serve_support import Server
from support import HOME, training_rows, write_jsonl

sys.path.insert(0, str(HOME / "build" / "python"))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test runs in a directory of its own, with caches of its own, and no network."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [
        name for name in os.environ if name.startswith(("HF_", "HUGGING", "TRANSFORMERS_"))
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def start_server():
    with ExitStack() as stack:
        yield lambda *options, **more: stack.enter_context(closing(Server(*options, **more)))


@pytest.fixture
def tiny():
    """The arguments of a run that takes a moment."""
    write_jsonl("data.jsonl", training_rows(60))
    preset = {
        "hidden": 16,
        "characters": "add",
        "features": ["exact_match"],
        "reattention_blocks": 1,
    }
    write_jsonl("preset.json", [preset])
    recipe = {
        "batch": 8,
        "optimizer": "muon",
        "rate": 0.005,
        "average": 0.9,
        "negatives": 0.2,
        "cool_down": 0.5,
    }
    write_jsonl("recipe.json", [recipe | {"mixed_precision": False}])
    return ["train", "data.jsonl", "--preset", "preset.json", "--recipe", "recipe.json"]
