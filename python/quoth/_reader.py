"""The `Reader` class."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, TypedDict, TypeVar, Unpack

from quoth import _native
from quoth._documents import Document, Index, PathName
from quoth._results import Error, Result, UsageError, convert_reply

Context = str | Document | Index | Iterable[str | Document]
Compute = Literal["int8", "fp32"]
NativeOptions = TypeVar("NativeOptions", _native.AskOptions, _native.PipelineOptions)

# Bounds how much of a lazy iterable of pairs is in memory.
BATCH_SIZE = 512


class Options(TypedDict, total=False):
    """The fields of `_native.AskOptions`, for type checkers."""

    top_k: int
    threshold: float | None
    always_answer: bool
    paper_rule: bool
    max_answer_tokens: int
    window: int
    overlap: int
    passages: int | None
    screen_passages: int
    screen_sentences: float


def set_options(options: NativeOptions, values: Mapping[str, object]) -> NativeOptions:
    for name, value in values.items():
        try:
            setattr(options, name, value)
        except (AttributeError, TypeError):
            raise TypeError(f"{name}={value!r} is not an option") from None
    return options


def build_reader_options(
    model: PathName, revision: str | None, compute: Compute, threads: int
) -> _native.ReaderOptions:
    if compute not in ("int8", "fp32"):
        raise UsageError(f"compute must be int8 or fp32, not {compute!r}")
    is_directory = model not in ("default", "fast") and (
        isinstance(model, os.PathLike) or Path(model).is_dir()
    )
    name = str(Path(model).absolute() if is_directory else model)
    if revision is not None and not is_directory and "/" in name:
        name += f"@{revision}"
    return _native.ReaderOptions(os.fsencode(name), fp32=compute == "fp32", threads=threads)


def convert_document(document: object) -> _native.Document:
    if isinstance(document, str):
        return _native.Document(text=document, source=b"", landmarks=b"", blocks=b"", title="")
    if not isinstance(document, Document):
        raise TypeError(
            f"a context cannot be {type(document).__name__}; read_documents reads files"
        )
    return _native.Document(
        text=document.text,
        source=os.fsencode(document.source),
        landmarks=document.landmarks,
        blocks=document.blocks,
        title=document.title,
    )


def build_query(question: str, context: Context) -> _native.Query:
    if isinstance(context, Index):
        return _native.Query(question, documents=[], index=context._native)
    documents = (context,) if isinstance(context, str | Document | os.PathLike) else context
    return _native.Query(question, documents=list(map(convert_document, documents)), index=None)


def answer_in_batches(
    answer_queries: Callable[[list[_native.Query], NativeOptions], list[_native.Reply]],
    pairs: Iterable[tuple[str, Context]],
    options: NativeOptions,
) -> Iterator[Result | Error]:
    queries = itertools.starmap(build_query, pairs)
    while batch := list(itertools.islice(queries, BATCH_SIZE)):
        yield from map(convert_reply, answer_queries(batch, options))


class Reader:
    """A loaded model. It is safe to share between threads, and releases the GIL while it works.

    It pickles as its settings, and each process that unpickles it loads the model once.
    """

    def __init__(
        self,
        model: PathName = "default",
        *,
        revision: str | None = None,
        compute: Compute = "int8",
        threads: int = 0,
    ) -> None:
        """`model` is a directory, a Hugging Face name, "default" or "fast".

        0 threads uses every core. `revision` is a branch, tag or commit of a Hugging Face name,
        and is otherwise ignored.
        """
        options = build_reader_options(model, revision, compute, threads)
        self._native = _native.Reader(options)
        # The random identity distinguishes this reader from a later one of a retrained model.
        self._settings = (options.model, compute, threads, os.urandom(8))

    @property
    def calibrated(self) -> bool:
        """False if scores are raw confidence, never fitted to how often the model is right."""
        return self._native.is_calibrated()

    def ask(self, question: str, context: Context, **options: Unpack[Options]) -> Result:
        """Answer from a text, from several texts or documents, or from an index."""
        (outcome,) = self.ask_many([(question, context)], **options)
        if isinstance(outcome, Error):
            raise outcome
        return outcome

    def ask_many(
        self, pairs: Iterable[tuple[str, Context]], **options: Unpack[Options]
    ) -> list[Result | Error]:
        """Answer (question, context) pairs, faster than one by one and with the same results.

        A pair that cannot be asked gives its `Error` at its index, and the others are answered.
        """
        return list(
            answer_in_batches(
                self._native.ask_many, pairs, set_options(_native.AskOptions(), options)
            )
        )

    def __reduce__(self) -> tuple[Callable[..., "Reader"], tuple[object, ...]]:
        return restore_reader, self._settings


@functools.lru_cache(maxsize=2)
def restore_reader(model: str, compute: Compute, threads: int, identity: bytes) -> Reader:
    reader = Reader(model, compute=compute, threads=threads)
    reader._settings = (model, compute, threads, identity)
    return reader
