"""Time answering on one core, on all, and with AVX2 only, and compare it with the ceiling."""

import argparse
import json
import statistics
from pathlib import Path

from programs import BUILD, BUNDLED_MODEL, CORES, run

SETTINGS: dict[str, list[str]] = {"all cores": [], "one core": ["--threads=1"], "AVX2": ["--avx2"]}


def ceiling() -> float | None:
    """Operations a second, for one core."""
    options = ["--benchmark_filter=multipliers", "--benchmark_format=json"]
    (timed,) = json.loads(run(BUILD / "quoth-bench-products", *options).output)["benchmarks"]
    return float(timed["operations"]) if "operations" in timed else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=BUNDLED_MODEL)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    job = [arguments.data, "--model", arguments.model]
    operations = float(run(BUILD / "quoth-bench", "count", *job).output)
    figures: dict[str, list[float]] = {}
    for _ in range(arguments.rounds):
        found = {}
        for name, flags in SETTINGS.items():
            timed = json.loads(run(BUILD / "quoth-bench", "answer", *job, *flags).output)
            found[f"{name}, questions/s"] = timed["questions_per_second"]
            found[f"{name}, ms for one"] = timed["median_milliseconds"]
        rate = found["all cores, questions/s"]
        found["all cores to one"] = rate / found["one core, questions/s"]
        if most := ceiling():
            found["ceiling, 10^9 operations/s a core"] = most / 1e9
            found["share of the ceiling"] = rate * operations / (most * CORES)
        for name, value in found.items():
            figures.setdefault(name, []).append(value)
    print(f"10^9 operations a question: {operations / 1e9:.2f}")
    for name, values in figures.items():
        print(f"{name}: {statistics.median(values):.2f}")


if __name__ == "__main__":
    main()
