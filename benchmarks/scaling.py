"""Time and peak memory of `convert`, `score` and `predict` on one copy of a corpus, and on ten.

Usage: python -m benchmarks.scaling ARCHIVE CORPUS [COMPANION.conllu]

Run it on an idle machine. The time of each command on one sentence is its start-up, which is
subtracted before the ratio is computed.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.processes import BIN_DIRECTORY, measure_command


def write_copies(original: Path, copy: Path, count: int) -> None:
    """Write `original` to `copy` `count` times, or only its first sentence if `count` is 0."""
    # Line by line, as a child process starts with the peak memory of this one.
    with copy.open("wb") as output:
        for _ in range(max(count, 1)):
            with original.open("rb") as lines:
                for line in lines:
                    output.write(line)
                    if count == 0 and not line.strip():
                        return


def main(archive: str, *originals: str) -> None:
    results: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as directory:
        corpus, output = f"{directory}/corpus{Path(originals[0]).suffix}", f"{directory}/output"
        commands = {
            "convert": [
                f"{BIN_DIRECTORY}/srl-syntax",
                "convert",
                corpus,
                output,
                "--to",
                "srl_jsonl",
            ],
            "score": [f"{BIN_DIRECTORY}/srl-syntax", "score", corpus, corpus],
            "predict": [
                *(f"{BIN_DIRECTORY}/allennlp", "predict", archive, corpus, "--use-dataset-reader"),
                *("--predictor", "srl_conll", "--silent", "--output-file", output),
            ],
        }
        for count in (0, 1, 10):
            for original in map(Path, originals):
                write_copies(original, Path(directory, f"corpus{original.suffix}"), count)
            for name, command in commands.items():
                results.setdefault(name, []).append(measure_command(command))

    print("| Command | Start-up | 1 copy | 10 copies | Ratio | Peak, 1 copy | Peak, 10 copies |")
    print("|---|---|---|---|---|---|---|")
    for name, (
        (startup_seconds, _),
        (seconds_1x, peak_1x),
        (seconds_10x, peak_10x),
    ) in results.items():
        ratio = (seconds_10x - startup_seconds) / (seconds_1x - startup_seconds)
        print(
            f"| `{name}` | {startup_seconds:.1f} s | {seconds_1x:.1f} s | {seconds_10x:.1f} s "
            f"| {ratio:.1f} | {peak_1x:.0f} MB | {peak_10x:.0f} MB |"
        )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
