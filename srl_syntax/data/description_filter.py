"""Plain-language display text from the descriptions in PropBank's frame files.

The descriptions were written for annotators. Besides definitions they contain instructions,
linguistic terms, translations, typos and jokes. Results keep them verbatim under `meaning`; every
display for people passes them through the functions here.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from srl_syntax.data.role_descriptions import get_role_gloss

_MAX_PHRASE_WORDS = 7
_MAX_SENSE_PHRASES = 2
# Parenthesized text, including an unclosed parenthesis.
_PARENTHETICAL = re.compile(r"[(\[][^)\]]*[)\]]?")
_PHRASE_SEPARATOR = re.compile(r"[,;:]|--| [-\u2013]|- ")
_WORD = re.compile(r"[^\W\d_]+")
_PLAIN_PHRASE = re.compile(r"[^\W\d_]+(?:(?:[ '-]| ?/ ?)[^\W\d_]+)*")
_ANNOTATOR_TERM = re.compile(
    r"""\b(?:
    # Linguistic terms
    agent(?:ive|s)?|patient|theme|experiencer|stimulus|undergoer|benefactive|malefactive|comitative
    |attribut(?:e|ive)s?|predica(?:te|tion|tive)|cognate|logical\ subject|proposition|utterance
    |(?:in|di)?transitive|(?:un)?(?:accusative|ergative)|causative|inchoative|completive|stative
    |aspectual|copula|existential|modal|phrasal|particle|preposition(?:al)?|reflexive|reciprocal
    |impell\w+|(?:in)?animate|verbs?|nouns?|nom|adj\w*ive|nominal|clause|clausal|constituent|idioms?
    |usage|fixed\ phrase|(?:active|as)\ subject
    |idiomatic|syntactic\w*|semantic\w*|metaphor\w*|figurative\w*|literal(?:ly)?|truth\ condition
    # Instructions and cross-references
    |args?|rel|ext|np|pp|vp|cf|etc|ie|eg|esp|usu|concatenat\w+|framesets?|rolesets?|annotat\w+
    |examples?|mention(?:ed)?|explicit(?:ly)?|separately|default|variant|sense$|same\ as|see\ also
    |usually|often|rare(?:ly)?|possibly|probably|perhaps|maybe|optional|if|itself|you|your|we|i
    )\b""",
    re.VERBOSE,
)
_GENERIC_ROLE_WORD = re.compile(
    r"""\b(?:
    things?|entity|entities|persons?|people|items?|objects?|party|parties|group|something|someone
    |what|which|who|whom|where|how|action|activity|event|state|situation|condition|result|amount
    |place|location|point|source|destination|direction|path|time|price|value|name|type|part
    |subject|cause|reason|material|substance|area|surface|instrument|purpose|goal|recipient
    |beneficiary|audience|target|victim|opponent|task|job|project|role|product|creation|possession
    |contents?|message|question|information|idea|thought|belief|decision|money|payment|cost|crime
    |extent|distance|vehicle|cargo|weapon|topic\ \w+|deceased
    )\b""",
    re.VERBOSE,
)
# "seller", "second arguer", "provider of housing", "payer or buyer"
_AGENT_NOUN_PHRASE = re.compile(
    r"(?:the |first |second |other )?(\w{2,})[eo]r(?: of .*| or \w+er)?"
)
# "invited", "stolen from", "sent-to"
_PARTICIPLE_PHRASE = re.compile(r"(?:the )?\w{2,}ed|\w+[ -](?:to|from|for|with|into|at|as|on)")


@lru_cache(maxsize=4096)
def simplify_sense_description(description: str | None, language: str = "en") -> str | None:
    """Return the first plain phrases of a roleset's `description`, or `None` if it has none."""
    phrases = list(dict.fromkeys(_find_plain_phrases(description, language)))
    return ", ".join(phrases[:_MAX_SENSE_PHRASES]) or None


@lru_cache(maxsize=4096)
def simplify_role_description(description: str | None, language: str = "en") -> str | None:
    """Return the first plain phrase of a role's `description`, or `None` if it has none."""
    phrases = _find_plain_phrases(description, language)
    return next((phrase for phrase in phrases if language != "en" or _is_general(phrase)), None)


def describe_role(role: str, description: str | None, language: str = "en") -> str | None:
    """Return the simplified `description` or else the gloss, for a display that shows only one."""
    return simplify_role_description(description, language) or get_role_gloss(role)


def _find_plain_phrases(description: str | None, language: str) -> Iterator[str]:
    for part in _PHRASE_SEPARATOR.split(_PARENTHETICAL.sub("", description or "")):
        phrase = " ".join(part.lower().split()).rstrip("?.").removeprefix("or ")
        if _PLAIN_PHRASE.fullmatch(phrase) and (language != "en" or _is_plain_english(phrase)):
            yield phrase


def _is_plain_english(phrase: str) -> bool:
    words = _WORD.findall(phrase.replace("'s", ""))
    if len(words) > _MAX_PHRASE_WORDS or _ANNOTATOR_TERM.search(phrase):
        return False
    return all(map(_is_english_word, words))


def _is_general(phrase: str) -> bool:
    """Return whether `phrase` fits any filler of its role.

    Many descriptions name a prototypical filler instead, such as "horse", "corpse" or "snowman",
    which misleads beside any other filler.
    """
    if _GENERIC_ROLE_WORD.search(phrase) or _PARTICIPLE_PHRASE.fullmatch(phrase):
        return True
    match = _AGENT_NOUN_PHRASE.fullmatch(phrase)
    return match is not None and _is_english_word(f"{match[1]}ing")


def _is_english_word(word: str) -> bool:
    from simplemma import is_known

    return is_known(word, "en")
