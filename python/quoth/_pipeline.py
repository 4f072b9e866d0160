"""A drop-in replacement for the question-answering pipeline of Transformers 4."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from quoth import _native
from quoth._documents import PathName
from quoth._reader import Compute, Reader, answer_in_batches, set_options
from quoth._results import Error, UsageError

# With a fast tokenizer, the pipeline's answers depend on none of these.
IGNORED_PARAMETERS = {"max_question_len", "batch_size", "num_workers", "padding"}


class PipelineAnswer(TypedDict):
    """`score` is the start's probability times the end's, and `context[start:end]` the answer."""

    score: float
    start: int
    end: int
    answer: str


Texts = str | Iterable[str]
Inputs = Texts | Mapping[str, str] | Iterable[Mapping[str, str]]


def parse_inputs(question: Inputs | None, context: Texts | None) -> list[tuple[str, str]]:
    if context is None and question is not None and not isinstance(question, str):
        rows: Any = [question] if isinstance(question, Mapping) else question
        return [(row["question"], row["context"]) for row in rows]
    if question is None or context is None:
        raise UsageError("give a question and a context")
    questions: list[Any] = [question] if isinstance(question, str) else list(question)
    contexts = [context] * len(questions) if isinstance(context, str) else list(context)
    if len(contexts) != len(questions):
        raise UsageError("there must be as many contexts as questions")
    return list(zip(questions, contexts, strict=True))


def normalize_parameters(parameters: Mapping[str, object]) -> dict[str, object]:
    used = {name: value for name, value in parameters.items() if name not in IGNORED_PARAMETERS}
    # The deprecated spelling, over which `top_k` takes precedence.
    if (topk := used.pop("topk", None)) is not None and used.get("top_k") is None:
        used["top_k"] = topk
    return used


def is_cpu(device: object) -> bool:
    """`device` may be a `torch.device`, or a `device_map` that assigns one to each module."""
    if isinstance(device, Mapping):
        return all(map(is_cpu, device.values()))
    return device in (None, -1) or str(device).split(":")[0] in ("cpu", "auto")


def select_compute(dtype: object) -> Compute:
    """A request for float32 or wider gets fp32. A 16-bit type asks for speed, so it gets int8."""
    name = str(dtype).removeprefix("torch.")
    if name in ("float32", "float", "float64", "double"):
        return "fp32"
    if name in ("None", "auto", "float16", "half", "bfloat16"):
        return "int8"
    raise UsageError(f"torch_dtype must be auto or a floating-point type, not {dtype!r}")


class Pipeline:
    """Call it with `question` and `context`, each a string or a list, or with dicts of them."""

    def __init__(self, reader: Reader, **parameters: object) -> None:
        self.reader = reader
        self.parameters = parameters
        self._build_options({})

    def _build_options(self, parameters: Mapping[str, object]) -> _native.PipelineOptions:
        merged = {**normalize_parameters(self.parameters), **normalize_parameters(parameters)}
        used = {name: value for name, value in merged.items() if value is not None}
        return set_options(_native.PipelineOptions(), used)

    def __call__(
        self, question: Inputs | None = None, context: Texts | None = None, **parameters: object
    ) -> Any:
        """Give a `PipelineAnswer` for each question, in the pipeline's shapes.

        A list of one answer, or of one question's answers, is replaced by that one. The parameters
        are `top_k`, `max_answer_len`, `max_seq_len`, `doc_stride`, `handle_impossible_answer` and
        `align_to_words`.
        """
        ask, options = self.reader._native.ask_as_pipeline, self._build_options(parameters)
        replies = []
        for outcome in answer_in_batches(ask, parse_inputs(question, context), options):
            if isinstance(outcome, Error):
                raise outcome
            answers = [
                PipelineAnswer(score=span.score, start=span.start, end=span.end, answer=span.answer)
                for span in outcome.candidates
            ]
            replies.append(answers[0] if len(answers) == 1 else answers)
        return replies[0] if len(replies) == 1 else replies


def pipeline(
    task: str = "question-answering",
    model: PathName | None = None,
    *,
    tokenizer: PathName | None = None,
    revision: str | None = None,
    framework: str | None = None,
    use_fast: bool = True,
    device: object = None,
    device_map: object = None,
    torch_dtype: object = None,
    dtype: object = None,
    compute: Compute | None = None,
    threads: int = 0,
    **parameters: object,
) -> Pipeline:
    """Load `model`, or the bundled one. `parameters` become the defaults of each call.

    `framework` and `use_fast` have no effect. `compute` takes precedence over `dtype`.
    """
    if task != "question-answering":
        raise UsageError(f"Quoth does question-answering, not {task}")
    if tokenizer not in (None, model):
        raise UsageError("a model is read with its own tokenizer; omit `tokenizer`")
    if framework not in (None, "pt", "tf"):
        raise UsageError(f"framework must be pt or tf, not {framework!r}")
    for name, value in (("device", device), ("device_map", device_map)):
        if not is_cpu(value):
            raise UsageError(f"the Python package runs on the CPU; omit {name}={value!r}")
    compute = compute or select_compute(dtype or torch_dtype)
    reader = Reader(model or "default", revision=revision, compute=compute, threads=threads)
    return Pipeline(reader, **parameters)
