"""Word embeddings from any Hugging Face encoder."""

import copy
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Self

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from allennlp.modules import ScalarMix
from torch import Tensor, nn

from srl_syntax.modules.nn.hardware import disable_cudnn_attention
from srl_syntax.modules.nn.lora import add_adapters
from srl_syntax.modules.nn.precision import check_precision, get_fast_precisions
from srl_syntax.modules.transformer.encoder_cache import EncoderCache
from srl_syntax.modules.transformer.encoder_files import exclude_from_state_dict, load_encoder
from srl_syntax.modules.transformer.pooling import SubwordPooler
from srl_syntax.modules.transformer.precision_copies import PrecisionCopies
from srl_syntax.modules.transformer.subword_encoder import SubwordEncoder, pack_sequences
from srl_syntax.modules.transformer.subwords import TokenizedSentence

_DEFAULT_MAX_LENGTH = 512


class PretrainedEmbedder(nn.Module, Registrable):
    """Runs a pretrained encoder once over each sentence, and averages each word's subword states.

    The model archive stores the tokenizer and the encoder's configuration. It also stores the
    weights, unless they are frozen and from the hub; then it records their revision.

    Args:
        model_name: A model name on the Hugging Face hub, or a local directory.
        trainable: Whether to fine-tune the encoder.
        adapter_rank: If positive, the encoder's weights stay frozen, and each linear layer gets a
            trainable adapter of this rank (LoRA; Hu et al., 2022). Requires `trainable` to be off.
        mix_layers: Whether to return a learned mix of all layers, each layer-normalized, instead of
            the last layer.
        revision: A branch, tag or commit on the hub.
        max_length: The window size in subwords, including special tokens. Defaults to the
            encoder's limit, up to 512. Longer sentences are encoded in overlapping windows.
        cache: A directory in which training caches the output of a frozen encoder, or of the frozen
            layers.
        precision: The precision of the linear layers in inference: `fp32`, `bf16`, `int8` or
            `auto`.
        serialization_dir: The training directory or extracted archive, which stores the tokenizer
            and the encoder's configuration.
        freeze_pieces: Whether to freeze the subword embedding matrix when fine-tuning. In a small
            encoder it has half of the parameters, and a batch updates few of its rows.
        num_layers: If set, only this many of the lowest layers are kept. BERT and RoBERTa only.
        frozen_layers: The number of lowest layers that are frozen, and so need no backward pass.
            BERT and RoBERTa only.
        int8_training: Whether frozen linear layers run in int8 during training, on a CPU without
            bf16. BERT and RoBERTa only.
        dropout: If set, overrides all dropout probabilities of the encoder.
    """

    default_implementation = "hugging_face"

    def __init__(
        self,
        model_name: str,
        trainable: bool = False,
        adapter_rank: int = 0,
        mix_layers: bool = False,
        revision: str | None = None,
        max_length: int | None = None,
        cache: str | None = None,
        precision: str = "fp32",
        serialization_dir: str | None = None,
        freeze_pieces: bool = False,
        num_layers: int | None = None,
        frozen_layers: int = 0,
        int8_training: bool = False,
        dropout: float | None = None,
    ) -> None:
        super().__init__()
        if adapter_rank < 0:
            raise ConfigurationError(f"adapter_rank must not be negative, got {adapter_rank}")
        if adapter_rank > 0 and trainable:
            raise ConfigurationError(
                f"adapter_rank must be 0 if trainable is true, got {adapter_rank}"
            )
        check_precision(precision)
        self.precision = precision
        self._is_trainable = trainable or adapter_rank > 0
        self._int8_training = int8_training

        directory = Path(serialization_dir) if serialization_dir else None
        metadata, self.tokenizer, self.encoder = load_encoder(
            model_name, revision, trainable, directory
        )
        self._output_dim = metadata.dim
        if not trainable:
            self.encoder.requires_grad_(False)
        if freeze_pieces:
            self.encoder.get_subword_embedding().requires_grad_(False)
        if dropout is not None:
            _set_dropout(self.encoder, dropout)
        frozen_prefixes = self.encoder.truncate_and_freeze(num_layers, frozen_layers)
        if adapter_rank > 0:
            _add_encoder_adapters(self.encoder, adapter_rank, frozen_prefixes, model_name)
        num_mixed_layers = (num_layers or metadata.num_layers) + 1 - frozen_layers
        self.mix = ScalarMix(num_mixed_layers) if mix_layers else None

        window_size = self._compute_window_size(max_length, metadata.max_pieces)
        self._pooler = SubwordPooler(self.tokenizer, window_size)
        self._precision_copies = PrecisionCopies(self.tokenizer, window_size, adapter_rank > 0)
        self._cache = EncoderCache(Path(cache), self._get_settings(window_size)) if cache else None

        if metadata.on_hub:
            exclude_from_state_dict(self, "encoder")
        self.register_load_state_dict_post_hook(_clear_precision_copies)
        self.train()

    def _compute_window_size(self, max_length: int | None, encoder_limit: int) -> int:
        """Return the maximum number of subwords in one input, without special tokens."""
        num_special_tokens = len(self.tokenizer.prefix) + len(self.tokenizer.suffix)
        max_length = min(max_length or _DEFAULT_MAX_LENGTH, encoder_limit)
        if max_length <= num_special_tokens:
            raise ConfigurationError(
                f"max_length must exceed the {num_special_tokens} special tokens, got {max_length}"
            )
        return max_length - num_special_tokens

    def _get_settings(self, window_size: int) -> object:
        """Return the settings that affect cached states. They are hashed into the file name."""
        return (
            (window_size, self.mix is not None, self.tokenizer.prefix, self.tokenizer.suffix),
            (self.encoder.num_frozen_layers, self._is_trainable, self._int8_training),
        )

    @property
    def _device(self) -> torch.device:
        return next(self.encoder.parameters()).device

    def get_output_dim(self) -> int:
        return self._output_dim

    def train(self, mode: bool = True) -> Self:
        """Set the training mode. A frozen encoder stays in evaluation mode, without dropout."""
        super().train(mode)
        self.encoder.train(mode and self._is_trainable)
        if mode:
            self._precision_copies.clear_inference_encoder()
        return self

    def with_precision(self, precision: str) -> Self:
        """Return an embedder for inference at `precision` that shares this one's weights."""
        embedder = copy.copy(self)
        embedder.precision = precision
        embedder.training = False
        embedder._precision_copies = self._precision_copies.create_empty()
        # Build the copy now, so that the first prediction does not have to.
        embedder.get_active_encoder()
        return embedder

    def get_active_encoder(self) -> SubwordEncoder:
        """Return the encoder in training mode, and its copy at `self.precision` otherwise."""
        if self.training:
            return self.encoder
        return self._precision_copies.get_inference_encoder(self.encoder, self.precision)

    def __getstate__(self) -> dict[str, Any]:
        """Omit the precision copies: oneDNN's packed weights cannot be pickled, and are rebuilt."""
        return super().__getstate__() | {"_precision_copies": self._precision_copies.create_empty()}

    def _apply(self, *arguments: Any, **options: Any) -> Self:
        """Discard the inference copy when the module moves to another device or dtype."""
        self._precision_copies.clear_inference_encoder()
        return super()._apply(*arguments, **options)

    def forward(self, sentences: Sequence[Sequence[str]], num_words: int) -> Tensor:
        """Return embeddings of shape (batch_size, num_words, dim), which are zero for padding.

        Args:
            sentences: The words of each sentence.
            num_words: The padded sentence length.
        """
        device = self._device
        tokenized = [self.tokenizer.split(words) for words in sentences if words]
        embeddings = torch.zeros(len(sentences) * num_words, self._output_dim, device=device)
        if tokenized:
            word_states = self._embed_words(tokenized)
            padded_indices = [
                sentence_index * num_words + word_index
                for sentence_index, words in enumerate(sentences)
                for word_index in range(len(words))
            ]
            indices = torch.tensor(padded_indices, device=device)
            embeddings = embeddings.index_copy(0, indices, word_states)
        return embeddings.view(len(sentences), num_words, -1)

    def _embed_words(self, sentences: Sequence[TokenizedSentence]) -> Tensor:
        """Return the embeddings of all words, of shape (total_words, dim)."""
        if self._cache is None or not self.training or self._is_trainable:
            return self._pool_layers(sentences, self._mix_layers)
        # The mix is trainable, so the cache stores all layers: (total_words, num_layers * dim).
        layers = self._cache.get_word_states(
            self.encoder, sentences, lambda missing: self._pool_layers(missing, _concatenate_layers)
        )
        return self._mix_layers(layers.split(self._output_dim, dim=1))

    def _pool_layers(
        self,
        sentences: Sequence[TokenizedSentence],
        combine_layers: Callable[[Iterable[Tensor]], Tensor],
    ) -> Tensor:
        """Encode `sentences`, apply `combine_layers`, and average the subwords of each word."""
        return self._pooler.compute_word_states(
            sentences, lambda sequences: combine_layers(self._encode_chunk(sequences)), self._device
        )

    def _mix_layers(self, layers: Iterable[Tensor]) -> Tensor:
        """Compute `ScalarMix` with one layer in memory at a time, or return the only layer."""
        if self.mix is None:
            return next(iter(layers))
        weights = self.mix.gamma * torch.cat([*self.mix.scalar_parameters]).softmax(dim=0)
        mixed = weights.new_zeros(())
        for weight, layer in zip(weights, layers, strict=True):
            mixed = mixed.addcmul(layer, weight)
        return mixed

    def _encode_chunk(self, sequences: Sequence[list[int]]) -> Iterable[Tensor]:
        """Return the last layer or, with `mix_layers`, every layer after layer normalization.

        Each has shape (total_subwords, dim), for the concatenated subword id `sequences`.
        """
        device = self._device
        subword_ids, layout = pack_sequences(sequences, device)
        encoder = self.get_active_encoder()
        all_layers = self.mix is not None
        is_partly_frozen = self._is_trainable and encoder.num_frozen_layers > 0
        with (
            torch.set_grad_enabled(torch.is_grad_enabled() and encoder is self.encoder),
            disable_cudnn_attention(device),
            self._get_int8_training_context(device),
        ):
            if self._cache is not None and self.training and is_partly_frozen:
                frozen_states = self._cache.get_frozen_layer_states(encoder, sequences)
                layers = encoder.run_unfrozen_layers(frozen_states, layout, all_layers=all_layers)
            else:
                layers = encoder(subword_ids, layout, all_layers=all_layers)
        if not all_layers:
            return layers
        return (nn.functional.layer_norm(states, states.shape[1:]) for states in layers)

    def _get_int8_training_context(self, device: torch.device) -> AbstractContextManager[None]:
        """Return the context for `int8_training`, or a no-op where that does not apply."""
        is_enabled = self.training and self._int8_training and not torch.is_autocast_enabled("cpu")
        if is_enabled and "int8" in get_fast_precisions(device):
            return self._precision_copies.get_int8_training_context(self.encoder)
        return nullcontext()


def _set_dropout(encoder: nn.Module, probability: float) -> None:
    for module in encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = probability


def _add_encoder_adapters(
    encoder: SubwordEncoder, rank: int, frozen_prefixes: tuple[str, ...], model_name: str
) -> None:
    """Add a LoRA adapter to each linear layer whose name has none of the `frozen_prefixes`."""
    layer_names = [
        name for name in encoder.get_linear_layer_names() if not name.startswith(frozen_prefixes)
    ]
    if not layer_names:
        raise ConfigurationError(
            f"{model_name} has no plain linear layers for adapters; set adapter_rank to 0"
        )
    add_adapters(encoder, layer_names, rank)


def _concatenate_layers(layers: Iterable[Tensor]) -> Tensor:
    return torch.hstack(list(layers))


def _clear_precision_copies(embedder: PretrainedEmbedder, _incompatible_keys: Any) -> None:
    """Discard the copies of the previous weights after `load_state_dict`."""
    embedder._precision_copies = embedder._precision_copies.create_empty()


PretrainedEmbedder.register("hugging_face")(PretrainedEmbedder)
