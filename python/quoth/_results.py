"""What a question returns, and what it can raise."""

from dataclasses import dataclass
from typing import Any, TypeVar

from quoth import _native

Struct = TypeVar("Struct")


class Error(Exception):
    """Any failure. The message names what was being read, and how to fix it."""


class UsageError(Error, ValueError):
    """The caller asked for something that cannot be done, such as an empty question."""


@dataclass(slots=True)
class Span:
    """A quotation: `text[start:end]` is the answer."""

    answer: str
    score: float
    """The estimated probability that it is correct."""
    start: int
    end: int
    byte_start: int
    byte_end: int
    sentence: str
    source: str | None
    line: int | None
    page: int | None
    passage: str
    passage_byte_start: int
    headings: list[str]
    """The passage's heading path, outermost first."""
    location: str
    """For people: "page 3", "line 12", or else the nearest heading."""


@dataclass(slots=True)
class Result(Span):
    """The best span, or an empty one if Quoth abstained."""

    abstained: bool
    passages_read: int
    passages_total: int
    candidates: list[Span]
    """The best `top_k` spans, none overlapping another, also on abstention."""
    warnings: list[str]
    """For the user: an empty index, or files that have changed since they were indexed."""


def convert_struct(cls: type[Struct], native: object, **converted: object) -> Struct:
    """Build a dataclass from `converted`, and from the native fields with the other names."""
    names: Any = cls.__dataclass_fields__  # type: ignore[attr-defined]
    return cls(
        **{name: getattr(native, name) for name in names if name not in converted}, **converted
    )


def convert_reply(reply: _native.Reply) -> Result | Error:
    if reply.error is not None:
        return (UsageError if reply.wrong_usage else Error)(reply.error)
    candidates = [convert_struct(Span, span) for span in reply.result.candidates]
    return convert_struct(Result, reply.result, candidates=candidates)
