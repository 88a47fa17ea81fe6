"""Data augmentation for English: dropping the final full stop, and converting to a headline."""

from dataclasses import replace
from random import Random

from srl_syntax.data import Sentence
from srl_syntax.data.token_deletion import delete_words

_MIN_SENTENCE_WORDS = 3
_MAX_HEADLINE_WORDS = 22
_HEADLINE_PROBABILITY = 0.5
_ARTICLES = ("a", "an", "the")
_FINITE_BE_FORMS = ("is", "are", "was", "were")
# The tags of the words that title case leaves in lowercase.
_MINOR_WORD_TAGS = ("IN", "TO", "CC", "DT")
# Capitalize the first word only, all but the minor words, or all words.
_CAPITALIZATION_STYLES = ("sentence_case", "title_case", "start_case")


def augment_sentence(sentence: Sentence, probability: float) -> Sentence:
    """Delete the final full stop of `sentence` with the given `probability`.

    Half of the modified sentences that are short, and have tags and dependencies, also become
    headlines. The random generator is seeded with the words, so the result is deterministic.
    """
    rng = Random(" ".join(sentence.words))
    if len(sentence) < _MIN_SENTENCE_WORDS or sentence.words[-1] != ".":
        return sentence
    if rng.random() >= probability:
        return sentence
    sentence = delete_words(sentence, {len(sentence) - 1})
    is_eligible = sentence.tags and sentence.dependencies and len(sentence) <= _MAX_HEADLINE_WORDS
    if is_eligible and rng.random() < _HEADLINE_PROBABILITY:
        return _convert_to_headline(sentence, rng)
    return sentence


def _convert_to_headline(sentence: Sentence, rng: Random) -> Sentence:
    """Delete the articles and the main clause's auxiliary or copular `be`, then capitalize."""
    assert sentence.dependencies is not None
    heads, relations = sentence.dependencies.heads, sentence.dependencies.relations
    removed_indices = {
        index
        for index, word in enumerate(map(str.lower, sentence.words))
        if (word in _ARTICLES and relations[index] == "det")
        or (
            word in _FINITE_BE_FORMS
            and relations[index].startswith(("aux", "cop"))
            and index < heads[index]
            and heads[heads[index] - 1] == 0
        )
    }
    headline = delete_words(sentence, removed_indices)
    style = rng.choice(_CAPITALIZATION_STYLES)
    words = []
    for index, (word, tag) in enumerate(zip(headline.words, headline.tags or (), strict=True)):
        is_capitalized = (
            index == 0
            or style == "start_case"
            or (style == "title_case" and tag not in _MINOR_WORD_TAGS)
        )
        words.append(word[:1].upper() + word[1:] if is_capitalized else word)
    return replace(headline, words=tuple(words))
