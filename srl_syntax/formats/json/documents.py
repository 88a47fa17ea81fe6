"""JSON objects that hold a whole document, converted to one `srl_jsonl` object per sentence.

Two layouts are read: lsgn's span tuples, and OntoNotes as the Hugging Face hub has it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from srl_syntax.data import Sentence, bio
from srl_syntax.errors import InputError, WordError
from srl_syntax.formats import treebank
from srl_syntax.formats.base import WarningCounts
from srl_syntax.formats.json.parsing import get_list, get_value
from srl_syntax.formats.json_objects import JsonObject
from srl_syntax.formats.predicates import SENSE_NUMBER

_DOCUMENT_NAME_KEYS = ("document_id", "doc_key", "doc_id", "document")
_HUB_KEYS = ("srl_frames", "predicate_lemmas", "predicate_framenet_ids", "parse_tree")


def is_list_of(value: Any, item_type: type) -> bool:
    """Whether `value` is a non-empty list whose first item is an `item_type`."""
    return isinstance(value, list) and bool(value) and isinstance(value[0], item_type)


def is_annotated_document(item: JsonObject) -> bool:
    """Whether `item` has tokenized `sentences` in one of the two layouts."""
    sentences: Any = item.get("sentences")
    if "words" in item:
        return False
    if is_list_of(sentences, dict):
        return "srl_frames" in sentences[0]
    return is_list_of(sentences, list) and ("srl" in item or "doc_key" in item)


def split_document(
    item: JsonObject, warning_counts: WarningCounts
) -> Iterator[tuple[str, JsonObject]]:
    """Yield an error message prefix and the `srl_jsonl` object for each sentence in `item`."""
    if item.get("sentences") == [] and "words" not in item:
        return
    if not is_annotated_document(item):
        yield "", _convert_hub_sentence(item, warning_counts) if "srl_frames" in item else item
        return
    for key in sorted(item.keys() - {"sentences", "srl", *_DOCUMENT_NAME_KEYS}):
        if item[key]:
            warning_counts[f"documents whose key {key!r:.60} is not read"] += 1
    name = next((str(item[key]) for key in _DOCUMENT_NAME_KEYS if item.get(key) is not None), None)
    sentences = item["sentences"]
    is_hub_layout = is_list_of(sentences, dict)
    tuple_lists = item.get("srl")
    if tuple_lists is not None and not (
        isinstance(tuple_lists, list) and len(tuple_lists) == len(sentences)
    ):
        raise InputError(f'"srl" must have a list for each of the {len(sentences)} "sentences"')
    word_offset = 0
    for index, sentence in enumerate(sentences):
        prefix = f"sentences[{index}]: "
        try:
            if is_hub_layout:
                converted = _convert_hub_sentence(sentence, warning_counts)
            else:
                converted = {"words": sentence}
                word_count = len(get_list(converted, "words", str) or ())
                if tuple_lists is not None:
                    converted["verbs"] = _convert_tuples(
                        tuple_lists[index], word_offset, word_count
                    )
                word_offset += word_count
        except InputError as error:
            raise InputError(f"{prefix}{error}") from None
        yield prefix, converted | {"document": name}


def _convert_tuples(span_tuples: Any, word_offset: int, word_count: int) -> list[JsonObject]:
    """Convert `[predicate, start, end, role]`, whose offsets are inclusive and document-level."""
    if not isinstance(span_tuples, list):
        raise InputError(f'"srl" must have a list of tuples, not {span_tuples!r:.60}')
    arguments = defaultdict[int, list[JsonObject]](list)
    for span_tuple in span_tuples:
        if not (isinstance(span_tuple, list) and len(span_tuple) == 4):
            raise InputError(f'"srl" has {span_tuple!r:.60}, not [predicate, start, end, role]')
        *offsets, role = span_tuple
        predicate, start, end = (o - word_offset for o in get_list({"srl": offsets}, "srl", int))
        if not (0 <= predicate < word_count and 0 <= start <= end < word_count):
            raise InputError(
                f'"srl" has {span_tuple!r:.60}, but this sentence is the words {word_offset} to '
                f"{word_offset + word_count - 1} of its document; an end offset is inclusive"
            )
        arguments[predicate].append({"role": role, "start": start, "end": end + 1})
    return [{"index": index, "arguments": spans} for index, spans in sorted(arguments.items())]


def _get_optional_strings(sentence: JsonObject, key: str, word_count: int) -> Sequence[str | None]:
    values = sentence.get(key) or [None] * word_count
    if not isinstance(values, list) or len(values) != word_count:
        raise InputError(f'"{key}" must be a list of {word_count} items, not {values!r:.60}')
    # A data frame turns the sense number "01" into 1.
    return [f"{value:02}" if type(value) is int else value and str(value) for value in values]


def _convert_hub_sentence(sentence: Any, warning_counts: WarningCounts) -> JsonObject:
    """Convert a sentence with `srl_frames`. Keys such as `speaker` are kept as custom keys."""
    if not isinstance(sentence, dict) or (words := get_list(sentence, "words", str)) is None:
        raise InputError(f'expected an object with "words", not {sentence!r:.60}')
    lemmas = _get_optional_strings(sentence, "predicate_lemmas", len(words))
    sense_numbers = _get_optional_strings(sentence, "predicate_framenet_ids", len(words))
    marked_indices = [index for index, sense_number in enumerate(sense_numbers) if sense_number]
    frames = get_list(sentence, "srl_frames", dict)
    verbs: list[JsonObject] = []
    for frame_index, frame in enumerate(frames or ()):
        # The hub's script writes nested roles as one label, such as `B-ARG2(ARG1`.
        nested_tags = get_list(frame, "frames", str, len(words)) or ()
        tags = tuple(tag.partition("(")[0] for tag in nested_tags)
        if tags != nested_tags:
            warning_counts["frames with nested roles, of which the outermost is read"] += 1
        try:
            spans = bio.decode_tags(tags)
        except WordError as error:
            raise InputError(f'"frames" must be BIO tags: {error}') from None
        tagged_indices = [
            i for span in spans if span.role == "V" for i in range(span.start, span.end)
        ]
        # "verb" is not used: the hub's script shifts it after a predicate with several V spans.
        if len(marked_indices) == len(frames) and not tagged_indices:
            tagged_indices = [marked_indices[frame_index]]
        if not tagged_indices:
            raise InputError(f'srl_frames[{frame_index}]: "frames" has no B-V tag')
        used_indices = [verb["index"] for verb in verbs]
        index = min(tagged_indices, key=lambda i: (i not in marked_indices, i in used_indices))
        lemma = lemmas[index]
        sense = sense_numbers[index]
        if lemma and SENSE_NUMBER.fullmatch(sense or ""):
            sense = f"{lemma}.{sense}"
        verbs.append({"index": index, "sense": sense, "tags": list(tags)})
    converted = {key: value for key, value in sentence.items() if key not in _HUB_KEYS}
    converted |= {"verbs": None if frames is None else verbs}
    # "pos_tags" holds class ids unless the user has decoded them. The tree has the tags too.
    if is_list_of(sentence.get("pos_tags"), str):
        converted["pos"] = converted.pop("pos_tags")
    if tree := get_value(sentence, "parse_tree", str):
        if _is_valid_tree(tree, words):
            converted["tree"] = tree
        else:
            warning_counts['sentences read without their "parse_tree", which is malformed'] += 1
    return converted


def _is_valid_tree(tree: str, words: tuple[str, ...]) -> bool:
    """Whether `tree` parses. The hub's script does not escape a bracket inside a word."""
    try:
        return not treebank.parse_tree(tree).describe_difference(Sentence(words))
    except InputError:
        return False
