"""ONNX Runtime and OpenVINO, and how they are timed: the model alone, on inputs made beforehand."""

import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter
from typing import Any

Feed = dict[str, Any]
Run = Callable[[Feed], object]
# Takes the directory of converted files, the threads for a call, and how many call at once.
Variant = Callable[[Path, int, int], list[Run]]


def onnx_runtime(directory: Path, threads: int, workers: int) -> list[Run]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(
        directory / "int8.onnx", options, ["CPUExecutionProvider"]
    )
    return [lambda feed: session.run(None, feed)] * workers


def _open_vino(file: Path, threads: int, workers: int, fp32: bool) -> list[Run]:
    """Whatever is not int8 runs in bf16 where the processor has it, unless fp32 is asked for."""
    import openvino

    settings = {"NUM_STREAMS": workers, "INFERENCE_NUM_THREADS": threads * workers}
    extra = {"INFERENCE_PRECISION_HINT": "f32"} if fp32 else {}
    compiled = openvino.Core().compile_model(file, "CPU", settings | extra)
    return [compiled.create_infer_request().infer for _ in range(workers)]


def open_vino_int8_bf16(directory: Path, threads: int, workers: int) -> list[Run]:
    return _open_vino(directory / "int8.xml", threads, workers, fp32=False)


def open_vino_int8_fp32(directory: Path, threads: int, workers: int) -> list[Run]:
    return _open_vino(directory / "int8.xml", threads, workers, fp32=True)


def open_vino_bf16(directory: Path, threads: int, workers: int) -> list[Run]:
    return _open_vino(directory / "plain.onnx", threads, workers, fp32=False)


def open_vino_fp32(directory: Path, threads: int, workers: int) -> list[Run]:
    return _open_vino(directory / "plain.onnx", threads, workers, fp32=True)


def seconds_for(calls: list[Run], feeds: list[Feed]) -> float:
    """The calls run side by side, and share out the feeds."""
    waiting = iter(feeds)
    with ThreadPoolExecutor(len(calls)) as workers:
        began = perf_counter()
        list(workers.map(lambda call: [call(feed) for feed in waiting], calls))
        return perf_counter() - began


def median_milliseconds(call: Run, feeds: list[Feed]) -> float:
    def seconds(feed: Feed) -> float:
        began = perf_counter()
        call(feed)
        return perf_counter() - began

    return 1000 * statistics.median(map(seconds, feeds))
