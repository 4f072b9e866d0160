"""Rewrite the tables and plots of docs/results.md and the model card from the recorded runs."""

import re
from typing import Any

import matplotlib.pyplot as plt

from experiments import experiments
from ideas import ideas
from programs import ROOT
from runs import RESULTS, recorded

PAPERS = {
    "bidaf": "A 60.9, B 61.9",
    "bidaf-coattention": "A 54.6",
    "bidaf-conditioned": "A 62.1",
    "bidaf-char": "A 65.5",
    "bidaf-char-concat": "B 62.5",
    "bidaf-char-reattention": "A 70.6",
    "bidaf-char-features": "A 77.0",
    "bpm": "A 80.3",
    "qanet": "A 65.0, B 50.8",
    "qanet-additive": "A 66.1",
    "qanet-reduced": "B 52.2",
    "qanet-word": "B 53.6",
    "qanet-word-reduced": "B 52.3",
}
COLUMNS = {
    "Epochs": "{epochs}",
    "F1": "{paper_rule_f1:.1f}",
    "Papers' F1": "{papers}",
    "Tuned F1": "{f1:.1f}",
    "Loss": "{loss:.2f}",
    "Made to answer": "{always_answer_HasAns_f1:.1f}",
    "Answerability": "{answerability_accuracy:.1f}",
}
SPEED_COLUMNS = {
    "Parameters": "{parameters:,}",
    "Trains, examples/s": "{examples_per_second}",
    "Answers, questions/s": "{questions_per_second}",
}
IDEA_COLUMNS = {key: COLUMNS[key] for key in ("Tuned F1", "Loss", "Made to answer")}
TEACHER_COLUMNS = IDEA_COLUMNS | {
    "Answerable F1": "{paragraph_f1:.1f}",
    "On its article": "{article_f1:.1f}",
    "Abstains on another, %": "{abstains:.1f}",
}

Runs = dict[str, Any]


def table(runs: Runs, columns: dict[str, str]) -> str:
    rows = [["Run", *columns], ["---", *["--:"] * len(columns)]]
    for name, result in runs.items():
        switched = name.startswith(("ablation/", "cause/"))
        papers = "" if switched else PAPERS.get(result.get("preset"), "")
        rows.append(
            [f"`{name}`", *(cell.format(papers=papers, **result) for cell in columns.values())]
        )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def learning_curves(axes: Any, runs: Runs) -> None:
    for name, result in runs.items():
        axes.plot(*zip(*result["curve"], strict=True), marker="o", label=name)
    axes.set(xlabel="epoch", ylabel="tuned dev F1")
    axes.legend()


def ablation(axes: Any, runs: Runs) -> None:
    for key, label in [("f1", "tuned F1"), ("answerability_accuracy", "answerability")]:
        axes.plot([result[key] for result in runs.values()], list(runs), "o", label=label)
    axes.set(xlabel="on dev, after half an epoch")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    axes.invert_yaxis()


def accuracy_against_speed(axes: Any, runs: Runs) -> None:
    timed = {name: result for name, result in runs.items() if "questions_per_second" in result}
    for number, (name, result) in enumerate(timed.items()):
        point = result["questions_per_second"], result["always_answer_HasAns_f1"]
        axes.plot(*point, "os^"[number // 5 % 3], label=name)
    axes.set(xlabel="questions a second", ylabel="F1 made to answer, after one epoch")
    axes.set_xlim(left=0)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def fill(page: str, parts: list[str]) -> None:
    file = ROOT / "docs" / page
    marked = r"(?s)(?<=<!-- runs -->\n).*(?=<!-- end -->)"
    file.write_text(re.sub(marked, "\n".join(parts), file.read_text()))


def main() -> None:
    done = recorded()
    runs = {one.name: done[one.name] for one in experiments() if one.name in done}
    speeds = {name: result for name, result in done.items() if name.startswith("speed/")}
    runs = {
        name: result | speeds.get(f"speed/{result['preset']}", {}) for name, result in runs.items()
    }
    parts = [table(runs, COLUMNS), table(speeds, SPEED_COLUMNS)]
    if waiting := [f"`{one.name}`" for one in experiments() if one.name not in done]:
        parts.append(f"Not yet run: {', '.join(waiting)}.\n")
    # Text stays text, and ids are fixed, so that a plot changes only when its data do.
    plt.rcParams.update(
        {"svg.fonttype": "none", "svg.hashsalt": "quoth", "axes.grid": True, "grid.alpha": 0.3}
    )
    for group, draw in [
        ("main/", learning_curves),
        ("ablation/", ablation),
        ("short/", accuracy_against_speed),
    ]:
        chosen = {name.removeprefix(group): runs[name] for name in runs if name.startswith(group)}
        if chosen:
            figure, axes = plt.subplots(figsize=(8, 3.6), layout="constrained")
            draw(axes, chosen)
            figure.savefig(
                RESULTS.with_name(f"{draw.__name__}.svg"), metadata={"Date": None, "Creator": None}
            )
            parts.append(f"![{draw.__name__.replace('_', ' ')}](results/{draw.__name__}.svg)\n")
    fill("results.md", parts)
    alone = {one.name: done[one.name] for one in ideas() if not one.teacher}
    taught = {one.name: done[one.name] for one in ideas() if one.teacher}
    fill("model-card.md", [table(alone, IDEA_COLUMNS), table(taught, TEACHER_COLUMNS)])


if __name__ == "__main__":
    main()
