"""Time a whole `ask` on one paragraph, beside a program that only loads LibTorch."""

import statistics

from programs import BUILD, ROOT, measure

ASK = ["ask", "When did the bridge open?", ROOT / "examples" / "bridge.txt"]
COMMANDS: dict[str, list[object]] = {
    "./quoth ask": [ROOT / "quoth", *ASK],
    "the same, without the launcher": [BUILD / "quoth", *ASK],
    "loading LibTorch": [BUILD / "load-libtorch"],
}


def main() -> None:
    rounds = [[measure(*command) for command in COMMANDS.values()] for _ in range(31)][1:]
    for name, runs in zip(COMMANDS, zip(*rounds, strict=True), strict=True):
        milliseconds = 1000 * statistics.median(one.seconds for one in runs)
        print(f"{name}: {milliseconds:.1f} ms, {max(one.megabytes for one in runs):.0f} MB")


if __name__ == "__main__":
    main()
