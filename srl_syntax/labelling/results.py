"""Converting a labelled `Sentence` to a JSON result, and locating a result's words."""

from copy import deepcopy
from typing import cast

from srl_syntax.data import Sentence
from srl_syntax.data.tokenizers.inline_markup import MARKUP_CHARACTER
from srl_syntax.data.tokenizers.plain_text import join_plain_words, locate_words
from srl_syntax.data.tokenizers.sentences import Refused
from srl_syntax.formats import json_objects
from srl_syntax.labelling.shapes import LocatedResult, Result, Verb
from srl_syntax.labelling.syntactic_features import (
    classify_predicate,
    compute_depths,
    find_head_word,
)
from srl_syntax.lexicon import Lexicon


def build_result(
    sentence: Sentence, lexicon: Lexicon | None, with_syntax: bool, first_character: int = 0
) -> Result:
    """Convert a labelled sentence to a result.

    Args:
        sentence: The sentence with its predicted frames.
        lexicon: The source of the descriptions of senses and roles, if the model has one.
        with_syntax: Whether to add the syntax layers, predicate kinds and argument head words.
        first_character: The offset of the sentence in its document.
    """
    item = json_objects.to_prediction(sentence, first_character)
    result = cast(Result, item | json_objects.syntax_to_json(sentence) if with_syntax else item)
    if lexicon is not None:
        for verb in result["verbs"]:
            _add_meanings(verb, lexicon)
    if with_syntax:
        _add_syntactic_features(result["verbs"], sentence)
    return result


def build_error_result(refused: Refused) -> LocatedResult:
    """Return the result of a sentence that was not labelled: its location and its `error`."""
    return LocatedResult(
        sentence=refused.text,
        char_start=refused.start,
        char_end=refused.end,
        words=[],
        verbs=[],
        error=f"at character {refused.start:,}: {refused.message}",
    )


def locate_result_words(result: LocatedResult) -> list[tuple[int, int]]:
    """Return the `(start, end)` character offsets of each word of `result` in its document."""
    sentence_start = result["char_start"]
    ranges = locate_words(result["sentence"], result["words"])
    return [(sentence_start + start, sentence_start + end) for start, end in ranges]


def strip_result_markup(result: LocatedResult) -> LocatedResult:
    """Return `result` with plain text in its sentence, words and arguments. Offsets are kept."""
    sentence = result["sentence"]
    if not MARKUP_CHARACTER.search(sentence):
        return result
    text, ranges = join_plain_words(sentence, locate_words(sentence, result["words"]))
    plain_result = deepcopy(result)
    plain_result["sentence"] = text
    plain_result["words"] = [text[start:end] for start, end in ranges]
    for verb in plain_result["verbs"]:
        verb["verb"] = plain_result["words"][verb["index"]]
        for argument in verb["arguments"]:
            argument["text"] = text[ranges[argument["start"]][0] : ranges[argument["end"] - 1][1]]
    return plain_result


def _add_syntactic_features(verbs: list[Verb], sentence: Sentence) -> None:
    """Set each verb's `kind` and each argument's `head`, if `sentence` has the needed layers."""
    depths = compute_depths(sentence.dependencies) if verbs and sentence.dependencies else None
    for verb, frame in zip(verbs, sentence.frames, strict=True):
        if kind := classify_predicate(frame, sentence):
            verb["kind"] = kind
        if depths:
            for item, argument in zip(verb["arguments"], frame.arguments, strict=True):
                item["head"] = find_head_word(argument, depths)


def _add_meanings(verb: Verb, lexicon: Lexicon) -> None:
    """Add the descriptions of the sense and the roles of `verb` that `lexicon` has."""
    sense = lexicon.senses.get(verb.get("sense", ""), {})
    if meaning := sense.get("meaning"):
        verb["meaning"] = meaning
    if roles := {key: text for key, text in sense.get("roles", {}).items() if text}:
        prefix = "" if lexicon.style == "framenet" else "ARG"
        verb["roles"] = {prefix + key: text for key, text in roles.items()}
        for argument in verb["arguments"]:
            if meaning := roles.get(lexicon.get_role_key(argument["role"]) or ""):
                argument["meaning"] = meaning
