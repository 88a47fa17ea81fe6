"""The configuration of each corpus in a training run, including the layers that it supervises."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from allennlp.common import FromParams, Params
from allennlp.common.checks import ConfigurationError

from srl_syntax.data import Frame, Sentence
from srl_syntax.dataset_readers.corpus_paths import locate_corpus

_SYNTAX_LAYERS = ("tags", "lemmas", "dependencies", "constituents")
LAYERS = ("frames", *_SYNTAX_LAYERS)


@dataclass(frozen=True)
class Corpus(FromParams):
    """One corpus in a list under `train_data_path` or `validation_data_path`.

    Args:
        path: The file or directory to read.
        name: The prefix of this corpus's metric names. The first corpus has no prefix, and the
            others default to `corpus2`, `corpus3` and so on.
        head: The SRL head that trains on its frames. The default is the first head of their style.
        layers: The layers to train on, out of `frames`, `tags`, `lemmas`, `dependencies` and
            `constituents`. The default is every layer that the corpus has.
        all_predicates: False if only some predicates are annotated. The other words are then not
            used as negative examples.
        weight: The number of times that each sentence occurs in an epoch. Below 1, each epoch draws
            a new sample.
        phrasal_weight: If set, replaces `weight` for a sentence with a multiword sense, such as
            `lay_off.02`.
        vary: The fraction of its English sentences that are augmented, by deleting the final full
            stop or by conversion to a headline.
        soft: Whether to use each argument's `score`, from the model that labelled the corpus, as a
            soft target.
        imitate: Whether feature distillation applies to this corpus, so that a student trains on
            its teacher's hidden states.
        teacher: A model that adds pseudo-labels for the tags and trees that the corpus lacks. In
            fine-tuning the default is the `start_from` model, and an empty string disables it.
        source: Overrides the reader's `source` for this corpus.
        style: Overrides the reader's `style` for this corpus.
        syntax: Overrides the reader's `syntax` for reading this corpus.
        dependencies: Overrides the reader's `dependencies` for this corpus.
        constituents: Overrides the reader's `constituents` for this corpus.
    """

    path: str = ""
    name: str = ""
    head: str | None = None
    layers: list[str] | None = None
    all_predicates: bool = True
    weight: float = 1.0
    phrasal_weight: float | None = None
    vary: float = 0.0
    soft: bool = False
    imitate: bool = True
    teacher: str | None = None
    source: str | None = None
    style: str | None = None
    syntax: str | None = None
    dependencies: str | None = None
    constituents: str | None = None

    def __post_init__(self) -> None:
        for layer in self.layers or ():
            if layer not in LAYERS:
                raise ConfigurationError(
                    f"layers of corpus {self.path} must be among {', '.join(LAYERS)}, got {layer!r}"
                )
        for name, weight in (("weight", self.weight), ("phrasal_weight", self.phrasal_weight)):
            if weight is not None and weight <= 0:
                raise ConfigurationError(
                    f"{name} of corpus {self.path} must be positive, got {weight}"
                )
        if not 0 <= self.vary <= 1:
            raise ConfigurationError(
                f"vary of corpus {self.path} must be from 0 to 1, got {self.vary}"
            )

    @property
    def read_option_overrides(self) -> dict[str, Any]:
        """The fields of `ReadOptions` that this corpus sets."""
        names = ("style", "syntax", "dependencies", "constituents")
        return {name: value for name in names if (value := getattr(self, name))}

    def resolve_path(self, reader_source: str | None) -> Path:
        """Return the local path of the corpus, or raise a `FileError` that says how to obtain it.

        `reader_source` is the reader's `source`, which describes only the first (unnamed) corpus.
        """
        return locate_corpus(self.path, self.source or (None if self.name else reader_source))

    def get_weight(self, sentence: Sentence) -> float:
        """Return the expected number of occurrences of `sentence` in an epoch."""
        if self.phrasal_weight and any(frame.is_phrasal for frame in sentence.frames):
            return self.phrasal_weight
        return self.weight

    def supervises_layer(self, layer: str) -> bool:
        """Return whether the model trains on this corpus's annotation of `layer`."""
        return self.layers is None or layer in self.layers

    def select_annotations(self, sentence: Sentence) -> Sentence:
        """Return `sentence` with only the annotations that are training targets.

        Unsupervised layers are removed, and so are argument scores unless `soft` is set.
        """
        if not self.supervises_layer("frames"):
            sentence = replace(sentence, frames=(), annotated=False)
        if not self.all_predicates:
            sentence = replace(sentence, all_predicates=False)
        scores = [
            argument.score
            for frame in sentence.frames
            for argument in frame.arguments
            if argument.score is not None
        ]
        if self.soft:
            for score in scores:
                if not 0 <= score <= 1:
                    raise sentence.build_error(
                        f"with `soft`, a score must be from 0 to 1, got {score}"
                    )
        elif scores:
            sentence = replace(sentence, frames=tuple(map(_remove_scores, sentence.frames)))
        removed_layers = {
            layer: None for layer in _SYNTAX_LAYERS if not self.supervises_layer(layer)
        }
        return sentence.replace_layers(removed_layers) if removed_layers else sentence


def _remove_scores(frame: Frame) -> Frame:
    arguments = tuple(replace(argument, score=None) for argument in frame.arguments)
    return replace(frame, arguments=arguments)


def parse_corpus_configs(data_path: Any) -> list[Corpus]:
    """Parse `data_path`: a path, a `Corpus` config, or a list of these.

    The name of the first corpus is set to the empty string, so that its metrics have no prefix.
    """
    corpora = []
    for index, config in enumerate(data_path if isinstance(data_path, list) else [data_path]):
        if isinstance(config, str | PathLike):
            config = {"path": str(config)}
        if not isinstance(config, dict | Params) or "path" not in config:
            raise ConfigurationError(
                f"a corpus must be a path or an object with a `path`, got {config!r}"
            )
        corpus = Corpus.from_params(Params(dict(config)))
        name = "" if index == 0 else corpus.name or f"corpus{index + 1}"
        corpora.append(replace(corpus, name=name))
    if not corpora:
        raise ConfigurationError("a data path must list at least one corpus, got []")
    names = [corpus.name for corpus in corpora]
    if len(set(names)) != len(names):
        raise ConfigurationError(f"each corpus must have a distinct `name`, got {names[1:]}")
    return corpora
