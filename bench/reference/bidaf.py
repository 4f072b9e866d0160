"""BiDAF and its variants: paper A, section 3."""

from typing import Any

import torch
from torch import Tensor, nn

from inputs import Inputs, Lengths
from reference.embedding import Embedding
from reference.layers import AttentionFlow, BiLstm, Gate, masked


class Reattention(nn.Module):
    """Paper A, eq. 1 to 6, and the switches that go beyond it."""

    def __init__(self, preset: dict[str, Any], dropout: float) -> None:
        super().__init__()
        hidden, self.preset = preset["hidden"], preset
        self.interactive = Gate(8 * hidden, 2 * hidden)
        self.self = Gate(8 * hidden, 2 * hidden)
        self.evidence = BiLstm(2 * hidden, hidden, 2, dropout)
        if preset["learned_alignment"]:
            self.question_key = nn.Linear(2 * hidden, 2 * hidden)
            self.self_query = nn.Linear(2 * hidden, 2 * hidden)
        if preset["question_memory"]:
            self.memory = Gate(8 * hidden, 2 * hidden)

    def forward(
        self, c: Tensor, q: Tensor, c_lengths: Tensor | None, q_lengths: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        def fuse(gate: Gate, x: Tensor, y: Tensor) -> Tensor:
            return gate(x, torch.cat([x, y, x * y, x - y], -1))

        learned = self.preset["learned_alignment"]
        scores = c @ (q + self.question_key(q) if learned else q).transpose(1, 2)
        aligned = fuse(self.interactive, c, masked(scores, q_lengths).softmax(2) @ q)
        if self.preset["question_memory"]:
            q = fuse(self.memory, q, masked(scores.transpose(1, 2), c_lengths).softmax(2) @ c)
        scores = (self.self_query(aligned) if learned else aligned) @ aligned.transpose(1, 2)
        if self.preset["mask_diagonal"]:
            scores = scores.masked_fill(torch.eye(c.size(1), device=c.device) > 0, -1e9)
        c = fuse(self.self, aligned, masked(scores, c_lengths).softmax(2) @ aligned)
        evidence = self.evidence.read(c, c_lengths)
        return c + evidence if self.preset["shortcuts"] else evidence, q


class Coattention(nn.Module):
    """Eq. 7 to 11. The sentinels go first here, so that padding stays at the end."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Linear(2 * hidden, 2 * hidden)
        self.passage_sentinel = nn.Parameter(torch.zeros(1, 2 * hidden))
        self.question_sentinel = nn.Parameter(torch.zeros(1, 2 * hidden))
        self.lstm = BiLstm(4 * hidden, hidden, 1, dropout)

    def forward(
        self, c: Tensor, q: Tensor, c_lengths: Tensor | None, q_lengths: Tensor | None
    ) -> Tensor:
        def softmax(scores: Tensor, lengths: Tensor | None) -> Tensor:
            return masked(scores, None if lengths is None else lengths + 1).softmax(2)

        q = torch.cat(
            [self.question_sentinel.expand(q.size(0), 1, -1), self.projection(q).tanh()], 1
        )
        c = torch.cat([self.passage_sentinel.expand(c.size(0), 1, -1), c], 1)
        affinity = c @ q.transpose(1, 2)
        alpha = softmax(affinity, q_lengths)
        b = softmax(affinity.transpose(1, 2), c_lengths) @ c
        return self.lstm.read(torch.cat([alpha @ b, alpha @ q], -1)[:, 1:], c_lengths)


class Condition(nn.Module):
    """Section 3.5.2: reads the start logits."""

    def __init__(self, hidden: int, outputs: int, dropout: float) -> None:
        super().__init__()
        self.lstm = BiLstm(1, hidden, 1, dropout)
        self.projection = nn.Linear(2 * hidden, outputs)

    def forward(self, start: Tensor, lengths: Tensor | None) -> Tensor:
        return self.projection(self.lstm.read(start, lengths))


class Output(nn.Module):
    def __init__(self, flow_width: int, hidden: int, conditioned: bool, dropout: float) -> None:
        super().__init__()
        self.lstm = BiLstm(2 * hidden, hidden, 1, dropout)
        self.flow = nn.Linear(flow_width, 2)
        self.start = nn.Linear(2 * hidden, 1)
        self.end = nn.Linear(2 * hidden, 1)
        self.condition = Condition(hidden, 1, dropout) if conditioned else None

    def forward(
        self, flow: Tensor, modelled: Tensor, lengths: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        from_flow = self.flow(flow)
        start = from_flow[..., :1] + self.start(modelled)
        end = from_flow[..., 1:] + self.end(self.lstm.read(modelled, lengths))
        return start, end if self.condition is None else end + self.condition(start, lengths)


class Pointer(nn.Module):
    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention = nn.Linear(2 * hidden, hidden)
        self.start = nn.Linear(hidden, 1)
        self.end = nn.Linear(hidden, 1)
        self.condition = Condition(hidden, hidden, dropout)

    def forward(self, _: Tensor, modelled: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor]:
        summed = self.attention(modelled)
        start = self.start(summed.tanh())
        return start, self.end((summed + self.condition(start, lengths)).tanh())


class Answerability(nn.Module):
    """In neither paper. Its verdict is added to both logits of "no answer"."""

    def __init__(self, hidden: int, dropout: float) -> None:
        super().__init__()
        width = 2 * hidden
        self.start, self.end, self.query = (nn.Linear(width, width) for _ in range(3))
        self.unmet = nn.Linear(width, hidden)
        self.compare = nn.Linear(3 * width, hidden)
        self.weigh = nn.Linear(hidden, 1)
        self.dropout = nn.Dropout(dropout)
        self.hidden = nn.Linear(3 * width + hidden, hidden)
        self.verdict = nn.Linear(hidden, 1)

    def forward(
        self,
        logits: tuple[Tensor, Tensor],
        m: Tensor,
        q: Tensor,
        c_lengths: Tensor | None,
        q_lengths: Tensor | None,
    ) -> Tensor:
        first = m[:, :1]

        def pool(probe: nn.Linear, values: Tensor, bias: Tensor, lengths: Tensor | None) -> Tensor:
            scores = (values @ probe(first).transpose(1, 2) + bias).transpose(1, 2)
            return masked(scores, lengths).softmax(2) @ values

        met = masked(self.query(q) @ m.transpose(1, 2), c_lengths).softmax(2) @ m
        compared = self.compare(torch.cat([q, met, q * met], -1)).relu()
        evidence = [
            first,
            pool(self.start, m, logits[0], c_lengths),
            pool(self.end, m, logits[1], c_lengths),
            pool(self.unmet, compared, self.weigh(compared), q_lengths),
        ]
        verdict = self.verdict(self.hidden(self.dropout(torch.cat(evidence, -1))).relu())
        return torch.cat([verdict, torch.zeros_like(logits[0][:, 1:])], 1)


class Bidaf(nn.Module):
    def __init__(self, preset: dict[str, Any], vector_width: int, dropout: float) -> None:
        super().__init__()
        hidden, end = preset["hidden"], preset["end"]
        self.embedding = Embedding(preset, vector_width, dropout)
        self.encoder = BiLstm(self.embedding.width, hidden, 1, dropout)
        self.reattention = nn.ModuleList(
            Reattention(preset, dropout) for _ in range(preset["reattention_blocks"])
        )
        self.attention = preset["attention"]
        if self.attention == "flow":
            self.flow, width = AttentionFlow(2 * hidden), 8 * hidden
        else:
            self.coattention, width = Coattention(hidden, dropout), 2 * hidden
        self.modelling = BiLstm(width, hidden, 2, dropout)
        self.output = (
            Pointer(hidden, dropout)
            if end == "pointer"
            else Output(width, hidden, end == "conditioned", dropout)
        )
        self.answerability = (
            Answerability(hidden, dropout) if preset["answerability_head"] else None
        )

    def forward(self, inputs: Inputs, lengths: Lengths | None = None) -> tuple[Tensor, Tensor]:
        c_lengths, q_lengths = lengths or (None, None)
        c, q = self.embedding(inputs)
        c, q = self.encoder.read(c, c_lengths), self.encoder.read(q, q_lengths)
        for block in self.reattention:
            c, q = block(c, q, c_lengths, q_lengths)
        flow = getattr(self, self.attention)(c, q, c_lengths, q_lengths)
        modelled = self.modelling.read(flow, c_lengths)
        start, end = self.output(flow, modelled, c_lengths)
        if self.answerability is not None:
            verdict = self.answerability((start, end), modelled, q, c_lengths, q_lengths)
            start, end = start + verdict, end + verdict
        return masked(start[..., 0], c_lengths), masked(end[..., 0], c_lengths)
