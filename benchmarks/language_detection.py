"""The error rates of language detection, with each sentence as its own document."""

import argparse
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from srl_syntax.common.files.reading import read_lines
from srl_syntax.data.tokenizers.language_detection import detect_other_language

_MIN_WORDS = 8
_TEXT_COMMENT = "# text = "
# Chinese and Japanese have no spaces. Two of their characters count as one word.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\s\u3040-\u30ff\u4e00-\u9fff]+")


def read_treebank_sentences(path: Path) -> Iterator[str]:
    lines = (line for _, line in read_lines(path))
    return (line.removeprefix(_TEXT_COMMENT) for line in lines if line.startswith(_TEXT_COMMENT))


def print_row(title: str, sentences: Iterable[str]) -> None:
    detected = [detect_other_language(sentence) is not None for sentence in sentences]
    print(f"| {title} | {len(detected):,} | {sum(detected) / len(detected):.2%} |", flush=True)


def main(treebank: Path, parallel: list[Path]) -> None:
    print("| Sentences | Count | Taken for another language |\n|---|---|---|")
    print_row(treebank.name, read_treebank_sentences(treebank))
    english: set[str] = set()
    translations = {}
    for path in parallel:
        pairs = [line.split("\t") for _, line in read_lines(path)]
        english.update(source for source, _ in pairs)
        translations[path.name] = [t for _, t in pairs if len(_WORD.findall(t)) >= _MIN_WORDS]
    print_row("English sides", english)
    print_row("All translations", chain.from_iterable(translations.values()))
    for name, sentences in translations.items():
        print_row(f"Translations in {name}", sentences)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.language_detection", description=__doc__)
    parser.add_argument("treebank", type=Path, help="English CoNLL-U")
    parser.add_argument("parallel", type=Path, nargs="+", help="TSV: English, then a translation")
    main(**vars(parser.parse_args()))
