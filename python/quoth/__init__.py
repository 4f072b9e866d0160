"""Quoth answers a question by quoting your documents, or says that they hold no answer.

>>> import quoth
>>> quoth.Reader().ask("Who founded Lumen?", "Mira Okafor founded Lumen in 1987.").answer
'Mira Okafor'
"""

from quoth._documents import Document, Index, IndexReport, UnreadableWarning, read_documents
from quoth._pipeline import Pipeline, PipelineAnswer, pipeline
from quoth._reader import Reader
from quoth._results import Error, Result, Span, UsageError
from quoth._workflows import calibrate, evaluate

__all__ = [
    "Document",
    "Error",
    "Index",
    "IndexReport",
    "Pipeline",
    "PipelineAnswer",
    "Reader",
    "Result",
    "Span",
    "UnreadableWarning",
    "UsageError",
    "calibrate",
    "evaluate",
    "pipeline",
    "read_documents",
]
