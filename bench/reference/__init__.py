"""Every preset in plain PyTorch, written from the papers, loading Quoth's weights.

It shares no code with the engines, so it is the check on their logits, and the peer for speed.
Without lengths nothing is packed or masked: that is fastest, and exact for unpadded batches.
"""

import json
import re
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from programs import BUILD, run
from reference.bidaf import Bidaf
from reference.qanet import Qanet


def in_pytorch_layout(stored: dict[str, Tensor], character_width: int) -> dict[str, Tensor]:
    kinds = {"input_weight": "weight_ih", "recurrent_weight": "weight_hh", "bias": "bias_ih"}
    state = {}
    for name, tensor in stored.items():
        lstm = re.fullmatch(
            r"(.*(?:encoder|evidence|modelling|lstm))\.(\d+)\.(\w*weight|bias)", name
        )
        if lstm:
            for suffix, half in zip(["", "_reverse"], tensor.chunk(2), strict=True):
                state[f"{lstm[1]}.{kinds[lstm[3]]}_l{lstm[2]}{suffix}"] = half
                if lstm[3] == "bias":
                    state[f"{lstm[1]}.bias_hh_l{lstm[2]}{suffix}"] = torch.zeros_like(half)
        elif name.endswith("convolution.weight"):
            state[name] = tensor.unflatten(1, (-1, character_width)).transpose(1, 2)
        else:
            state[name] = tensor
    return state


def load(directory: Path, dropout: float = 0) -> nn.Module:
    # `info` fills in the switches that a config leaves out.
    preset = json.loads(run(BUILD / "quoth", "info", "--model", directory, "--json").output)[
        "architecture"
    ]
    vector_width = load_file(directory / "lexicon.safetensors")["vectors"].size(1)
    model = (Qanet if preset["family"] == "qanet" else Bidaf)(preset, vector_width, dropout)
    stored = load_file(directory / "weights.safetensors")
    model.load_state_dict(in_pytorch_layout(stored, preset["character_width"]))
    return model
