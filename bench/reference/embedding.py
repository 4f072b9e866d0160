"""Words, characters and token features: paper A, 3.2 and 3.3; paper B, 4.2."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from inputs import Inputs
from reference.layers import Gate


def highway(width: int, layers: int) -> nn.Sequential:
    return nn.Sequential(*(Gate(width, width) for _ in range(layers)))


class Projected(nn.Module):
    """With no layers, it leaves its input as it is."""

    def __init__(self, inputs: int, hidden: int, layers: int) -> None:
        super().__init__()
        self.projection = nn.Linear(inputs, hidden) if layers else nn.Identity()
        self.highway = highway(hidden, layers)

    def project(self, values: Tensor) -> Tensor:
        return self.highway(self.projection(values))


class Characters(Projected):
    def __init__(self, preset: dict[str, Any], outputs: int, layers: int, dropout: float) -> None:
        super().__init__(outputs, outputs, layers)
        width, window = preset["character_width"], preset["character_window"]
        self.table = nn.Parameter(torch.zeros(160, width))
        self.dropout = nn.Dropout(dropout)
        self.convolution = nn.Conv1d(width, outputs, window, padding=window // 2)

    def forward(self, ids: Tensor) -> Tensor:
        words = ids.flatten(0, 1)
        absent = (words == 0)[:, None]
        vectors = self.dropout(functional.embedding(words, self.table)).transpose(1, 2)
        windows = self.convolution(vectors.masked_fill(absent, 0)).masked_fill(absent, -1e4)
        return self.project(windows.amax(2).view(ids.size(0), ids.size(1), -1))


class Features(Projected):
    def __init__(self, hidden: int, names: list[str], embed_tags: bool) -> None:
        tables = {"entity": (19, 10), "part_of_speech": (50, 12)} if embed_tags else {}
        widths = {name: width for name, (_, width) in tables.items()}
        super().__init__(
            sum(widths.get(name, 4 if "matches" in name else 1) for name in names), hidden, 1
        )
        self.names = names
        for name in tables.keys() & names:
            setattr(self, name, nn.Parameter(torch.zeros(tables[name])))

    def forward(self, inputs: Inputs) -> Tensor:
        columns = [
            functional.embedding(getattr(inputs, name), getattr(self, name))
            if hasattr(self, name)
            else torch.atleast_3d(getattr(inputs, name).float())
            for name in self.names
        ]
        return self.project(torch.cat(columns, -1))


class Embedding(nn.Module):
    def __init__(self, preset: dict[str, Any], vector_width: int, dropout: float) -> None:
        super().__init__()
        self.joining = preset["characters"]
        self.width = hidden = preset["hidden"]
        self.dropout = nn.Dropout(dropout)
        if self.joining == "concat":
            wide, narrowed = vector_width + 200, preset["family"] == "qanet"
            self.characters = Characters(preset, 200, 0, dropout / 2)
            self.highway = highway(wide, 2)
            self.projection = nn.Linear(wide, hidden) if narrowed else nn.Identity()
            self.width = hidden if narrowed else wide
        else:
            self.words = Projected(vector_width, hidden, 2)
        if self.joining == "add":
            self.characters = Characters(preset, hidden, 1, dropout / 2)
        self.features = None
        self.question_features = None
        names = preset["features"] + ["passage_matches"] * preset["soft_matches"]
        if names:
            self.features = Features(self.width, names, preset["tags"] == "embeddings")
        if preset["soft_matches"]:
            self.question_features = Features(self.width, ["question_matches"], False)
        self.common_words = (
            nn.Parameter(torch.zeros(1000, self.width)) if preset["common_words"] else None
        )

    def embed(self, vectors: Tensor, characters: Tensor) -> Tensor:
        vectors = self.dropout(vectors)
        if self.joining == "concat":
            return self.projection(
                self.highway(torch.cat([vectors, self.characters(characters)], -1))
            )
        words = self.words.project(vectors)
        return words + self.characters(characters) if self.joining == "add" else words

    def forward(self, given: Inputs) -> tuple[Tensor, Tensor]:
        # Exporting to ONNX strips a tuple of its names.
        inputs = Inputs(*given)
        passage = self.embed(inputs.passage_vectors, inputs.passage_characters)
        if self.features is not None:
            passage = passage + self.features(inputs)
        question = self.embed(inputs.question_vectors, inputs.question_characters)
        if self.question_features is not None:
            question = question + self.question_features(inputs)
        if self.common_words is not None:
            passage = passage + functional.embedding(inputs.passage_ranks, self.common_words)
            question = question + functional.embedding(inputs.question_ranks, self.common_words)
        return passage, question
