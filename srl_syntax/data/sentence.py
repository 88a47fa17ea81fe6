"""A sentence with its syntax and all its frames."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Literal

from srl_syntax.data.constituent_tree import ConstituentTree
from srl_syntax.data.dependency_tree import DependencyTree, Syntax
from srl_syntax.data.escapes import is_same_word
from srl_syntax.data.frame import Frame
from srl_syntax.errors import FileError, InputError, WordError

MAX_WORDS = 2_000
MAX_CHARACTERS = 10_000

Style = Literal["span", "dependency", "framenet"]
WORD_LAYERS = ("tags", "lemmas")


@dataclass(frozen=True, slots=True)
class Source:
    """The file location and format from which a sentence was read.

    Attributes:
        record: Format-specific data that `Sentence` omits, which the format's writer restores.
        has_words: False for `.props` and stand-off files, whose words are placeholders.
        unmerged_sentence: The sentence as it was read, if a companion file or a parser has since
            added layers to it.
        is_last: Whether this is the last sentence of the corpus.
        may_omit_sentences: Whether this format may omit sentences without predicates.
        has_custom_keys: Whether the record holds keys that a user added to the JSON.
    """

    format: str
    path: str
    line: int
    record: Any = field(default=None, repr=False)
    has_words: bool = True
    unmerged_sentence: "Sentence | None" = field(default=None, repr=False)
    is_last: bool = False
    may_omit_sentences: bool = False
    has_custom_keys: bool = False


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words with their optional annotation layers. Indices are 0-based and ranges are half-open.

    Attributes:
        style: The argument type: a PropBank span, a head word or a FrameNet frame element.
        annotated: False if the predicates are unknown, which is not the same as having none.
        all_predicates: False if only some are marked, so that any other word may be one too.
        text, offsets: The string that was tokenized, and each word's character range in it.
        origins: The origin of the tags or lemmas, if it is not the tree's. See `get_origin`.
        sentence_with_markup: The original sentence, if `hide_markup` derived this one from it by
            removing list markers, footnote markers and the like.
        implied_commas: For unpunctuated text, the indices of the words before which a predicted
            comma is inserted in the model's input.
    """

    words: tuple[str, ...]
    frames: tuple[Frame, ...] = ()
    lemmas: tuple[str, ...] | None = None
    tags: tuple[str, ...] | None = None
    dependencies: DependencyTree | None = None
    constituents: ConstituentTree | None = None
    style: Style = "span"
    annotated: bool = True
    document: str | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False)
    offsets: tuple[tuple[int, int], ...] | None = field(default=None, compare=False)
    source: Source | None = field(default=None, compare=False, repr=False)
    origins: Mapping[str, Syntax | None] = field(default_factory=dict, compare=False, repr=False)
    sentence_with_markup: "Sentence | None" = field(default=None, compare=False, repr=False)
    all_predicates: bool = True
    implied_commas: tuple[int, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("words", "lemmas", "tags", "offsets"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, tuple(value))
        object.__setattr__(
            self, "frames", tuple(sorted(self.frames, key=lambda frame: frame.index))
        )
        self._validate_words()
        self._validate_frames()

    def _validate_words(self) -> None:
        length = len(self.words)
        if length > MAX_WORDS:
            raise InputError(f"{length:,} words, over the limit of {MAX_WORDS:,} a sentence")
        if (max_length := max(map(len, self.words), default=0)) > MAX_CHARACTERS:
            raise WordError(
                [len(word) for word in self.words].index(max_length),
                f"a word of {max_length:,} characters, over the limit of {MAX_CHARACTERS:,}",
            )
        for name in ("lemmas", "tags", "dependencies", "constituents", "offsets"):
            if (value := getattr(self, name)) is not None and len(value) != length:
                raise InputError(f"{length} words, but {name} for {len(value)}")

    def _validate_frames(self) -> None:
        length = len(self.words)
        for frame in self.frames:
            if frame.index >= length:
                raise InputError(f"predicate {frame.index} is outside a sentence of {length} words")
            for span in (*frame.arguments, *frame.marks):
                if span.end > length or not 0 <= (span.head or 0) < length:
                    raise WordError(
                        frame.index, f"{span.role} is outside a sentence of {length} words"
                    )
            if self.style == "dependency" and any(
                argument.end - argument.start > 1 for argument in frame.arguments
            ):
                raise WordError(frame.index, "a dependency argument must be one word long")

    def __len__(self) -> int:
        return len(self.words)

    @property
    def has_words(self) -> bool:
        """False if the words are placeholders, because the file contains no words."""
        return self.source is None or self.source.has_words

    def get_origin(self, layer: str) -> Syntax | None:
        """Return the origin of `layer`, such as `gold`, or `None` if it is absent or undeclared.

        Tags and lemmas have the tree's origin, unless `origins` has an entry for them.
        """
        if (value := getattr(self, layer)) is None:
            return None
        if layer in self.origins:
            return self.origins[layer]
        tree = (self.dependencies or self.constituents) if layer in WORD_LAYERS else value
        return tree.syntax if tree else None

    def replace_layers(
        self, layers: Mapping[str, Any], origins: Mapping[str, Syntax | None] | None = None
    ) -> "Sentence":
        """Return a copy with `layers` replaced. The other layers keep their origin.

        Args:
            layers: New tags, lemmas or trees by field name. `None` removes a layer.
            origins: The origins of new tags and lemmas. A tree stores its own origin.
        """
        old_origins = {name: self.get_origin(name) for name in WORD_LAYERS if name not in layers}
        new_origins = {name: (origins or {}).get(name) for name in WORD_LAYERS if name in layers}
        return replace(self, **layers, origins=old_origins | new_origins)

    def describe_difference(self, other: "Sentence") -> str | None:
        """Describe the first difference from the words of `other`, or return `None` if none.

        Treebank escapes are ignored.
        """
        if self.has_words and other.has_words and self.words != other.words:
            for index, (word, other_word) in enumerate(zip(self.words, other.words, strict=False)):
                if not is_same_word(word, other_word):
                    return f"word {index + 1} is {word!r} against {other_word!r}"
        return None if len(self) == len(other) else f"{len(self)} words against {len(other)}"

    def get_text_and_offsets(self) -> tuple[str, tuple[tuple[int, int], ...]]:
        """Return the text and each word's character range in it.

        If the original text is unknown, it is the words joined by spaces.
        """
        if self.text is not None and self.offsets is not None:
            return self.text, self.offsets
        lengths = [len(word) + 1 for word in self.words]
        starts = list(accumulate(lengths, initial=0))
        ends = [next_start - 1 for next_start in starts[1:]]
        return " ".join(self.words), tuple(zip(starts, ends, strict=False))

    def build_error(self, message: object) -> InputError:
        """Return an error with `message`, and with the sentence's file and line if known."""
        if self.source is None:
            return InputError(str(message))
        return FileError(self.source.path, self.source.line, message)
