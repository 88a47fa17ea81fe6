"""Serializing a `Sentence` to the JSON object that predictors return and `srl_jsonl` stores."""

from collections.abc import Iterable, Sequence
from typing import Any

from srl_syntax.data import Argument, Frame, Sentence, bio
from srl_syntax.data.frame import MARK_ROLES
from srl_syntax.formats import treebank

JsonObject = dict[str, Any]
ORIGIN_KEYS = {"tags": "pos_syntax", "lemmas": "lemma_syntax"}


def _drop_none_values(item: JsonObject) -> JsonObject:
    return {key: value for key, value in item.items() if value is not None}


def describe_spans(words: Sequence[str], spans: Iterable[Argument]) -> str:
    """Return `words` with brackets around `spans`, which must not overlap: `[V: hunt]`."""
    tokens = list(words)
    for span in spans:
        tokens[span.start] = f"[{span.role}: {tokens[span.start]}"
        tokens[span.end - 1] += "]"
    return " ".join(tokens)


def to_prediction(sentence: Sentence, first_character: int = 0) -> JsonObject:
    """Return the predictors' output for `sentence`: an object with `words` and `verbs`.

    Args:
        first_character: The sentence's offset in its document, added to each character offset.
    """
    text, offsets = sentence.get_text_and_offsets()

    def serialize_argument(argument: Argument) -> JsonObject:
        start, end = offsets[argument.start][0], offsets[argument.end - 1][1]
        item = {
            "role": argument.role,
            "start": argument.start,
            "end": argument.end,
            "text": text[start:end],
            "char_start": first_character + start,
            "char_end": first_character + end,
        }
        if argument.head is None and argument.score is None:
            return item
        return _drop_none_values(item | {"head": argument.head, "score": argument.score})

    verbs = []
    for frame in sentence.frames:
        tagged_spans = bio.remove_overlaps(frame.arguments, frame.marks)
        # If no spans overlap, the tags encode all of them.
        has_lossless_tags = len(tagged_spans) == len(frame.arguments) + len(frame.marks) and all(
            (span.role in MARK_ROLES) == (span in frame.marks) for span in tagged_spans
        )
        tagged_marks = (
            frame.marks
            if has_lossless_tags
            else Frame.from_spans(frame.index, None, tagged_spans).marks
        )
        marks = ({"role": m.role, "start": m.start, "end": m.end} for m in frame.marks)
        verb = {
            "verb": sentence.words[frame.index],
            "index": frame.index,
            "sense": frame.sense,
            "score": frame.score,
            "tags": bio.encode_spans(tagged_spans, len(sentence)),
            "description": describe_spans(sentence.words, tagged_spans),
            "arguments": [serialize_argument(argument) for argument in frame.arguments],
            # These three appear only for corpus data that the keys above cannot express.
            "marks": None if tagged_marks == frame.marks else list(marks),
            "label": frame.label,
            "annotated": None if frame.annotated else False,
        }
        verbs.append(_drop_none_values(verb))
    return {"words": list(sentence.words), "verbs": verbs}


def syntax_to_json(sentence: Sentence) -> JsonObject:
    """Return the tags, lemmas and trees of `sentence`, and their origins. Omit absent layers."""
    dependencies = sentence.dependencies
    constituents = sentence.constituents
    tree_origins = [layer.syntax or "undeclared" for layer in (dependencies, constituents) if layer]
    if set(tree_origins) == {"undeclared"}:
        tree_origins = []
    # Tags and lemmas have the tree's origin, unless one of `ORIGIN_KEYS` overrides it.
    default_origin = sentence.get_origin("dependencies" if dependencies else "constituents")
    origins = {
        key: sentence.get_origin(layer) or "undeclared"
        for layer, key in ORIGIN_KEYS.items()
        if getattr(sentence, layer) and sentence.get_origin(layer) != default_origin
    }
    return _drop_none_values(
        {
            "pos": None if sentence.tags is None else list(sentence.tags),
            "lemmas": None if sentence.lemmas is None else list(sentence.lemmas),
            "heads": list(dependencies.heads) if dependencies else None,
            "deprels": list(dependencies.relations) if dependencies else None,
            "tree": treebank.render_tree(constituents, sentence.words, sentence.tags)
            if constituents
            else None,
            "syntax": tree_origins[0] if tree_origins else None,
            "tree_syntax": tree_origins[1] if len(set(tree_origins)) > 1 else None,
            **origins,
        }
    )


def to_json(sentence: Sentence, first_character: int = 0) -> JsonObject:
    """Return all of `sentence` as `srl_jsonl` stores it. `to_prediction` has the parameters."""
    item = to_prediction(sentence, first_character)
    item |= {"verbs": item["verbs"] if sentence.annotated else None, "style": sentence.style}
    item["all_predicates"] = None if sentence.all_predicates else False
    return _drop_none_values(item | syntax_to_json(sentence) | {"document": sentence.document})
