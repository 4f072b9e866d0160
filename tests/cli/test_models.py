import json
import shutil
from pathlib import Path

import pytest

from support import ROOT, P, Q, refusal, run

BUNDLED = ROOT / "models" / "default"
PARTS = ["config.json", "weights.safetensors", "lexicon.safetensors", "tagger.safetensors"]


def test_the_bundled_model_is_small_calibrated_and_described():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) <= 40_000_000
    facts = json.loads(run("info", "--json").stdout)
    assert (facts["architecture"]["name"], facts["calibrated"]) == ("quoth", True)
    assert f"instruction_set: {facts['instruction_set']}\n" in run("info").stdout


@pytest.mark.parametrize("part", PARTS)
def test_a_damaged_part_is_named(part):
    file = Path(shutil.copytree(BUNDLED, "model")) / part
    whole = file.read_bytes()
    middle = len(whole) // 2
    altered = whole[:middle] + bytes([whole[middle] ^ 0x80]) + whole[middle + 1 :]
    for damaged in (b"", whole[:middle], b"\xff" * 8 + whole[8:], altered):
        file.write_bytes(damaged)
        assert part in refusal("ask", Q, "--context", P, "--model", "model")
    file.unlink()
    assert part in refusal("info", "--model", "model")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"hidden": 96', '"hidden": 1000', "does not belong"),
        ('"hidden": 96', '"hidden": 2000000000', "hidden"),
        ('"mask_diagonal": false', '"mask_diagonal": true', "does not belong"),
        ('"threshold"', '"treshold"', "treshold"),
        ('"format_version": 1', '"format_version": 2', "update Quoth"),
    ],
)
def test_an_edited_config_is_refused(old, new, cause):
    config = Path(shutil.copytree(BUNDLED, "model")) / "config.json"
    config.write_text(config.read_text().replace(old, new))
    assert cause in refusal("info", "--model", "model")
