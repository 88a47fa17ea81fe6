"""The AllenNLP field that passes a complete `Sentence` to the model, and its batched form."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from allennlp.data import Field, Instance

from srl_syntax.data import Sentence
from srl_syntax.dataset_readers.corpus_config import Corpus
from srl_syntax.formats.json_objects import to_json


class SentenceExample(NamedTuple):
    """The model's input and training targets for one sentence.

    Attributes:
        sentence: The input, including the layers that the reader's parsers added.
        gold: The annotation that the heads train on.
        lemmas: The lemmas for sense lookup: those of `sentence`, or else the lemmatizer's.
        inputs: The layers that the model may read, each mapped to its source: `file` or `parser`.
        has_gold_features: Whether gold tags or gold lemmas are among the model's inputs.
        language: The ISO 639-1 code of the reader's language.
        corpus: The configuration of the corpus that contains the sentence.
    """

    sentence: Sentence
    gold: Sentence
    lemmas: Sequence[str]
    inputs: dict[str, str]
    has_gold_features: bool
    language: str
    corpus: Corpus


@dataclass(frozen=True)
class SentenceBatch:
    """The `examples` of a batch. Iteration and indexing return their input sentences."""

    examples: Sequence[SentenceExample]

    def __len__(self) -> int:
        return len(self.examples)

    def __iter__(self) -> Iterator[Sentence]:
        return (example.sentence for example in self.examples)

    def __getitem__(self, index: int) -> Sentence:
        return self.examples[index].sentence

    def __repr__(self) -> str:
        """Return a short summary, because AllenNLP logs the first batch of each training run."""
        return f"SentenceBatch(sentences={len(self)}, words={sum(map(len, self))})"

    def select(self, indices: Collection[int]) -> "SentenceBatch":
        """Return a batch of the examples at `indices`."""
        return SentenceBatch([self.examples[index] for index in indices])

    def replace_sentences(self, sentences: Sequence[Sentence]) -> "SentenceBatch":
        """Return a copy in which each example's `sentence` is taken from `sentences`."""
        pairs = zip(self.examples, sentences, strict=True)
        return SentenceBatch([example._replace(sentence=sentence) for example, sentence in pairs])

    @property
    def gold(self) -> "SentenceBatch":
        """The same batch, with the gold annotations as its sentences."""
        return self.replace_sentences([example.gold for example in self.examples])

    def to_json(self) -> list[dict[str, Any]]:
        """Serialize the sentences, for `allennlp evaluate --predictions-output-file`."""
        return list(map(to_json, self))


class SentenceField(Field):
    """Holds an `example`, which is not converted to tensors. Batching gives a `SentenceBatch`."""

    __slots__ = ["example"]

    def __init__(self, example: SentenceExample) -> None:
        self.example = example

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> Any:
        return self.example

    def batch_tensors(self, tensor_list: list[Any]) -> Any:
        return SentenceBatch(tensor_list)

    def human_readable_repr(self) -> dict[str, Any]:
        return to_json(self.example.sentence)

    def __len__(self) -> int:
        return len(self.example.sentence)

    def __str__(self) -> str:
        return f"SentenceField with {len(self.example.sentence.frames)} predicates"


def get_example(instance: Instance) -> SentenceExample:
    """Return the example in the `sentences` field of `instance`."""
    field = instance["sentences"]
    assert isinstance(field, SentenceField)
    return field.example
