"""Label a corpus with a trained model, show the frames, and score them.

Usage: python examples/label_and_score.py ARCHIVE CORPUS
"""

import sys

import srl_syntax
from srl_syntax.commands.score import table
from srl_syntax.errors import printable
from srl_syntax.formats import read_corpus
from srl_syntax.formats.json_objects import to_prediction
from srl_syntax.scoring import score_corpora


def main(archive: str, corpus: str) -> None:
    gold = list(read_corpus(corpus))
    labelled = srl_syntax.load(archive).label(gold)
    for sentence in labelled:
        print("\n" + printable(" ".join(sentence.words)))
        for verb in to_prediction(sentence)["verbs"]:
            print(printable(f"  {verb['sense']:<10} {verb['description']}"))
    print(f"\nScore on {corpus}, predicates given:\n{table(score_corpora(gold, labelled))}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
