"""Train the model that splits unpunctuated English text.

Usage: python scripts/train_punctuation.py --output punctuation.npz FILE.txt.xz:MAX_WORDS ...

Each file has one punctuated paragraph a line. srl_syntax/bundled/NOTICE names the text that the
bundled weights were trained on: 8.7 million words, 3.7 million of them from Wikinews.
"""

import argparse
import lzma
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor

from srl_syntax.data.tokenizers.english import TITLES
from srl_syntax.data.tokenizers.punctuation_model import (
    COMMA,
    FULL_STOP,
    NO_MARK,
    PunctuationModel,
    normalize_word,
)

VOCABULARY_SIZE = 15_000
SEQUENCE_LENGTH = 64
BATCH_SIZE = 32
LEARNING_RATE = 6e-3
WARMUP_STEPS = 100
# A word, from its first letter or digit to its last, and the punctuation that follows it.
WORD = re.compile(r"([$£€]?\w(?:[^\s\u2013\u2014]*[\w%])?)([^\w$£€]*)")
ABBREVIATION = re.compile(rf"{TITLES}|[A-Z]|(?:[A-Za-z]\.)+[A-Za-z]")


def label_words(paragraph: str) -> Iterator[tuple[str, int]]:
    """Yield each word of `paragraph`, without surrounding punctuation, and the mark after it."""
    pairs = WORD.findall(paragraph)
    for (word, gap), (next_word, _) in zip(pairs, [*pairs[1:], ("", "")], strict=False):
        if not next_word:
            yield word, FULL_STOP
        elif gap == " ":
            yield word, NO_MARK
        elif re.search(r"[,;:\u2013\u2014]", gap):
            yield word, COMMA
        elif re.search(r"[.!?]", gap) and not next_word[0].islower():
            yield word, NO_MARK if ABBREVIATION.fullmatch(word) else FULL_STOP
        else:
            yield word, NO_MARK


def read_passages(sources: Sequence[str]) -> Iterator[list[tuple[str, int]]]:
    """Yield passages of consecutive paragraphs, from the start of each `FILE:MAX_WORDS`."""
    for source in sources:
        path, _, max_words = source.rpartition(":")
        passage: list[tuple[str, int]] = []
        word_count = 0
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                if random.random() < 0.1:
                    line = line.replace("-", " ")
                if random.random() < 0.2:
                    line = re.sub("['\u2019]", "", line)
                passage += label_words(line)
                if len(passage) >= 4 * SEQUENCE_LENGTH:
                    yield passage
                    word_count, passage = word_count + len(passage), []
                if word_count >= int(max_words):
                    break


def augment_passage(passage: Sequence[tuple[str, int]]) -> list[str]:
    """Return the words in a random style: cased, lowercased, or with capitals in names only."""
    words = [word for word, _ in passage]
    if random.random() < 0.08:
        words = [f"{word}," if mark == COMMA else word for word, mark in passage]
    style = random.choices(["cased", "lowercased", "names"], weights=[4, 5, 1])[0]
    if style == "lowercased":
        return [word.lower() for word in words]
    if style == "names":
        for index, (_, mark) in enumerate(passage[:-1], start=1):
            if mark == FULL_STOP and words[index] != "I":
                words[index] = words[index].lower()
    return words


def train_model(model: PunctuationModel, features: Tensor, marks: Tensor) -> None:
    """Train for one epoch on `(num_sequences, SEQUENCE_LENGTH)` words."""
    torch.nn.init.normal_(model.embedding.weight, std=0.1)
    optimizers = [
        torch.optim.SparseAdam(model.embedding.parameters()),
        torch.optim.Adam([*model.lstm.parameters(), *model.output.parameters()], fused=True),
    ]
    batches = torch.randperm(len(marks)).split(BATCH_SIZE)
    losses = []
    for step, batch in enumerate(batches, start=1):
        for optimizer in optimizers:
            optimizer.zero_grad()
            schedule = min(step / WARMUP_STEPS, 1 - step / len(batches))
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * schedule
        logits = model(features[batch])
        loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), marks[batch, :-1].flatten())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.lstm.parameters(), 0.5)
        for optimizer in optimizers:
            optimizer.step()
        losses.append(loss.item())
        if step % 200 == 0:
            print(f"step {step} of {len(batches)}: loss {np.mean(losses[-200:]):.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", metavar="FILE:MAX_WORDS")
    parser.add_argument("--output", required=True)
    options = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)

    passages = list(read_passages(options.sources))
    form_counts = Counter[str]()
    for word, count in Counter(word for passage in passages for word, _ in passage).items():
        form_counts[normalize_word(word)] += count
    del form_counts[""]
    model = PunctuationModel([form for form, _ in form_counts.most_common(VOCABULARY_SIZE)])

    extract_features = cache(model.extract_features)
    words = (word for passage in passages for word in augment_passage(passage))
    features = np.fromiter(map(extract_features, words), dtype=(np.int32, 3))
    marks = np.fromiter((mark for passage in passages for _, mark in passage), dtype=np.int64)
    length = len(marks) - len(marks) % SEQUENCE_LENGTH
    train_model(
        model,
        torch.from_numpy(features[:length]).view(-1, SEQUENCE_LENGTH, 3),
        torch.from_numpy(marks[:length]).view(-1, SEQUENCE_LENGTH),
    )
    model.save(options.output)


if __name__ == "__main__":
    main()
