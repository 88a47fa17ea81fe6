"""The JSON types of requests and results. They generate the schemas and the reference."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict, get_args, get_type_hints


class Syntax(TypedDict, total=False):
    """The tags, lemmas and trees of a sentence."""

    pos: Annotated[list[str], "A part-of-speech tag for each word"]
    lemmas: Annotated[list[str], "A lemma for each word"]
    heads: Annotated[list[int], "Each word's head, counted from 1, with 0 for the root"]
    deprels: Annotated[list[str], "Each word's relation to its head"]
    tree: Annotated[str, "A constituent tree in Treebank brackets"]
    syntax: Annotated[str, "Whether these layers are `gold` or `predicted`"]
    tree_syntax: Annotated[str, "The same for `tree`, if it differs"]
    pos_syntax: Annotated[str, "The same for `pos`, if it differs"]
    lemma_syntax: Annotated[str, "The same for `lemmas`, if it differs"]


class Request(Syntax, total=False):
    """One sentence to label. It needs `sentence` or `words`, and may have the keys of `Syntax`."""

    sentence: Annotated[str, "Raw text, taken as one sentence"]
    words: Annotated[list[str], "The tokens. If `sentence` is also given, offsets index it"]
    predicates: Annotated[list[int], "Word indices. If omitted, the model detects predicates"]


class Span(TypedDict):
    """A span of words with a role label."""

    role: Annotated[str, "The role label, such as `ARG0`"]
    start: Annotated[int, "The index of the first word"]
    end: Annotated[int, "The index after the last word"]


class Argument(Span):
    """One argument of a predicate."""

    text: Annotated[str, "The caller's characters from `char_start` to `char_end`"]
    char_start: Annotated[int, "An index into the caller's text, or the words joined by spaces"]
    char_end: Annotated[int, "The index after the last character"]
    score: Annotated[float, "The probability of the role"]
    head: NotRequired[Annotated[int, "The index of its head word, if there are dependencies"]]
    meaning: NotRequired[
        Annotated[str, "The role's description for this sense, such as `approver`"]
    ]


class Verb(TypedDict):
    """A predicate, which may also be a noun or an adjective, with its arguments."""

    verb: Annotated[str, "The predicate word"]
    index: Annotated[int, "The index of that word"]
    sense: Annotated[str, "A PropBank roleset, such as `approve.01`, or a FrameNet frame"]
    score: Annotated[float, "The sense's probability, times the predicate's if detected"]
    tags: Annotated[list[str], "A BIO tag for each word"]
    description: Annotated[str, "The sentence with the roles in brackets"]
    arguments: Annotated[list[Argument], "From left to right"]
    kind: NotRequired[
        Annotated[str, "With tags: `verb`, `noun`, `adjective`, `auxiliary` or `light_verb`"]
    ]
    meaning: NotRequired[Annotated[str, "The description of the sense in its frame file"]]
    roles: NotRequired[Annotated[dict[str, str], "The meaning of each role that the sense has"]]
    marks: NotRequired[Annotated[list[Span], "The predicate's words, if `tags` cannot show them"]]


class Result(Syntax):
    """A labelled sentence, with the keys of `Syntax` that the model or its parsers predict."""

    words: Annotated[list[str], "The tokens, as spelled in the input"]
    verbs: Annotated[list[Verb], "From left to right"]


class LocatedResult(Result):
    """A `Result` for one sentence of a longer text."""

    sentence: Annotated[str, "The characters of the text from `char_start` to `char_end`"]
    char_start: Annotated[int, "An index into the text"]
    char_end: Annotated[int, "The index after the last character"]
    error: NotRequired[
        Annotated[str, "Why the sentence was skipped. It then has no words or verbs"]
    ]


class ShapeKey(NamedTuple):
    """One key of a typed dict in this module, with the description from its annotation."""

    name: str
    type_hint: Any
    description: str
    is_required: bool


def get_shape_keys(shape: Any) -> Iterator[ShapeKey]:
    """Yield the keys of `shape`, a typed dict in this module, with the required ones first."""
    type_hints = get_type_hints(shape)
    required_names = shape.__required_keys__
    for name in sorted(type_hints, key=lambda name: name not in required_names):
        hint = shape.__annotations__[name]
        hint = hint if hasattr(hint, "__metadata__") else get_args(hint)[0]
        yield ShapeKey(name, type_hints[name], hint.__metadata__[0], name in required_names)
