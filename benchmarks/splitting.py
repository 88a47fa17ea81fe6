"""Evaluate tokenization and sentence splitting against a CoNLL-U treebank.

Usage: python -m benchmarks.splitting [--paragraphs] FILE.conllu ...

A text is the `# text` lines of a document, or of a paragraph, joined by spaces. So no line break
gives a hint. Documents with ids like GUM_news_x are also scored by genre.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

from srl_syntax.data.tokenizers.plain_text import Range
from srl_syntax.data.tokenizers.sentences import split_text
from srl_syntax.scoring import Counts

WRITTEN_GENRES = ("academic", "bio", "news", "textbook", "voyage")
# The text and the words of each sentence.
Passage = list[tuple[str, list[str]]]


def read_passages(path: str, by_paragraph: bool) -> Iterator[tuple[str, Passage]]:
    """Yield the genre (or an empty string) and sentences of each document or paragraph."""
    starts = ("# newdoc", "# newpar") if by_paragraph else ("# newdoc",)
    genre = ""
    passage: Passage = []
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            if line.startswith(starts) and passage:
                yield genre, passage
                passage = []
            if line.startswith("# newdoc id = GUM_"):
                genre = line.split("_")[1]
            elif line.startswith("# text = "):
                passage.append((line.removeprefix("# text = ").strip(), []))
            elif (columns := line.split("\t"))[0].isdigit():
                passage[-1][1].append(columns[1])
    yield genre, passage


def locate_words(passage: Passage) -> tuple[str, list[list[Range]]]:
    """Return the text of `passage`, and the character range of each word of each sentence."""
    ranges: list[list[Range]] = []
    sentence_offset = 0
    for text, forms in passage:
        ranges.append([])
        end = 0
        for form in forms:
            start = text.index(form, end)
            end = start + len(form)
            ranges[-1].append((sentence_offset + start, sentence_offset + end))
        sentence_offset += len(text) + 1
    return " ".join(text for text, _ in passage), ranges


def _get_word_ranges(sentences: list[list[Range]]) -> list[Range]:
    return [word for sentence in sentences for word in sentence]


def _get_sentence_ranges(sentences: list[list[Range]]) -> list[Range]:
    return [(sentence[0][0], sentence[-1][1]) for sentence in sentences]


def count_matches(gold: list[Range], system: list[Range]) -> Counts:
    return Counts(len(set(gold) & set(system)), len(system), len(gold))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", metavar="FILE")
    parser.add_argument("--paragraphs", action="store_true", help="split each paragraph separately")
    options = parser.parse_args()
    word_counts, sentence_counts = (
        defaultdict[str, Counts](Counts),
        defaultdict[str, Counts](Counts),
    )
    for path in options.paths:
        for genre, passage in read_passages(path, options.paragraphs):
            text, gold = locate_words(passage)
            predicted = [
                [
                    (sentence_offset + start, sentence_offset + end)
                    for start, end in sentence.offsets or ()
                ]
                for sentence_offset, sentence in split_text([text], "en")
            ]
            groups = ["all"]
            if genre:
                groups.append(genre)
            if genre in WRITTEN_GENRES:
                groups.append("written")
            for group in groups:
                word_counts[group] += count_matches(
                    _get_word_ranges(gold), _get_word_ranges(predicted)
                )
                sentence_counts[group] += count_matches(
                    _get_sentence_ranges(gold), _get_sentence_ranges(predicted)
                )
    for group in sorted(word_counts, key=lambda group: (group in ("written", "all"), group)):
        word_f1 = word_counts[group].f1
        sentence_f1 = sentence_counts[group].f1
        scores = f"word F1 {100 * word_f1:.1f}, sentence F1 {100 * sentence_f1:.1f}"
        print(f"{group}: {scores} ({sentence_counts[group].gold:,.0f} sentences)")


if __name__ == "__main__":
    main()
