"""Copy the sentences of a corpus that have frames and do not occur in a held-out corpus."""

import argparse
from pathlib import Path

from srl_syntax.formats import read_corpus, write_corpus


def main(source: Path, target: Path, held_out: list[Path]) -> None:
    held_out_sentences = {sentence.words for corpus in held_out for sentence in read_corpus(corpus)}
    selected = (s for s in read_corpus(source) if s.frames and s.words not in held_out_sentences)
    write_corpus(selected, target, "srl_jsonl")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("held_out", type=Path, nargs="+")
    main(**vars(parser.parse_args()))
