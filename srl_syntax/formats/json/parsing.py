"""Parsing a JSON object into a `Sentence`. Errors name the invalid key."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from srl_syntax.data import Argument, DependencyTree, Frame, Sentence, Style, Syntax, bio
from srl_syntax.data.frame import MARK_ROLES
from srl_syntax.errors import InputError, WordError
from srl_syntax.formats import treebank
from srl_syntax.formats.base import WarningCounts
from srl_syntax.formats.json_objects import ORIGIN_KEYS

_SYNTAX_CHOICES = (*get_args(Syntax), "undeclared")
_SURROGATE = re.compile("[\ud800-\udfff]")
# Text between two words: an HTML tag, a Markdown link's target, an entity, or any one character.
_WORD_SEPARATOR = re.compile(r"</?[A-Za-z!][^<>]*>|\]\([^()]*\)|&#?\w+;|.", re.DOTALL)
_TYPE_NAMES = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}


def _has_type(value: object, value_type: type) -> bool:
    """Whether `value` is a valid JSON `value_type`. A string with a surrogate is invalid."""
    if value_type is str and isinstance(value, str):
        return value.isascii() or not _SURROGATE.search(value)
    # Data frames write the integer 2 as 2.0.
    if value_type is int and isinstance(value, float):
        return value.is_integer()
    accepted_types = (int, float) if value_type is float else value_type
    return isinstance(value, accepted_types) and (value_type is bool or not isinstance(value, bool))


def _has_item_type(values: Sequence[Any], value_type: type) -> bool:
    """Whether each of `values` is a valid JSON `value_type`."""
    if set(map(type, values)) == {value_type}:
        return value_type is not str or _has_type("".join(values), str)
    return all(_has_type(value, value_type) for value in values)


def get_value(item: Mapping[str, Any], key: str, value_type: type, required: bool = False) -> Any:
    """Return `item[key]`, or `None` if it is absent and not `required`.

    Raises:
        InputError: The value is not a `value_type`.
    """
    value = item.get(key)
    if type(value) is value_type and (not isinstance(value, str) or value.isascii()):
        return value
    if (required or value is not None) and not _has_type(value, value_type):
        actual = f"not {value!r:.60}" if key in item else "but is missing"
        article = "an" if value_type is int else "a"
        raise InputError(f'"{key}" must be {article} {_TYPE_NAMES[value_type]}, {actual}')
    return int(value) if value_type is int and value is not None else value


def get_list(item: Mapping[str, Any], key: str, value_type: type, length: int | None = None) -> Any:
    """Return the list `item[key]` as a tuple, or `None` if it is absent.

    Args:
        value_type: The type that each item must have.
        length: The sentence's word count, if the list must have one item per word.
    """
    values = item.get(key)
    if values is None:
        return None
    if not isinstance(values, list | tuple) or not _has_item_type(values, value_type):
        raise InputError(
            f'"{key}" must be a list of {_TYPE_NAMES[value_type]}s, not {values!r:.60}'
        )
    if length is not None and len(values) != length:
        raise InputError(f'"{key}" has {len(values)} items, but there are {length} words')
    return tuple(map(int, values) if value_type is int else values)


def _get_choice(item: Mapping[str, Any], key: str, choices: Sequence[str]) -> Any:
    """Return `item[key]`, which must be one of `choices`, or `None` if it is absent."""
    value = item.get(key)
    if value is not None and value not in choices:
        raise InputError(f'"{key}" must be one of {", ".join(choices)}, not {value!r:.60}')
    return value


def _parse_syntax(syntax: Any) -> Syntax | None:
    return None if syntax == "undeclared" else syntax


def add_input_layers(sentence: Sentence, item: Mapping[str, Any]) -> Sentence:
    """Return `sentence` with the predicates, tags, lemmas and trees that `item` gives.

    They are read from the keys `predicates`, `pos`, `lemmas`, `heads`, `deprels` and `tree`.
    """
    length = len(sentence)
    tags = get_list(item, "pos", str, length)
    heads = get_list(item, "heads", int, length)
    relations = get_list(item, "deprels", str, length)
    if (heads is None) != (relations is None):
        raise InputError('"heads" and "deprels" must be given together')
    syntax, tree_syntax = (
        _get_choice(item, key, _SYNTAX_CHOICES) for key in ("syntax", "tree_syntax")
    )
    try:
        dependencies = (
            None if heads is None else DependencyTree(heads, relations, _parse_syntax(syntax))
        )
    except InputError as error:
        raise InputError(f'"heads" (counted from 1, with 0 for the root): {error}') from None

    constituents = None
    if (brackets := get_value(item, "tree", str)) is not None:
        try:
            parsed = treebank.parse_tree(brackets)
        except InputError as error:
            raise InputError(f'"tree": {error}') from None
        if difference := parsed.describe_difference(sentence):
            raise InputError(f'"tree" does not match the words: {difference}')
        assert parsed.constituents is not None
        constituents = replace(parsed.constituents, syntax=_parse_syntax(tree_syntax or syntax))
        tags = tags or (None if set(parsed.tags or ()) == {"XX"} else parsed.tags)

    predicates = get_list(item, "predicates", int)
    for index in predicates or ():
        if not 0 <= index < length:
            raise InputError(f'"predicates" must be word indices below {length}, not {index}')
    origins = {layer: _get_choice(item, key, _SYNTAX_CHOICES) for layer, key in ORIGIN_KEYS.items()}
    return replace(
        sentence,
        origins={layer: _parse_syntax(value) for layer, value in origins.items() if value},
        frames=tuple(Frame(index) for index in set(predicates or ())),
        annotated=predicates is not None,
        lemmas=get_list(item, "lemmas", str, length),
        tags=tags,
        dependencies=dependencies,
        constituents=constituents,
    )


def from_json(
    item: object, default_style: Style = "span", warning_counts: WarningCounts | None = None
) -> Sentence:
    """Parse `item` into a sentence, which is unannotated unless it has `verbs` or `predicates`.

    A verb that lacks its `index`, as in AllenNLP's output, gets an inferred one, in place.

    Args:
        item: A sentence as `srl_jsonl` stores it.
        default_style: The style to use if `item` has no `style` key.
        warning_counts: Receives the count of verbs whose inferred index is ambiguous.
    """
    if not isinstance(item, dict) or item.get("words") is None:
        raise InputError('expected an object with "words", such as {"words": ["Owls", "hunt"]}')
    sentence = add_input_layers(Sentence(get_list(item, "words", str)), item)
    style = _get_choice(item, "style", get_args(Style)) or default_style
    frames: list[Frame] = []
    for verb_index, verb in enumerate(get_list(item, "verbs", dict) or ()):
        try:
            if verb.get("index") is None and verb.get("tags") is not None:
                verb["index"] = _infer_predicate_index(
                    verb,
                    sentence.words,
                    frames,
                    WarningCounts() if warning_counts is None else warning_counts,
                )
            frames.append(_parse_frame(verb, len(sentence), style))
        except InputError as error:
            raise InputError(f"verbs[{verb_index}]: {error}") from None
    if item.get("verbs") is not None:
        sentence = replace(sentence, frames=tuple(frames), annotated=True)
    document = get_value(item, "document", str)
    all_predicates = item.get("all_predicates") is not False
    return replace(sentence, style=style, document=document, all_predicates=all_predicates)


def add_character_offsets(sentence: Sentence, text: str) -> Sentence:
    """Return `sentence` with its original `text`, and the offsets of its words in `text`."""
    offsets = []
    end = 0
    for word in sentence.words:
        start = end
        while not text.startswith(word, start):
            if (separator := _WORD_SEPARATOR.match(text, start)) is None:
                raise InputError(f'"words" has {word!r}, which does not come next in "sentence"')
            start = separator.end()
        end = start + len(word)
        offsets.append((start, end))
    return replace(sentence, text=text, offsets=tuple(offsets))


def _infer_predicate_index(
    verb: Mapping[str, Any],
    words: Sequence[str],
    previous_frames: Sequence[Frame],
    warning_counts: WarningCounts,
) -> int:
    """Return the word index of a `verb` that has no `index`.

    The candidates are the words that are both tagged V and equal to `verb["verb"]`, else those that
    are equal to it, else the first that is tagged V. One after `previous_frames` is preferred.
    """
    tags = get_list(verb, "tags", str, len(words))
    spelling = get_value(verb, "verb", str)
    tagged_indices = [index for index, tag in enumerate(tags) if tag[2:] == "V"]
    spelled_indices = [index for index, word in enumerate(words) if word == spelling]
    common_indices = [index for index in tagged_indices if index in spelled_indices]
    candidates = common_indices or spelled_indices or tagged_indices[:1]
    if not candidates:
        raise InputError('"index" is missing, and neither "tags" nor "verb" shows the predicate')
    previous_index = previous_frames[-1].index if previous_frames else -1
    later_candidates = [index for index in candidates if index > previous_index]
    if len(later_candidates) > 1:
        warning_counts["verbs without an index, which were assigned the first matching word"] += 1
    return (later_candidates or candidates)[0]


def _parse_span(item: Mapping[str, Any]) -> Argument:
    return Argument(
        role=get_value(item, "role", str, required=True),
        start=get_value(item, "start", int, required=True),
        end=get_value(item, "end", int, required=True),
        head=get_value(item, "head", int),
        score=get_value(item, "score", float),
    )


def _parse_frame(verb: Mapping[str, Any], length: int, style: Style) -> Frame:
    """Parse `verb`, of a sentence of `length` words. Its `tags` must agree with `arguments`."""
    index = get_value(verb, "index", int, required=True)
    tags = get_list(verb, "tags", str, length) or ()
    try:
        tagged_frame = Frame.from_spans(index, None, bio.decode_tags(tags))
    except WordError as error:
        raise InputError(f'"tags" must be BIO tags: {error}') from None
    annotated = get_value(verb, "annotated", bool) is not False
    argument_items = get_list(verb, "arguments", dict)
    mark_items = get_list(verb, "marks", dict)
    arguments = (
        tagged_frame.arguments
        if argument_items is None
        else tuple(map(_parse_span, argument_items))
    )
    if argument_items is None and not tags and annotated:
        raise InputError('"arguments" or "tags" is needed; for none, write "arguments": []')
    extents = {(argument.role, argument.start, argument.end) for argument in arguments}
    for span in tagged_frame.arguments:
        if (span.role, span.start, span.end) not in extents:
            message = (
                f'"tags" has {span.role} from {span.start} to {span.end}, but "arguments" has not'
            )
            raise InputError(f'{message}; correct one, or remove "tags"')
    marks = tagged_frame.marks if tags else ()
    # CoNLL-2009 scores a role called V like any other, so it is a mark in the span styles only.
    if style != "dependency" and any(argument.role in MARK_ROLES for argument in arguments):
        listed_frame = Frame.from_spans(index, None, arguments)
        arguments, marks = listed_frame.arguments, listed_frame.marks
    return Frame(
        index=index,
        sense=get_value(verb, "sense", str) or None,
        arguments=arguments,
        marks=marks if mark_items is None else tuple(map(_parse_span, mark_items)),
        label=get_value(verb, "label", str),
        annotated=annotated,
        score=get_value(verb, "score", float),
    )
