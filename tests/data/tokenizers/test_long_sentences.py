"""Unpunctuated text is split, and no sentence of the splitter exceeds a fixed length."""

import re
from itertools import count, islice
from unittest.mock import patch

import pytest

from srl_syntax.data.tokenizers.long_sentences import MAX_SENTENCE_WORDS
from srl_syntax.data.tokenizers.markup import hide_markup
from srl_syntax.data.tokenizers.sentences import split_text

SENTENCES = [
    "The ferry company cancelled all crossings on Tuesday because of the storm",
    "It said that passengers would get their money back",
    "Police closed the coast road after two trees fell on it",
    "They have asked drivers to stay at home until the weekend",
    "The storm is expected to reach Norway tomorrow",
]


def split_sentences(text, language="en"):
    return [sentence for _, sentence in split_text([text], language)]


@pytest.mark.parametrize("ending", ["", "."])
def test_unpunctuated_text_is_split_across_windows(ending):
    sentences = split_sentences(" ".join(SENTENCES * 30) + ending)
    assert [sentence.text.rstrip(".") for sentence in sentences] == SENTENCES * 30


def test_line_breaks_of_subtitles_are_not_boundaries():
    text = re.sub(r"((?:\S+ ){5}\S+) ", "\\1\n", " ".join(SENTENCES))
    assert [" ".join(sentence.words) for sentence in split_sentences(text)] == SENTENCES


@pytest.mark.parametrize("change_case", [str.lower, str.upper])
def test_text_without_letter_case_is_split(change_case):
    expected = list(map(change_case, SENTENCES))
    actual = [sentence.text for sentence in split_sentences(" ".join(expected))]
    assert len(set(actual) & set(expected)) >= 3


def test_one_utterance_per_line_is_split_at_line_breaks():
    lines = [sentence.lower() for sentence in SENTENCES]
    assert [sentence.text for sentence in split_sentences("\n".join(lines))] == lines


def test_punctuated_text_does_not_load_the_model():
    text = f"A heading without a stop\n\n{' and '.join(SENTENCES)}. {', '.join(SENTENCES * 3)}."
    with patch("srl_syntax.data.tokenizers.punctuation_model.load_punctuation_model") as load_model:
        assert len(split_sentences(text)) == 3
    load_model.assert_not_called()


@pytest.mark.parametrize(
    ("language", "item", "last_word"),
    [
        ("en", "two red apples, ", ","),
        ("en", "apples, pears and plums; ", ";"),
        ("en", "a ", "a"),
        ("en", "a,", ","),
        ("fi", "kissa istui puussa ", None),
    ],
)
def test_sentence_length_is_bounded(language, item, last_word):
    text = item * 700
    sentences = split_sentences(text, language)
    assert max(map(len, sentences)) <= MAX_SENTENCE_WORDS
    assert "".join(word for sentence in sentences for word in sentence.words) == text.replace(
        " ", ""
    )
    assert last_word is None or {sentence.words[-1] for sentence in sentences} == {last_word}


def test_endless_unpunctuated_stream_yields_sentences():
    parts = (" ".join(SENTENCES) + " " for _ in count())
    assert [sentence.text for _, sentence in islice(split_text(parts, "en"), 5)] == SENTENCES


def test_predicted_commas_are_read_but_not_returned(predictor):
    text = "However when the storm reached the coast the ferry stayed in port "
    text += " ".join(SENTENCES)
    assert hide_markup(split_sentences(text)[0]).words[:2] == ("However", ",")
    first, *rest = predictor.predict_document(text)
    assert [word for result in (first, *rest) for word in result["words"]] == text.split()
    assert len(first["heads"]) == len(first["pos"]) == len(first["words"])
    reach, stay = first["verbs"]
    assert [argument["text"] for argument in reach["arguments"]][-2:] == ["the storm", "the coast"]
    assert first["words"][stay["index"]] == "stayed"
