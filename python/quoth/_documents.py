"""Contexts: documents in memory, and indexes on disk."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from quoth import _native
from quoth._results import Error, convert_struct

PathName = str | os.PathLike[str]


class UnreadableWarning(UserWarning):
    """A file was skipped. The message names it, and the reason."""


@dataclass(frozen=True, slots=True)
class Document:
    """Text, and the name that results give as their `source`."""

    text: str
    source: str = ""
    landmarks: bytes = field(default=b"", repr=False)
    """Where extracted text was in its file; `read_documents` fills it in."""
    blocks: bytes = field(default=b"", repr=False, compare=False)
    """The headings, list items and table rows of the text; `read_documents` fills it in."""
    title: str = ""
    """Starts each heading path. Without one, the file name in `source` does."""


def read_documents(*paths: PathName) -> list[Document]:
    """Read text, Markdown, HTML, PDF and DOCX files, and directories of them.

    A file that cannot be read gives an `UnreadableWarning`; if none can be, that is an `Error`.
    """
    result = _native.read_documents([os.fsencode(path) for path in paths])
    if result.problems and not result.files:
        raise Error("; ".join(result.problems))
    for message in result.problems:
        warnings.warn(message, UnreadableWarning, stacklevel=2)
    return [convert_struct(Document, file) for file in result.files]


@dataclass(frozen=True, slots=True)
class IndexReport:
    """What an update did."""

    files_read: int
    files_unchanged: int
    files_forgotten: int
    passages: int
    """In the whole index, afterwards."""
    problems: list[str]
    """A message for each file that could not be read."""


class Index:
    """The passages of many documents, in a file. `len` counts them. It pickles as its path."""

    def __init__(self, file: PathName) -> None:
        """Open an index that exists."""
        self.file = Path(file).absolute()
        self._native = _native.Index(os.fsencode(self.file))

    @staticmethod
    def update(
        file: PathName,
        *paths: PathName,
        threads: int = 0,
        progress: Callable[[int, int], object] = lambda done, total: None,
    ) -> IndexReport:
        """Create an index, or add the new and changed files in `paths` and remove deleted ones."""
        names = [os.fsencode(path) for path in paths]
        report = _native.update_index(os.fsencode(file), names, threads, progress)
        return convert_struct(IndexReport, report)

    def __len__(self) -> int:
        return self._native.count_passages()

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.file,)
