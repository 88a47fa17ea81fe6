"""Reading the source model of fine-tuning, which `start_from` names."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.models import load_archive

from srl_syntax.common.archival import packing, trust
from srl_syntax.common.archival.bundled_models import BUNDLED_MODELS, resolve_archive_name
from srl_syntax.common.remote_paths import resolve_local_path
from srl_syntax.data import Style
from srl_syntax.errors import FileError
from srl_syntax.lexicon import Lexicon
from srl_syntax.models import migrations
from srl_syntax.models.configs import FIRST_HEAD_TYPES, Config, ModelConfig


@contextmanager
def open_model_directory(name: str) -> Iterator[Path]:
    """Yield the directory of a model's files. An archive is extracted to a temporary directory.

    Args:
        name: A bundled model's name, an archive, or a serialization directory.
    """
    path = resolve_local_path(resolve_archive_name(name))
    if not path.exists():
        bundled_names = ", ".join(BUNDLED_MODELS)
        message = f"no such model to start from; name an archive, or one of: {bundled_names}"
        raise FileError(name, None, message)
    if path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory, "source_model")
        packing.unpack(path, directory)
        yield directory


@dataclass(frozen=True)
class SourceModel:
    """The config and vocabulary of a source model, upgraded to the current format.

    Attributes:
        config: The complete training config.
        model_config: Its `model` key, split by component.
        vocab: The vocabulary.
    """

    config: Config
    model_config: ModelConfig
    vocab: Vocabulary

    @classmethod
    def read(cls, name: str) -> Self:
        """Read the model `name` (see `open_model_directory`) without loading its weights."""
        with open_model_directory(name) as directory:
            if not all((directory / entry).exists() for entry in ("config.json", "vocabulary")):
                raise FileError(name, None, "not a whole model: it needs a config and a vocabulary")
            config = trust.read_config(name, directory)
            vocab = Vocabulary.from_files(directory / "vocabulary")
        migrations.upgrade_config(config)
        model_type = config["model"].get("type")
        if model_type not in ("srl_model", *FIRST_HEAD_TYPES):
            raise ConfigurationError(
                f"start_from needs a model of srl_syntax, but {name} has the type {model_type!r}"
            )
        model_config = ModelConfig.from_flat_dict(config["model"])
        migrations.upgrade_vocabulary(vocab, next(iter(model_config.heads)))
        return cls(config, model_config, vocab)

    @property
    def frozen_namespaces(self) -> set[str]:
        """The namespaces with pretrained embeddings from a file, which take no new tokens."""
        vocabulary_config = self.config.get("vocabulary", {})
        pretrained_namespaces = vocabulary_config.get("pretrained_files", ())
        return {*pretrained_namespaces, *vocabulary_config.get("frozen", ())}


def find_source_head(name: str, style: Style, lexicons: Mapping[str, Lexicon]) -> str | None:
    """Return the name of the source model's SRL head that initializes a fine-tuned head.

    The preference is for a head with the same style and name, then the first with the same style,
    then the first of all. The result is `None` if the source model has no SRL head.

    Args:
        name: The name of the fine-tuned head.
        style: Its annotation style.
        lexicons: The source model's lexicons, by head name.
    """
    same_style_names = [other for other, lexicon in lexicons.items() if lexicon.style == style]
    if name in same_style_names:
        return name
    return next(iter(same_style_names or lexicons), None)


def load_source_model(name: str) -> Any:
    """Load the `SrlModel` called `name` (see `open_model_directory`), with its weights."""
    return load_archive(resolve_local_path(resolve_archive_name(name))).model
