"""Mean pooling of subword states into word states, with windows over long sentences."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from srl_syntax.modules.nn.hardware import scale_chunk_size
from srl_syntax.modules.transformer.subwords import (
    SubwordTokenizer,
    TokenizedSentence,
    count_words,
    split_into_windows,
)

_SUBWORDS_PER_CHUNK = 1024
# The word index of special tokens, and of subwords that a window has only as context.
_NO_WORD = -1


class _EncoderInput(NamedTuple):
    """One window, with special tokens, and the batch-wide word index of each of its subwords."""

    subword_ids: list[int]
    word_indices: list[int]


class SubwordPooler:
    """Splits sentences into windows, encodes these in chunks, and averages each word's subwords.

    Args:
        tokenizer: Supplies the special tokens of each window.
        window_size: The maximum number of subwords in a window, without special tokens.
    """

    def __init__(self, tokenizer: SubwordTokenizer, window_size: int) -> None:
        self._tokenizer = tokenizer
        self._window_size = window_size

    def compute_word_states(
        self,
        sentences: Sequence[TokenizedSentence],
        encode_chunk: Callable[[list[list[int]]], Tensor],
        device: torch.device,
    ) -> Tensor:
        """Return the fp32 states of all words of `sentences`, of shape (total_words, dim).

        Args:
            sentences: Tokenized sentences, none of them empty.
            encode_chunk: Maps subword id sequences to their concatenated states, of shape
                (total_subwords, dim).
            device: The encoder's device.
        """
        inputs = sorted(self._generate_inputs(sentences), key=lambda item: -len(item.subword_ids))
        word_indices = [index for item in inputs for index in item.word_indices]
        # Row 0 of the sums collects the subwords with `_NO_WORD`, and is discarded.
        target_rows = 1 + torch.tensor(word_indices, device=device)

        max_subwords = scale_chunk_size(_SUBWORDS_PER_CHUNK, device)
        chunk_states = []
        while inputs:
            chunk_size = max(max_subwords // len(inputs[0].subword_ids), 1)
            chunk, inputs = inputs[:chunk_size], inputs[chunk_size:]
            chunk_states.append(encode_chunk([item.subword_ids for item in chunk]).float())
        subword_states = torch.cat(chunk_states)

        total_words = sum(map(count_words, sentences))
        sums = subword_states.new_zeros(1 + total_words, subword_states.size(1))
        sums.index_add_(0, target_rows, subword_states)
        return sums[1:] / torch.bincount(target_rows)[1:].unsqueeze(1)

    def _generate_inputs(self, sentences: Sequence[TokenizedSentence]) -> Iterator[_EncoderInput]:
        word_offset = 0
        for sentence in sentences:
            subword_ids, word_indices = sentence
            for start, end, output_range in split_into_windows(len(subword_ids), self._window_size):
                window_ids = self._tokenizer.add_special_tokens(subword_ids[start:end])
                targets = [_NO_WORD] * (len(self._tokenizer.prefix) + output_range.start - start)
                targets += [word_offset + word_indices[index] for index in output_range]
                targets += [_NO_WORD] * (len(window_ids) - len(targets))
                yield _EncoderInput(window_ids, targets)
            word_offset += count_words(sentence)
