"""The recall of events in news text after its punctuation is removed.

Usage: python -m benchmarks.unpunctuated [--model en] [--sets 5] [--seed 0] FILE.txt.xz ...

Each file has one paragraph a line. A set is ten random paragraphs, joined into one text without
punctuation. An event matches if the punctuated text has one with its sense, ARG0 and ARG1.
"""

import argparse
import lzma
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence

from more_itertools import chunked

import srl_syntax
from srl_syntax.labelling.labeller import Labeller

PARAGRAPHS_PER_SET = 10
MIN_PARAGRAPH_WORDS = 30
# Punctuation inside a word stays, as in `didn't` and `3.5`.
PUNCTUATION = re.compile(r"(?<!\w)[^\w\s$£€%]+|[^\w\s$£€%]+(?!\w)|[\u2013\u2014]")
STYLES: dict[str, Callable[[list[str]], str]] = {
    "cased": " ".join,
    "subtitles": lambda words: "\n".join(map(" ".join, chunked(words, 7))),
    "lowercased": lambda words: " ".join(words).lower(),
}


def count_events(labeller: Labeller, texts: Sequence[str]) -> Counter[tuple[str, ...]]:
    """Count events by their sense, ARG0 and ARG1, ignoring case and punctuation."""
    return Counter(
        tuple(re.sub(r"\W", "", str(row[key]).lower()) for key in ("sense", "ARG0", "ARG1"))
        for row in labeller.events(texts)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="FILE")
    parser.add_argument("--model", default="en")
    parser.add_argument("--sets", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    paragraphs = []
    for path in options.paths:
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            paragraphs += [line for line in lines if len(line.split()) >= MIN_PARAGRAPH_WORDS]
    sample = random.Random(options.seed).sample(paragraphs, options.sets * PARAGRAPHS_PER_SET)
    labeller = srl_syntax.load(options.model)
    sets = list(chunked(sample, PARAGRAPHS_PER_SET))
    expected = [count_events(labeller, texts) for texts in sets]
    totals = [events.total() for events in expected]
    for style, join_words in STYLES.items():
        matches = []
        for texts, events in zip(sets, expected, strict=True):
            text = join_words(PUNCTUATION.sub(" ", " ".join(texts)).split())
            matches.append((count_events(labeller, [text]) & events).total())
        by_set = ", ".join(f"{m}/{total}" for m, total in zip(matches, totals, strict=True))
        print(f"{style}: {sum(matches) / sum(totals):.1%} ({by_set})", flush=True)


if __name__ == "__main__":
    main()
