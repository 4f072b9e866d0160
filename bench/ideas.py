"""Try each idea for the bundled model in a short run of `bpm`."""

from runs import Experiment, Figures, Runs

EPOCHS = 0.3
TEACHER = "deepset/tinyroberta-squad2"
# Each run keeps those above it.
SWITCHES: dict[str, Figures] = {
    "bpm": {},
    "soft_matches": {"soft_matches": True, "features": ["entity", "part_of_speech", "frequency"]},
    "shortcuts": {"shortcuts": True},
    "learned_alignment": {"learned_alignment": True},
    "question_memory": {"question_memory": True},
    "common_words": {"common_words": True},
    "answerability_head": {"answerability_head": True},
}


def ideas() -> list[Experiment]:
    found = []
    switches: Figures = {}
    for name, added in SWITCHES.items():
        switches = switches | added
        found.append(Experiment(f"idea/{name}", "bpm", EPOCHS, switches=switches))
    for share in (0.08, 0, 0.25):
        recipe = {"negatives": share}
        found.append(Experiment(f"teacher/{share}", "bpm", EPOCHS, 1, switches, recipe, TEACHER))
    return found


def main() -> None:
    runs = Runs(__doc__)
    for experiment in runs.wanted(ideas()):
        figures = runs.train(experiment)
        if experiment.teacher:
            for key, against in [("article_f1", "article"), ("abstains", "other-article")]:
                figures[key] = round(runs.evaluate(experiment, "--against", against)["f1"], 2)
            figures["paragraph_f1"] = round(runs.evaluate(experiment)["HasAns_f1"], 2)
        runs.record(experiment, figures)


if __name__ == "__main__":
    main()
