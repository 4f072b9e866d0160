"""Trains a list of models, recording each in docs/results/runs.json as it finishes.

Stop it at any time: the same command skips what is recorded and resumes the run under way.
"""

import argparse
import json
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from programs import BUILD, ROOT, run

RESULTS = ROOT / "docs" / "results" / "runs.json"
SCORES = ["f1", "exact", "loss", "always_answer_HasAns_f1", "answerability_accuracy"]

Figures = dict[str, Any]


@dataclass
class Experiment:
    name: str
    preset: str
    epochs: float
    seed: int = 1
    # Changes to the preset, and to the default recipe.
    switches: Figures = field(default_factory=dict)
    recipe: Figures = field(default_factory=dict)
    teacher: str | None = None


def recorded() -> Figures:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


def output(model: Path, program: str, *arguments: object) -> Any:
    return json.loads(run(BUILD / program, *arguments, "--model", model).output)


def metrics(model: Path) -> list[Any]:
    return [json.loads(line) for line in (model / "metrics.jsonl").read_text().splitlines()]


def settings_flags(experiment: Experiment, out: Path) -> list[str]:
    out.mkdir(parents=True, exist_ok=True)
    flags = [f"--out={out}", f"--seed={experiment.seed}"]
    for kind, source, changes in [
        ("preset", experiment.preset, experiment.switches),
        ("recipe", "recipes/default", experiment.recipe),
    ]:
        usual = json.loads((ROOT / "presets" / f"{source}.json").read_text())
        (out / f"{kind}.json").write_text(json.dumps(usual | changes))
        flags.append(f"--{kind}={out / f'{kind}.json'}")
    return flags + ([f"--teacher={experiment.teacher}"] if experiment.teacher else [])


class Runs:
    """Takes its settings from the command line."""

    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path)
        parser.add_argument("dev", type=Path)
        parser.add_argument("--runs", type=Path, default=ROOT / "runs", help="where checkpoints go")
        parser.add_argument("--only", default="", help="a regular expression for the names to run")
        parser.add_argument("--commit", action="store_true", help="commit each result to git")
        self.arguments = parser.parse_args()
        self.data: Path = self.arguments.data
        self.dev: Path = self.arguments.dev

    def directory(self, experiment: Experiment) -> Path:
        return Path(self.arguments.runs, experiment.name)

    def wanted(self, experiments: list[Experiment]) -> list[Experiment]:
        done = recorded()
        return [
            experiment
            for experiment in experiments
            if experiment.name not in done and re.search(self.arguments.only, experiment.name)
        ]

    def train(self, experiment: Experiment) -> Figures:
        print(experiment.name, flush=True)
        model = self.directory(experiment)
        flags = [f"--dev={self.dev}", f"--epochs={experiment.epochs}"]
        # Only the longer runs' curves are drawn.
        flags.append(f"--dev-minutes={5 if experiment.epochs > 1 else 60}")
        flags += settings_flags(experiment, model)
        subprocess.run([BUILD / "quoth", "train", self.data, "--resume", *flags], check=True)
        scores = output(model, "quoth", "info", "--json")["dev_scores"]
        scored = [row for row in metrics(model) if "dev" in row]
        return {
            "preset": experiment.preset,
            "epochs": experiment.epochs,
            **{key: round(scores[key], 3) for key in SCORES},
            "curve": [[round(row["epoch"], 2), round(row["dev"]["f1"], 2)] for row in scored],
        }

    def evaluate(self, experiment: Experiment, *flags: str) -> Any:
        return output(self.directory(experiment), "quoth", "eval", self.dev, "--json", *flags)

    def record(self, experiment: Experiment, figures: Figures) -> None:
        lines = (
            f"{json.dumps(name)}: {json.dumps(value)}"
            for name, value in (recorded() | {experiment.name: figures}).items()
        )
        partial = RESULTS.with_suffix(".partial")
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        partial.replace(RESULTS)
        if self.arguments.commit:
            run("git", "-C", ROOT, "commit", "-m", f"Record the {experiment.name} run", RESULTS)
