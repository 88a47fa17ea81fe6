"""Print a model's most uncertain sentences, one per line, for its teacher to label."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import srl_syntax
from srl_syntax.common.files.reading import read_text
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.labelling.shapes import LocatedResult

# Added to each sentence's word count, so that short fragments do not rank first.
_LENGTH_SMOOTHING = 5


def compute_uncertainty(result: LocatedResult) -> float:
    """Return the expected number of incorrect arguments per word of `result`."""
    scores = [argument["score"] for verb in result["verbs"] for argument in verb["arguments"]]
    return (len(scores) - sum(scores)) / (len(result["words"]) + _LENGTH_SMOOTHING)


def select_uncertain_sentences(
    labeller: Labeller, text: str, word_fraction: float
) -> Iterator[str]:
    """Yield the most uncertain sentences of `text`, up to `word_fraction` of its words."""
    results = labeller.predict_document(text)
    word_budget = word_fraction * sum(len(result["words"]) for result in results)
    for result in sorted(results, key=compute_uncertainty, reverse=True):
        word_budget -= len(result["words"])
        if word_budget < 0:
            return
        yield " ".join(result["sentence"].split())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("texts", type=Path, nargs="+")
    parser.add_argument("--share", type=float, default=0.4, help="fraction of words to select")
    options = parser.parse_args()
    model = srl_syntax.load(options.model)
    for path in options.texts:
        print(*select_uncertain_sentences(model, "".join(read_text(path)), options.share), sep="\n")
