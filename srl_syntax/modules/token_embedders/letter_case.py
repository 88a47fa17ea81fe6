"""Letter case as a separate input feature, with dropout so that a model does not depend on it."""

from collections.abc import Sequence

import torch
from allennlp.common import FromParams
from torch import Tensor, nn

_NUM_CASES = 5
_UNKNOWN, _LOWER, _TITLE, _UPPER, _OTHER = range(_NUM_CASES)


def _get_case_id(word: str) -> int:
    if word.islower():
        return _LOWER
    if word.istitle():
        return _TITLE
    if word.isupper():
        return _UPPER
    return _OTHER


class LetterCase(nn.Module, FromParams):
    """Embeds the letter case of each word, for an uncased encoder.

    Case is uninformative in a sentence that is all uppercase or all lowercase. Such a sentence is
    lowercased and its case is marked unknown, so both forms get the same labels with any encoder.

    Args:
        dim: The size of the case embedding.
        hide: The probability that a training sentence is also lowercased, with unknown case.
    """

    def __init__(self, dim: int = 16, hide: float = 0.1) -> None:
        super().__init__()
        self.shapes = nn.Embedding(_NUM_CASES, dim)
        self._hide_probability = hide

    def get_output_dim(self) -> int:
        return self.shapes.embedding_dim

    def forward(
        self, sentences: Sequence[Sequence[str]], num_words: int
    ) -> tuple[list[Sequence[str]], Tensor]:
        """Return the encoder's input words, and embeddings of shape (batch_size, num_words, dim).

        Args:
            sentences: The words of each sentence.
            num_words: The padded sentence length.
        """
        is_dropped = [False] * len(sentences)
        if self.training:
            samples = torch.rand(len(sentences), device="cpu").tolist()
            is_dropped = [sample < self._hide_probability for sample in samples]
        encoder_inputs: list[Sequence[str]] = []
        padded_case_ids = []
        for words, is_case_dropped in zip(sentences, is_dropped, strict=True):
            text = "".join(words)
            if is_case_dropped or text.islower() or text.isupper():
                encoder_inputs.append([word.lower() for word in words])
                case_ids = []
            else:
                encoder_inputs.append(words)
                case_ids = [_get_case_id(word) for word in words]
            padded_case_ids.append(case_ids + [_UNKNOWN] * (num_words - len(case_ids)))
        embeddings = self.shapes(torch.tensor(padded_case_ids, device=self.shapes.weight.device))
        return encoder_inputs, embeddings
