"""Ordinal numbers that are written with a full stop, as in the Finnish `3. kerros`."""

import re

_LANGUAGES = frozenset("bs cs da de et eu fi fo hr hu is lb lv nb nn no pl sk sl sr tr".split())  # noqa: SIM905
_NUMERAL = re.compile(r"(?:(?P<previous>\w+) )?\b(?P<numeral>\d+|[IVXLC]+)\.$")
# German capitalizes its nouns, so the case of the next word does not decide.
_GERMAN_DETERMINER = re.compile(
    r"(?i)d(?:e[mnrs]|ie|as)|[ai]m|vom|zu[mr]|beim|ins|(?:[dkms]?ein|ihr|unser|jed|dies)(?:e[mnrs]?)?"
)
_GERMAN_NOUN = re.compile(
    "Januar|Jänner|Februar|März|April|Mai|Ju[nl]i|August|Oktober|(?:Septem|Novem|Dezem)ber|"
    "Jahrhunderts?|Platz|Auflage|Klasse"
)


def is_ordinal(preceding: str, next_word: str, language: str) -> bool:
    """Return whether the full stop that ends `preceding` marks an ordinal, not a sentence end."""
    if language not in _LANGUAGES or not (match := _NUMERAL.search(preceding)):
        return False
    is_short = len(match["numeral"]) <= 3
    if next_word[0].islower() or (is_short and next_word[0].isdigit()):
        return True
    if language != "de" or not is_short:
        return False
    has_determiner = _GERMAN_DETERMINER.fullmatch(match["previous"] or "")
    return bool(has_determiner or _GERMAN_NOUN.fullmatch(next_word))
