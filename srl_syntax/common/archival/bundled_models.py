"""The models bundled with the package. docs/model_card.md describes them."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

_BUNDLED_DIRECTORY = Path(__file__).parents[2] / "bundled"


class BundledModel(NamedTuple):
    """A model in the package, as `srl-syntax models` lists it.

    Attributes:
        archive: The path of its `model.tar.gz`.
        layers: A description of the annotation layers that it predicts.
        download_megabytes: The size of the encoder that is downloaded on first use, or 0.
        scores: Its F1 on each test set.
    """

    archive: Path
    layers: str
    download_megabytes: int
    scores: str


DEFAULT_MODEL = "en"
BUNDLED_MODELS = {
    "en": BundledModel(
        _BUNDLED_DIRECTORY / "en.tar.gz",
        "PropBank roles and senses, tags, lemmas, dependencies and constituents",
        500,
        "EWT 85.3, MASC 82.8",
    ),
    "en-small": BundledModel(
        _BUNDLED_DIRECTORY / "en-small.tar.gz",
        "PropBank roles and senses, tags, lemmas, dependencies and constituents",
        0,
        "EWT 84.0, MASC 81.0",
    ),
    "en-large": BundledModel(
        _BUNDLED_DIRECTORY / "en-large.tar.gz",
        "PropBank roles and senses, tags, lemmas and dependencies",
        1420,
        "EWT 85.7, MASC 82.5",
    ),
    "en-framenet": BundledModel(
        _BUNDLED_DIRECTORY / "en-framenet.tar.gz",
        "FrameNet's frames and their elements, tags, lemmas and dependencies",
        1420,
        "FrameNet 66.6",
    ),
}


def resolve_archive_name(name: str | PathLike[str]) -> str | PathLike[str]:
    """Return the archive path of the bundled model `name`, or any other `name` unchanged.

    Bundled names take precedence, so a local file called `en` must be given as `./en`.
    """
    if isinstance(name, str) and name in BUNDLED_MODELS:
        return BUNDLED_MODELS[name].archive
    return name
