"""Subword tokenization of words, and overlapping windows over long sentences."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from tokenizers import Tokenizer

# Longer words are truncated, so that the cost of a sentence is bounded by its word count.
MAX_SUBWORDS_PER_WORD = 128
# A sentence's subword ids, and the word index of each. Its `repr` is a stored cache key.
TokenizedSentence = tuple[list[int], list[int]]


def count_words(sentence: TokenizedSentence) -> int:
    """Return the number of words in a non-empty tokenized `sentence`."""
    _, word_indices = sentence
    return word_indices[-1] + 1


class Window(NamedTuple):
    """The subwords `[start, end)` are encoded together; the states of `output_range` are used."""

    start: int
    end: int
    output_range: range


def split_into_windows(length: int, window_size: int) -> list[Window]:
    """Cover `length` subwords with windows whose output ranges contain each subword once.

    The windows overlap, so that each output subword has `window_size // 4` subwords of context on
    each side, except at the sentence boundaries.
    """
    margin = window_size // 4
    windows = []
    output_start = 0
    while output_start < length:
        start = max(min(output_start - margin, length - window_size), 0)
        end = min(start + window_size, length)
        output_end = end if end == length else end - margin
        windows.append(Window(start, end, range(output_start, output_end)))
        output_start = output_end
    return windows


class SubwordTokenizer:
    """Splits words into subwords. It is immutable after construction, and so thread-safe.

    Args:
        tokenizer: The Hugging Face tokenizer.
        unknown_id: The id of the unknown token.

    Attributes:
        prefix: The ids of the special tokens before a sequence, such as `[CLS]`.
        suffix: The ids of the special tokens after a sequence, such as `[SEP]`.
    """

    def __init__(self, tokenizer: Tokenizer, unknown_id: int) -> None:
        self._backend = tokenizer
        self._unknown_id = unknown_id
        self._backend.no_truncation()
        self._backend.no_padding()
        # Tokenize a word that is spelled like a special token as ordinary text.
        self._backend.encode_special_tokens = True
        example = self._backend.encode("a", add_special_tokens=True)
        text_indices = [
            index for index, is_special in enumerate(example.special_tokens_mask) if not is_special
        ]
        self.prefix: list[int] = example.ids[: text_indices[0]]
        self.suffix: list[int] = example.ids[text_indices[-1] + 1 :]

    def add_special_tokens(self, subword_ids: list[int]) -> list[int]:
        """Return `subword_ids` between `prefix` and `suffix`."""
        return self.prefix + subword_ids + self.suffix

    def split(self, words: Sequence[str]) -> TokenizedSentence:
        """Tokenize the space-joined `words`, and return the subword ids and their word indices.

        A word that the tokenizer drops, such as a zero-width space, gets one unknown token.
        """
        encoding = self._backend.encode(" ".join(words), add_special_tokens=False)
        word_ends = [end - 1 for end in accumulate(len(word) + 1 for word in words)]
        ids_by_word: list[list[int]] = [[] for _ in words]
        for subword_id, (_, end) in zip(encoding.ids, encoding.offsets, strict=True):
            # A subword that is only the space before a word ends after the previous word.
            word_index = min(bisect_left(word_ends, end), len(words) - 1)
            ids_by_word[word_index].append(subword_id)
        ids_by_word = [ids[:MAX_SUBWORDS_PER_WORD] or [self._unknown_id] for ids in ids_by_word]
        subword_ids = [subword_id for ids in ids_by_word for subword_id in ids]
        word_indices = [word_index for word_index, ids in enumerate(ids_by_word) for _ in ids]
        return subword_ids, word_indices
