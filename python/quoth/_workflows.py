"""`evaluate` and `calibrate`, as the commands of those names run them."""

import json
import os
import warnings
from typing import Any, Literal, Unpack

from quoth import _native
from quoth._documents import PathName, UnreadableWarning
from quoth._reader import Compute, Options, build_reader_options, set_options


def encode_optional_path(path: PathName | None) -> bytes | None:
    return None if path is None else os.fsencode(path)


def convert_report(report: _native.Report) -> dict[str, Any]:
    for message in report.warnings:
        warnings.warn(message, UnreadableWarning, stacklevel=3)
    metrics: dict[str, Any] = json.loads(report.metrics)
    return metrics


def evaluate(
    data: PathName,
    model: PathName = "default",
    *,
    documents: PathName | None = None,
    index: PathName | None = None,
    predictions: PathName | None = None,
    out: PathName | None = None,
    against: Literal["context", "article", "other-article"] = "context",
    casual: bool = False,
    compute: Compute = "int8",
    threads: int = 0,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Score a model on a file of labelled questions; return what `eval --json` prints."""
    return convert_report(
        _native.evaluate(
            data=os.fsencode(data),
            reader=build_reader_options(model, None, compute, threads),
            options=set_options(_native.AskOptions(), options),
            documents=encode_optional_path(documents),
            index=encode_optional_path(index),
            predictions=encode_optional_path(predictions),
            out=encode_optional_path(out),
            against=against,
            casual=casual,
        )
    )


def calibrate(
    data: PathName,
    model: PathName = "default",
    *,
    out: PathName,
    documents: PathName | None = None,
    index: PathName | None = None,
    target_precision: float | None = None,
    overwrite: bool = False,
    compute: Compute = "int8",
    threads: int = 0,
) -> dict[str, Any]:
    """Save a calibrated copy of a model in `out`; return what `calibrate --json` prints."""
    return convert_report(
        _native.calibrate(
            data=os.fsencode(data),
            reader=build_reader_options(model, None, compute, threads),
            documents=encode_optional_path(documents),
            index=encode_optional_path(index),
            out=os.fsencode(out),
            target_precision=target_precision,
            overwrite=overwrite,
        )
    )
