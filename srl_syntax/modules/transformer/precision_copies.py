"""Reduced-precision versions of a pretrained encoder, for inference and for int8 training."""

import torch

from srl_syntax.modules.nn.calibration import ActivationOffsets, compute_activation_offsets
from srl_syntax.modules.nn.precision import (
    Int8TrainingContext,
    copy_at_precision,
    resolve_precision,
)
from srl_syntax.modules.transformer.subword_encoder import SubwordEncoder, pack_sequences
from srl_syntax.modules.transformer.subwords import SubwordTokenizer

# The outlier dimensions are the same for any text. A fixed text keeps outputs batch-invariant.
_CALIBRATION_TEXT = (
    "When the storm had passed , two of our neighbours from Leeds rowed out to see whether "
    "anything could be saved . I doubt that you would have paid $ 40 for it !"
)


class PrecisionCopies:
    """Builds the reduced-precision versions of one encoder on first use, and caches them.

    This is not an `nn.Module`, so the copies are not part of any state dict.

    Args:
        tokenizer: The encoder's tokenizer, for the calibration text.
        window_size: The maximum number of subwords in one input, without special tokens.
        has_adapters: Whether the encoder has LoRA adapters, which are merged for inference.
    """

    def __init__(self, tokenizer: SubwordTokenizer, window_size: int, has_adapters: bool) -> None:
        self._tokenizer = tokenizer
        self._window_size = window_size
        self._has_adapters = has_adapters
        self._inference_encoder: SubwordEncoder | None = None
        self._int8_training_context: Int8TrainingContext | None = None

    def create_empty(self) -> "PrecisionCopies":
        """Return an instance with the same settings and no cached copies."""
        return PrecisionCopies(self._tokenizer, self._window_size, self._has_adapters)

    def clear_inference_encoder(self) -> None:
        """Discard the inference copy, because the trainable weights or the device may change."""
        self._inference_encoder = None

    def get_inference_encoder(self, encoder: SubwordEncoder, precision: str) -> SubwordEncoder:
        """Return the cached inference copy of `encoder`, or build it at `precision`.

        An fp32 encoder without adapters needs no copy, and is returned itself.
        """
        if self._inference_encoder is None:
            precision = resolve_precision(precision, next(encoder.parameters()).device)
            if precision == "fp32" and not self._has_adapters:
                self._inference_encoder = encoder
            else:
                offsets = self._calibrate_encoder(encoder) if precision == "int8" else {}
                self._inference_encoder = copy_at_precision(encoder, precision, offsets)
        return self._inference_encoder

    def get_int8_training_context(self, encoder: SubwordEncoder) -> Int8TrainingContext:
        """Return the context in which the frozen linear layers of `encoder` run in int8."""
        if self._int8_training_context is None:
            offsets = self._calibrate_encoder(encoder)
            self._int8_training_context = Int8TrainingContext(encoder, offsets)
        return self._int8_training_context

    def _calibrate_encoder(self, encoder: SubwordEncoder) -> ActivationOffsets:
        """Compute the activation offsets of `encoder`, which is on the CPU and keeps its mode."""
        subword_ids, _ = self._tokenizer.split(_CALIBRATION_TEXT.split())
        sequence = self._tokenizer.add_special_tokens(subword_ids[: self._window_size])
        inputs = pack_sequences([sequence], torch.device("cpu"))
        was_training = encoder.training
        encoder.eval()
        offsets = compute_activation_offsets(encoder, lambda: encoder(*inputs, all_layers=False))
        encoder.train(was_training)
        return offsets
