"""Time and memory of `label` on a table with one sentence per row, and on the same plain text.

The rows are a corpus's short sentences, repeated. Run it on an idle machine.
"""

import argparse
import csv
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.processes import BIN_DIRECTORY, measure_command
from srl_syntax.formats import read_corpus


def main(model: str, corpus: str, rows: int, words: int) -> None:
    sentences = [" ".join(s.words) for s in read_corpus(corpus) if 2 < len(s) <= words]
    with tempfile.TemporaryDirectory() as directory:
        text_path, table_path, small_table_path = (
            Path(directory, name) for name in ("all.txt", "all.csv", "tenth.csv")
        )
        text_path.write_text("\n\n".join(islice(cycle(sentences), rows)), encoding="utf-8")
        for path, count in ((table_path, rows), (small_table_path, rows // 10)):
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerow(["id", "text"])
                csv.writer(file).writerows(enumerate(islice(cycle(sentences), count)))
        print("| Input | Seconds | Peak memory (MB) |\n|---|---|---|")
        for title, path in (
            (f"One text of {rows:,} sentences", text_path),
            (f"{rows:,} rows", table_path),
            (f"{rows // 10:,} rows", small_table_path),
        ):
            file_options = "--input", str(path), "--output", f"{directory}/events.csv"
            seconds, peak = measure_command(
                [f"{BIN_DIRECTORY}/srl-syntax", "label", "--model", model, *file_options]
            )
            print(f"| {title} | {seconds:.0f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.tables", description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=8, help="maximum words per sentence")
    main(**vars(parser.parse_args()))
