"""A model's inputs, as Quoth encodes them, padded for the PyTorch version."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from programs import BUILD, run


class Inputs(NamedTuple):
    passage_vectors: Tensor
    passage_characters: Tensor
    passage_ranks: Tensor
    passage_matches: Tensor
    question_vectors: Tensor
    question_characters: Tensor
    question_ranks: Tensor
    question_matches: Tensor
    entity: Tensor
    part_of_speech: Tensor
    exact_match: Tensor
    frequency: Tensor


class Lengths(NamedTuple):
    passage: Tensor
    question: Tensor


class Examples:
    """The examples in the order that `quoth train` draws them, with seed 1 and no negatives."""

    def __init__(self, data: Path, model: Path, *options: object) -> None:
        with TemporaryDirectory() as directory:
            file = Path(directory) / "inputs.safetensors"
            run(BUILD / "quoth-bench", "dump", data, "--model", model, "--out", file, *options)
            self.tensors = {name: tensor.clone() for name, tensor in load_file(file).items()}
        self.lengths = Lengths(
            *(self.tensors[f"{side}_offsets"].diff() for side in Lengths._fields)
        )
        for side in Lengths._fields:
            # They are there only for a model that reads them.
            rows, matches = len(self.tensors[f"{side}_words"]), self.tensors[f"{side}_matches"]
            self.tensors[f"{side}_matches"] = (matches if len(matches) else torch.zeros(rows)).view(
                rows, -1
            )
        self.targets = self.tensors["targets"].long().view(-1, 2)
        spellings = self.tensors["characters"].split(
            self.tensors["character_offsets"].diff().tolist()
        )
        self.spellings = pad_sequence(spellings, batch_first=True)

    def __len__(self) -> int:
        return len(self.targets)

    def padded(self, name: str, chosen: Sequence[int], side: str = "passage") -> Tensor:
        offsets = self.tensors[f"{side}_offsets"]
        rows = [self.tensors[name][offsets[i] : offsets[i + 1]] for i in chosen]
        return pad_sequence(rows, batch_first=True)

    def inputs(self, chosen: Sequence[int]) -> Inputs:
        parts = []
        for side in Lengths._fields:
            words = self.padded(f"{side}_words", chosen, side)
            characters = self.spellings[words]
            longest = int((characters > 0).sum(-1).max())
            parts += [self.tensors["word_vectors"][words], characters[..., :longest].contiguous()]
            parts += [
                self.tensors["common_words"][words],
                self.padded(f"{side}_matches", chosen, side),
            ]
        return Inputs(*parts, *(self.padded(name, chosen) for name in Inputs._fields[8:]))

    def lengths_of(self, chosen: Sequence[int]) -> Lengths:
        return Lengths(*(side[list(chosen)] for side in self.lengths))

    def batches_by_length(self, size: int) -> list[list[int]]:
        """Batches of nearly equal lengths, in a fixed random order."""
        order = (1000 * self.lengths.passage + self.lengths.question).argsort()
        batches = order.split(size)
        shuffled = torch.randperm(len(batches), generator=torch.Generator().manual_seed(1))
        return [batches[i].tolist() for i in shuffled]
