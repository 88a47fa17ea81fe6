"""Feature distillation: training a backbone to reproduce a teacher's word embeddings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from srl_syntax.models.backbone import Backbone
from srl_syntax.models.source_model import load_source_model
from srl_syntax.modules.transformer.feature_cache import FeatureCache, compute_fingerprint


class FeatureDistillation(FromParams):
    """Adds the loss `weight * |v - t|^2 / |t|^2` for each word, where `v` is the student's word
    embedding and `t` the teacher's.

    A student with a new encoder keeps the heads of the `start_from` model, which are accurate to
    the extent that `v` approximates `t`. An embedding is a far richer training signal than labels.

    Args:
        source_model: The `start_from` model, which `SrlModel` supplies.
        weight: The weight of the loss.
        cache: A directory that caches the teacher's embeddings, so that the teacher encodes each
            sentence once.
        teacher: The teacher's archive; by default `start_from`. If set, `start_from` must be a
            student of this teacher, and training continues from that student's backbone.

    Attributes:
        keeps_backbone: Whether the student's backbone is initialized from `source_model`.
    """

    def __init__(
        self,
        source_model: Any,
        weight: float = 10.0,
        cache: str | None = None,
        teacher: str | None = None,
    ) -> None:
        self._teacher = load_source_model(teacher) if teacher else source_model
        self._weight = weight
        self.keeps_backbone = bool(teacher)
        teacher_backbone = self._teacher.backbone
        if teacher_backbone.text_field_embedder is not None:
            raise ConfigurationError(
                "`imitation` needs a teacher with a pretrained encoder and no text_field_embedder"
            )
        if teacher_backbone.dim != source_model.backbone.dim:
            raise ConfigurationError(
                f"start_from must name a student of {teacher}: its embedding size is "
                f"{source_model.backbone.dim}, and the teacher's is {teacher_backbone.dim}"
            )
        self._cache: FeatureCache | None = None
        if cache:
            weights = teacher_backbone.state_dict().values()
            fingerprint = compute_fingerprint(weights, "word vectors")
            self._cache = FeatureCache(Path(cache, f"{fingerprint}.sqlite"))
        # The teacher's backbone on the training device, created on first use.
        self._inference_backbone: Backbone | None = None

    def compute_loss(self, vectors: Tensor, sentences: Sequence[Sequence[str]]) -> Tensor:
        """Return the loss, summed over the words.

        Args:
            vectors: Shape (total_num_words, dim). The student's embeddings, without padding.
            sentences: The words of each sentence, in the order of `vectors`.
        """
        targets = torch.cat(self._get_targets(sentences, vectors.device))
        targets = targets.to(vectors.device).view_as(vectors)
        squared_distances = (vectors.float() - targets).square().sum(1)
        return self._weight * (squared_distances / targets.square().sum(1)).sum()

    def _get_targets(
        self, sentences: Sequence[Sequence[str]], device: torch.device
    ) -> list[Tensor]:
        """Return the teacher's embeddings of each sentence, from the cache where possible."""
        if self._cache is None:
            return self._run_teacher(sentences, device)

        def compute_missing(sentence_indices: Sequence[int]) -> list[Tensor]:
            return self._run_teacher([sentences[index] for index in sentence_indices], device)

        return self._cache.get_or_compute(list(map(tuple, sentences)), compute_missing)

    def _run_teacher(
        self, sentences: Sequence[Sequence[str]], device: torch.device
    ) -> list[Tensor]:
        # The teacher runs at its inference precision, whatever the training precision is.
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            if self._inference_backbone is None:
                teacher = self._teacher.to(device).eval().with_precision("auto")
                self._inference_backbone = teacher.backbone
            vectors = self._inference_backbone(None, sentences, max(map(len, sentences)))
        return [row[: len(words)] for row, words in zip(vectors, sentences, strict=True)]
