"""Character ids for the character encoder."""

import torch
from allennlp.data import Token, TokenIndexer, Vocabulary
from allennlp.data.token_indexers.token_indexer import IndexedTokenList
from torch import Tensor


@TokenIndexer.register("srl_characters")
class CharacterIndexer(TokenIndexer):
    """Indexes each word as `width` character ids, padded with 0.

    An empty word is indexed as one unknown character.

    Args:
        width: The number of ids per word. A longer word is truncated to its prefix and suffix, so
            that one URL does not determine the cost of a batch.
        namespace: The vocabulary namespace of the characters.
    """

    def __init__(self, width: int = 24, namespace: str = "characters") -> None:
        super().__init__()
        self._width = width
        self._namespace = namespace

    def _get_characters(self, token: Token) -> str:
        """Return the text of `token`, truncated in the middle to `width` characters."""
        # A vocabulary file cannot hold a carriage return.
        text = token.ensure_text().replace("\r", "\n")
        if len(text) <= self._width:
            return text
        prefix_length = self._width // 2
        return text[:prefix_length] + text[prefix_length - self._width :]

    def count_vocab_items(self, token: Token, counter: dict[str, dict[str, int]]) -> None:
        for character in self._get_characters(token):
            counter[self._namespace][character] += 1

    def tokens_to_indices(self, tokens: list[Token], vocabulary: Vocabulary) -> IndexedTokenList:
        ids = vocabulary.get_token_to_index_vocabulary(self._namespace)
        unknown_id = vocabulary.get_token_index("", self._namespace)
        words = (
            [ids.get(character, unknown_id) for character in self._get_characters(token)]
            for token in tokens
        )
        return {"characters": [word or [unknown_id] for word in words]}

    def as_padded_tensor_dict(
        self, tokens: IndexedTokenList, padding_lengths: dict[str, int]
    ) -> dict[str, Tensor]:
        words = tokens["characters"]
        ids = torch.zeros(
            padding_lengths["characters"], self._width, dtype=torch.long, device="cpu"
        )
        rows = ids.numpy()
        for row, word in zip(rows, words, strict=False):
            row[: len(word)] = word
        return {"characters": ids}

    def get_empty_token_list(self) -> IndexedTokenList:
        return {"characters": []}
