"""Loading an archive as a predictor. AllenNLP and torch are imported at the first call."""

from os import PathLike
from typing import TYPE_CHECKING, Any, cast

from srl_syntax.common.archival.bundled_models import (
    BUNDLED_MODELS,
    DEFAULT_MODEL,
    resolve_archive_name,
)
from srl_syntax.common.plugins import check_allennlp_conflict

if TYPE_CHECKING:
    from srl_syntax.predictors.json_predictor import SrlPredictor


def load(
    archive: str | PathLike[str] | None = None,
    cuda_device: int = -1,
    trust_archive: bool = False,
    **options: Any,
) -> "SrlPredictor":
    """Load a trained model as a predictor.

    Args:
        archive: The name of a bundled model (by default `en`), a `model.tar.gz` or a serialization
            directory.
        cuda_device: The GPU that runs the model, or -1 for the CPU.
        trust_archive: Whether the archive's config may name any importable class, and so run code.
            Otherwise it may name only registered classes, so import your own first.
        options: The keyword arguments of `Labeller`, and `overrides` for the archive's config.
    """
    check_allennlp_conflict()

    from allennlp.common.checks import check_for_gpu
    from allennlp.predictors import Predictor

    check_for_gpu(cuda_device)
    archive = resolve_archive_name(DEFAULT_MODEL if archive is None else archive)
    if any(archive == model.archive for model in BUNDLED_MODELS.values()):
        options.setdefault("english_only", True)
    predictor = Predictor.from_path(
        archive, "srl_syntax", cuda_device, trust_archive=trust_archive, **options
    )
    return cast("SrlPredictor", predictor)
