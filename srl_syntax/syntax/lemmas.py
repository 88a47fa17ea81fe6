"""Dictionary lemmatization, and correction of predicted lemmas."""

import re
from collections.abc import Sequence
from typing import Any

from srl_syntax.data.frame import get_sense_stem
from srl_syntax.data.normalization import normalize_token
from srl_syntax.lexicon.inflection import find_irregular_verbs, generate_english_lemmas
from srl_syntax.lexicon.spelling import americanize

# Nouns that are tagged as plurals, and have no singular with the same meaning.
_UNINFLECTED_PLURAL = re.compile(
    r"\w+sis|(?:mini|sub)?(?:series|species)|clothes|earnings|headquarters|jeans|news|outskirts|remains|"
    r"scissors|troops|trousers|whereabouts|diabetes|measles|rabies|"
    r"\w*(?:athlet|econom|eth|genet|linguist|logist|mathemat|phys|polit)ics"
)
_IRREGULAR_PLURALS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(li|\w*wi|\w*kni)ves", r"\1fe"),
        (r"(lea|loa|thie|hoo|scar|\w*(?:hal|cal|el|wol))ves", r"\1f"),
        (r"(\w*(?:alys|thes|gnos|neuros|psychos|thrombos|metastas)|cris|oas|emphas)es", r"\1is"),
        (
            r"(alkali|chill?i|taxi|lens|bias|canvas|atlas|(?!crevass|impass|mouss|poss)\w+ss)es",
            r"\1",
        ),
    )
]


def guess_lemmas(words: Sequence[str], language: str) -> tuple[str, ...]:
    """Look each word up in simplemma's bundled dictionary for an ISO 639-1 language code.

    A word that the dictionary lacks, or any word of a language that it lacks, is its own lemma.
    """
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    is_supported = language in SUPPORTED_LANGUAGES
    return tuple(
        simplemma.lemmatize(word, lang=language) if is_supported and word.strip() else word
        for word in map(normalize_token, words)
    )


def correct_unknown_lemma(word: str, lemma: str, language: str) -> str:
    """Replace a predicted `lemma` that is not a word (`treatie`) by the dictionary's for `word`."""
    import simplemma

    (dictionary_lemma,) = guess_lemmas([word], language)
    has_alternative = word.isalpha() and dictionary_lemma.lower() not in (
        word.lower(),
        lemma.lower(),
    )
    if not has_alternative or simplemma.is_known(lemma, language):
        return lemma
    return dictionary_lemma.lower() if lemma.islower() else dictionary_lemma.capitalize()


def correct_lemma(word: str, tag: str, lemma: str, sense: str | None = None) -> str:
    """Correct a predicted English `lemma` by the word's Penn tag and, for a predicate, its sense.

    A rule for endings may give another dictionary word (`named`, `nam`; `skies`, `ski`), or miss a
    rare form (`geese`).
    """
    if tag in ("VBD", "VBN", "VBG", "VBZ"):
        return _correct_verb_lemma(normalize_token(word).lower(), tag, lemma, sense)
    return _correct_plural_lemma(normalize_token(word).lower(), lemma) if tag == "NNS" else lemma


def _correct_verb_lemma(form: str, tag: str, lemma: str, sense: str | None) -> str:
    """Return the lemma of the verb `form`: by irregular form, `sense` or dictionary, in turn."""
    if tag in ("VBD", "VBN") and (verb := next(find_irregular_verbs(form), None)):
        return verb
    candidates = generate_english_lemmas(form)
    # The dictionary has archaic spellings such as `claime`, and the frame files do not.
    sense_lemma = _normalize_spelling(get_sense_stem(sense or "").partition("_")[0])
    for candidate, inflection in candidates.items():
        if inflection != "base" and _normalize_spelling(candidate) == sense_lemma:
            return candidate
    if tag != "VBZ" and candidates.get(lemma, "base") == "base":
        (dictionary_lemma,) = guess_lemmas([form], "en")
        if dictionary_lemma != form and dictionary_lemma in candidates:
            return dictionary_lemma
    return lemma


def _normalize_spelling(lemma: str) -> str:
    return americanize(lemma).replace("-", "")


def _correct_plural_lemma(form: str, lemma: str) -> str:
    """Return the singular of the lowercase plural `form`, or `lemma` if no rule applies."""
    if _UNINFLECTED_PLURAL.fullmatch(form):
        return form
    for pattern, replacement in _IRREGULAR_PLURALS:
        if plural := pattern.fullmatch(form):
            return plural.expand(replacement)
    if form.endswith("ies"):
        dictionary_lemma = guess_lemmas([form], "en")[0].lower()
        lemma = lemma if dictionary_lemma == form else dictionary_lemma
        return f"{form[:-3]}y" if lemma == form[:-2] else lemma
    if lemma.lower() == form and len(form) > 2:
        dictionary_lemma = guess_lemmas([form], "en")[0].lower()
        if dictionary_lemma == form[:-1] or not form.endswith("s"):
            return dictionary_lemma
    return lemma


class LazyLemmas(Sequence[str]):
    """The result of `guess_lemmas`, computed on access, as most lemmas are never read."""

    def __init__(self, words: Sequence[str], language: str) -> None:
        self._words = words
        self._language = language

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return guess_lemmas(self._words[index], self._language)
        return guess_lemmas([self._words[index]], self._language)[0]
