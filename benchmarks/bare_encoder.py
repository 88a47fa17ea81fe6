"""A lower bound on labelling time: the forward pass of the pretrained encoder only."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch

from benchmarks.allennlp_comparison.clocks import split_into_batches, time_calls
from srl_syntax.modules.transformer.subword_encoder import pack_sequences


@torch.inference_mode()
def time_encoder_only(embedder: Any, sentences: Iterable[Sequence[str]]) -> float:
    """Return the seconds to encode `sentences`, sorted by length, after one warm-up batch."""
    tokenizer, encoder = embedder.tokenizer, embedder.get_active_encoder()
    device = next(encoder.parameters()).device
    subword_ids = (
        tokenizer.prefix + tokenizer.split(words)[0] + tokenizer.suffix for words in sentences
    )
    batches = split_into_batches(sorted(subword_ids, key=len))
    return sum(time_calls(lambda batch: encoder(*pack_sequences(batch, device), False), batches))
