from collections.abc import Callable, Sequence

class AskOptions: ...
class PipelineOptions: ...

# These have the fields of the package's dataclasses, which `convert_struct` copies by name.
class Span: ...
class DocumentFile: ...
class IndexReport: ...

class Result(Span):
    candidates: list[Span]

class Reply:
    result: Result
    error: str | None
    wrong_usage: bool

class DocumentFiles:
    files: list[DocumentFile]
    problems: list[str]

class Document:
    def __init__(
        self, text: str, source: bytes, landmarks: bytes, blocks: bytes, title: str
    ) -> None: ...

class Index:
    def __init__(self, file: bytes, /) -> None: ...
    def count_passages(self) -> int: ...

class Query:
    def __init__(
        self, question: str, documents: Sequence[Document], index: Index | None
    ) -> None: ...

class ReaderOptions:
    model: str
    def __init__(self, model: bytes, fp32: bool, threads: int) -> None: ...

class Report:
    metrics: str
    warnings: list[str]

class Reader:
    def __init__(self, options: ReaderOptions, /) -> None: ...
    def is_calibrated(self) -> bool: ...
    def ask_many(self, queries: Sequence[Query], options: AskOptions, /) -> list[Reply]: ...
    def ask_as_pipeline(
        self, queries: Sequence[Query], options: PipelineOptions, /
    ) -> list[Reply]: ...

def evaluate(
    *,
    data: bytes,
    reader: ReaderOptions,
    options: AskOptions,
    documents: bytes | None,
    index: bytes | None,
    predictions: bytes | None,
    out: bytes | None,
    against: str,
    casual: bool,
) -> Report: ...
def calibrate(
    *,
    data: bytes,
    reader: ReaderOptions,
    documents: bytes | None,
    index: bytes | None,
    out: bytes,
    target_precision: float | None,
    overwrite: bool,
) -> Report: ...
def read_documents(paths: list[bytes], /) -> DocumentFiles: ...
def update_index(
    file: bytes, paths: list[bytes], threads: int, progress: Callable[[int, int], object]
) -> IndexReport: ...
