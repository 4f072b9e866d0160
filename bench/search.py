"""Index all of SQuAD's paragraphs, and copies of them, and time and score asking that index."""

import argparse
import gzip
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from programs import BUILD, measure, run

QUOTH = BUILD / "quoth"


def write_articles(files: list[Path], directory: Path) -> None:
    directory.mkdir(parents=True)
    number = 0
    for file in files:
        content = file.read_bytes()
        for article in json.loads(gzip.decompress(content) if file.suffix == ".gz" else content)[
            "data"
        ]:
            number += 1
            text = "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"])
            (directory / f"{number}.txt").write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10, 50])
    parser.add_argument("--passages", type=int, nargs="*", default=[5], help="to score F1 with")
    arguments = parser.parse_args()

    with TemporaryDirectory() as scratch:
        original, corpus = Path(scratch, "original"), Path(scratch, "corpus")
        write_articles([arguments.train, arguments.dev], original)
        for copies in sorted(arguments.copies):
            for copy in range(copies):
                if not (directory := corpus / str(copy)).exists():
                    directory.mkdir(parents=True)
                    for file in original.iterdir():
                        (directory / file.name).hardlink_to(file)
            index = Path(scratch, f"{copies}.index")
            made, again = (
                measure(QUOTH, "index", corpus, "--index", index, "--json") for _ in "ab"
            )
            print(
                f"{json.loads(made.output)['passages']:,} passages in {made.seconds:.1f} s "
                f"and {made.megabytes:.0f} MB, into {index.stat().st_size / 1e6:.0f} MB; "
                f"again in {again.seconds:.2f} s"
            )
            options = ["--index", index, "--step", 1 if copies == 1 else 5]
            figures = json.loads(
                run(BUILD / "quoth-bench", "search", arguments.dev, *options).output
            )
            print(
                " ", ", ".join(f"{name} {value:.2f}" for name, value in figures.items()), flush=True
            )
            for count in arguments.passages if copies == 1 else []:
                asked = run(
                    QUOTH, "eval", arguments.dev, "--index", index, "--passages", count, "--json"
                )
                scores = json.loads(asked.output)
                print(
                    f"  reading {count}: F1 {scores['f1']:.1f}, "
                    f"answerable {scores['HasAns_f1']:.1f}, "
                    f"{1000 * asked.seconds / scores['total']:.1f} ms a question",
                    flush=True,
                )
            index.unlink()


if __name__ == "__main__":
    main()
