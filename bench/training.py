"""Time `quoth train` beside the PyTorch version, and compare their losses step by step.

Both use AdamW, 64 whole passages a step and dropout of 0.2, and start from the same weights.
"""

import argparse
import json
import multiprocessing
import statistics
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

import reference
from inputs import Examples, Inputs, Lengths
from programs import BUILD, CORES, measure

BATCH = 64
RATE = 0.001
DROPOUT = 0.2

Prepared = tuple[Inputs, Lengths | None, Tensor]


@dataclass(frozen=True)
class Setting:
    """How PyTorch is run. Processes exchange no gradients, which can only flatter it."""

    batch: int
    processes: int
    by_length: bool
    bf16: bool = False


def train_quoth(
    data: Path, out: Path, steps: int, *start: object, **recipe: object
) -> tuple[list[Any], float]:
    """Returns the rows of metrics, and the peak memory."""
    recipe_file, dev = out.with_suffix(".json"), out.with_suffix(".jsonl")
    recipe_file.write_text(
        json.dumps({"batch": BATCH, "rate": RATE, "dropout": DROPOUT, "layer_dropout": 0} | recipe)
    )
    dev.write_text(json.dumps({"question": "Who?", "context": "Nobody.", "answer": ""}))
    options = [
        "--out",
        out,
        "--overwrite",
        "--recipe",
        recipe_file,
        "--dev",
        dev,
        "--max-steps",
        steps,
    ]
    finished = measure(BUILD / "quoth", "train", data, *start, *options)
    rows = map(json.loads, (out / "metrics.jsonl").read_text().splitlines())
    return [row for row in rows if "loss" in row], finished.megabytes


def pytorch_losses(
    model: torch.nn.Module, batches: Iterator[Prepared], per_step: int, bf16: bool
) -> Iterator[float]:
    optimizer = torch.optim.AdamW(model.parameters(), RATE, weight_decay=0, fused=True)
    while True:
        optimizer.zero_grad()
        for _ in range(per_step):
            inputs, lengths, targets = next(batches)
            with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
                logits = model(inputs, lengths)
            loss = sum(
                functional.cross_entropy(side.float(), targets[:, i])
                for i, side in enumerate(logits)
            )
            torch.autograd.backward(loss / per_step)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5, foreach=True)
        optimizer.step()
        yield torch.as_tensor(loss).item()


def in_order(examples: Examples, size: int) -> list[list[int]]:
    return [chosen.tolist() for chosen in torch.arange(len(examples)).split(size)]


def prepare(examples: Examples, chosen: list[int], packed: bool) -> Prepared:
    return (
        examples.inputs(chosen),
        examples.lengths_of(chosen) if packed else None,
        examples.targets[chosen],
    )


def one_process_rate(
    examples: Examples, start: Path, setting: Setting, barrier: Any, seconds: float
) -> float:
    torch.set_num_threads(CORES // setting.processes)
    torch.set_flush_denormal(True)
    chosen = (
        examples.batches_by_length(setting.batch)
        if setting.by_length
        else in_order(examples, setting.batch)
    )
    # Few enough that each shape comes round again, as it would in a long run.
    batches = [
        prepare(examples, one, packed=not setting.by_length)
        for one in chosen[: 256 // setting.batch]
    ]
    rows = 0.0

    def counted() -> Iterator[Prepared]:
        nonlocal rows
        for one, batch in cycle(zip(chosen, batches, strict=False)):
            rows += int(examples.lengths_of(one).passage.sum())
            yield batch

    per_step = max(1, BATCH // setting.processes // setting.batch)
    steps = pytorch_losses(reference.load(start, DROPOUT), counted(), per_step, setting.bf16)
    for _ in range(len(batches) // per_step if setting.by_length else 1):
        next(steps)
    barrier.wait()
    rows, began = 0, perf_counter()
    while perf_counter() - began < seconds:
        next(steps)
    return rows / (perf_counter() - began) / float(examples.lengths.passage.float().mean())


def pytorch_rate(examples: Examples, start: Path, setting: Setting, seconds: float) -> float:
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(setting.processes, context) as workers:
        arguments = (examples, start, setting, manager.Barrier(setting.processes), seconds)
        running = [workers.submit(one_process_rate, *arguments) for _ in range(setting.processes)]
        return sum(process.result() for process in running)


def compare_speed(data: Path, examples: Examples, start: Path, seconds: float) -> None:
    def report(name: str, setting: Setting) -> float:
        rate = pytorch_rate(examples, start, setting, seconds)
        print(f"PyTorch {name}, {setting}: {rate:.1f} examples/s")
        return rate

    report("as the papers use it", Setting(BATCH, processes=1, by_length=False))
    rates = {
        setting: report("tuned", setting)
        for setting in (Setting(n, CORES, True) for n in (8, 16, 32))
    }
    best = max(rates, key=lambda setting: rates[setting])
    # Emulated, it is a tenth as fast, and takes minutes to time.
    if torch.cpu.get_capabilities().get("avx512_bf16"):
        rates[replace(best, bf16=True)] = report("tuned", replace(best, bf16=True))
    for mixed in (False, True):
        rows, megabytes = train_quoth(
            data, start.with_name("timed"), 40, "--from", start, mixed_precision=mixed
        )
        rate = rows[-1]["examples_per_second"]
        peer = max(rates.values()) if mixed else rates[best]
        name, rival = ("by default", "best") if mixed else ("in fp32", "best in fp32")
        print(f"Quoth {name}: {rate:.1f} examples/s, {rate / peer:.2f}x PyTorch's {rival}")
        print(f"  peak memory {megabytes:.0f} MB")


def compare_losses(data: Path, examples: Examples, start: Path) -> None:
    """With no dropout, so that both see exactly the same thing."""
    size, steps = 16, 20
    recipe = {"batch": size, "dropout": 0, "character_dropout": 0}
    batches = (prepare(examples, one, packed=True) for one in in_order(examples, size))
    losses = pytorch_losses(reference.load(start), batches, 1, bf16=False)
    theirs = [next(losses) for _ in range(steps)]
    print(f"PyTorch's mean loss over {steps} steps: {statistics.mean(theirs):.4f}")
    for mixed in (False, True):
        rows, _ = train_quoth(
            data,
            start.with_name("compared"),
            steps,
            "--from",
            start,
            mixed_precision=mixed,
            **recipe,
        )
        worst = max(abs(row["loss"] - loss) for row, loss in zip(rows, theirs, strict=True))
        mean = statistics.mean(row["loss"] for row in rows)
        name = "by default" if mixed else "in fp32"
        print(f"Quoth's {name}: {mean:.4f}; the largest difference at one step is {worst:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="bpm")
    parser.add_argument("--seconds", type=float, default=6, help="for each of PyTorch's settings")
    arguments = parser.parse_args()

    with TemporaryDirectory() as directory:
        start = Path(directory) / "start"
        train_quoth(arguments.data, start, 1, "--preset", arguments.preset, rate=0)
        examples = Examples(arguments.data, start, "--count", 64 * BATCH)
        compare_speed(arguments.data, examples, start, arguments.seconds)
        compare_losses(arguments.data, examples, start)


if __name__ == "__main__":
    main()
