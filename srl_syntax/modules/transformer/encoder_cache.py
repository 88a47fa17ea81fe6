"""The training-time cache of a frozen encoder's word states, or of its frozen layers' output."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor

from srl_syntax.modules.transformer.feature_cache import FeatureCache, compute_fingerprint
from srl_syntax.modules.transformer.subword_encoder import SubwordEncoder, pack_sequences
from srl_syntax.modules.transformer.subwords import TokenizedSentence, count_words


class EncoderCache:
    """Caches the output of the frozen part of one encoder on disk.

    The file is named on first use, by a hash of the encoder's frozen weights and `settings`.

    Args:
        directory: The directory of the cache file.
        settings: All values other than the weights that affect the output. Its `repr` is hashed.
    """

    def __init__(self, directory: Path, settings: object) -> None:
        self._directory = directory
        self._settings = settings
        self._feature_cache: FeatureCache | None = None

    def get_word_states(
        self,
        encoder: SubwordEncoder,
        sentences: Sequence[TokenizedSentence],
        compute_word_states: Callable[[Sequence[TokenizedSentence]], Tensor],
    ) -> Tensor:
        """Return the word states of `sentences`, of shape (total_words, feature_dim).

        Args:
            encoder: A fully frozen encoder.
            sentences: Tokenized sentences, none of them empty.
            compute_word_states: Computes the same result for the sentences that are not cached.
        """

        def compute_missing(indices: list[int]) -> Sequence[Tensor]:
            missing = [sentences[index] for index in indices]
            return compute_word_states(missing).split(list(map(count_words, missing)))

        device = next(encoder.parameters()).device
        # Autocast is disabled so that runs with and without mixed precision share the cache.
        with torch.autocast(device.type, enabled=False):
            states = self._get_or_compute(encoder, sentences, compute_missing).to(device)
        return states.view(sum(map(count_words, sentences)), -1)

    def get_frozen_layer_states(
        self, encoder: SubwordEncoder, sequences: Sequence[list[int]]
    ) -> Tensor:
        """Return `encoder.run_frozen_layers` for subword id `sequences`: (total_subwords, dim)."""
        device = next(encoder.parameters()).device

        def compute_missing(indices: list[int]) -> Sequence[Tensor]:
            missing = [sequences[index] for index in indices]
            states = encoder.run_frozen_layers(*pack_sequences(missing, device))
            return states.split(list(map(len, missing)))

        states = self._get_or_compute(encoder, sequences, compute_missing).to(device)
        return states.view(sum(map(len, sequences)), -1)

    def _get_or_compute(
        self,
        encoder: SubwordEncoder,
        keys: Sequence[object],
        compute_missing: Callable[[list[int]], Sequence[Tensor]],
    ) -> Tensor:
        """Return the tensors of all `keys`, flattened and concatenated, on the CPU."""
        if self._feature_cache is None:
            fingerprint = compute_fingerprint(encoder.get_frozen_weights(), self._settings)
            self._feature_cache = FeatureCache(self._directory / f"{fingerprint}.sqlite")
        return torch.cat(self._feature_cache.get_or_compute(keys, compute_missing))
