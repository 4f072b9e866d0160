"""Run the papers' experiments. Only the "speed/" runs need the cores to themselves."""

import statistics

from programs import BUILD, ROOT, run
from runs import Experiment, Figures, Runs, metrics, output, settings_flags

MAIN_LINE = ["bidaf", "bidaf-char", "bidaf-char-features", "bpm", "qanet"]
# Those of the papers.
PRESETS = sorted(file.stem for file in (ROOT / "presets").glob("*.json") if file.stem != "quoth")
FEATURES = ["entity", "part_of_speech", "exact_match", "frequency"]


def experiments() -> list[Experiment]:
    others = [preset for preset in PRESETS if preset not in MAIN_LINE]
    ablations = {"all": FEATURES, "none": []}
    for feature in FEATURES:
        ablations[f"only-{feature}"] = [feature]
        ablations[f"without-{feature}"] = [other for other in FEATURES if other != feature]
    return [
        *(Experiment(f"short/bidaf-seed-{seed}", "bidaf", 1, seed) for seed in (1, 2)),
        *(Experiment(f"short/{preset}", preset, 1) for preset in others),
        # Why the word-only QANets trail their family.
        Experiment("cause/shared-encoder", "qanet-word", 1, switches={"shared_encoder": True}),
        Experiment("cause/positions", "qanet-word-reduced", 1, switches={"positions": True}),
        *(
            Experiment(f"ablation/{name}", "bidaf-char-features", 0.5, switches={"features": kept})
            for name, kept in ablations.items()
        ),
        *(Experiment(f"main/{preset}", preset, 4) for preset in MAIN_LINE),
    ]


def time_preset(runs: Runs, experiment: Experiment) -> Figures:
    model = runs.directory(experiment)
    flags = settings_flags(experiment, model)
    run(BUILD / "quoth", "train", runs.data, "--overwrite", "--max-steps=10", *flags)
    rates = [row["examples_per_second"] for row in metrics(model) if "loss" in row]
    answered = output(model, "quoth-bench", "answer", runs.dev, "--alone-step", 1000)
    facts = output(model, "quoth", "info", "--json")
    return {
        "machine": f"{facts['threads']} cores, {facts['instruction_set']}",
        "parameters": facts["parameters"],
        "examples_per_second": round(statistics.median(rates[2:])),
        "questions_per_second": round(answered["questions_per_second"]),
    }


def main() -> None:
    runs = Runs(__doc__)
    for experiment in runs.wanted(experiments()):
        figures = runs.train(experiment)
        scores = runs.evaluate(experiment, "--paper-rule")
        figures |= {f"paper_rule_{key}": round(scores[key], 2) for key in ("f1", "exact")}
        runs.record(experiment, figures)
    timings = [Experiment(f"speed/{name}", name, 0, recipe={"short_share": 0}) for name in PRESETS]
    for experiment in runs.wanted(timings):
        runs.record(experiment, time_preset(runs, experiment))


if __name__ == "__main__":
    main()
