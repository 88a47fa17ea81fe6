"""American spellings of British words. PropBank and FrameNet list the American ones."""

import re
from functools import lru_cache

_ISE_WORD = re.compile(r"\b([a-z]{3,})is(?=(?:e[dsr]?|ers|ing|able|ation(?:s|al)?)\b)")
# The ends of the stems after which `ise` is not the suffix `-ize`: advertise, promise, devise.
_ISE_EXCEPTION = re.compile(
    r"(?:advert|chast|mort|expert|treat|prom|prem|surm|dem|chem|desp|parad|franch|merchand"
    r"|circumc|absc|exc|inc|exerc|exorc|prec|conc|pr|sunr|moonr"
    r"|(?<!ti)v|w|u|(?<!arch)a|(?<!ghett)o)$"
)
_OUR_STEMS = (
    "arb|ard|arm|behavi|cand|clam|col|demean|endeav|fav|ferv|flav|harb|hon|hum|lab|neighb|od|"
    "parl|ranc|rig|rum|sav|savi|splend|succ|tum|val|vap|vig"
)
_RE_STEMS = "calib|cent|fib|lit|lust|meag|met|mit|sab|sepulch|somb|spect|theat"
# British English doubles the final `l` of these before a suffix.
_DOUBLED_L_STEMS = (
    "cancel|channel|chisel|counsel|dial|duel|equal|fuel|funnel|grovel|initial|jewel|label|level|"
    "libel|marshal|marvel|model|panel|pedal|pencil|quarrel|ravel|revel|rival|shovel|shrivel|"
    "signal|snorkel|spiral|swivel|total|tunnel"
)
_SINGLE_L_STEMS = "appal|distil|enrol|enthral|fulfil|instal|instil|skil|wil"
_SUBSTRINGS = {
    **{"defence": "defense", "licence": "license", "offence": "offense", "pretence": "pretense"},
    **{"aemi": "emi", "anaesth": "anesth", "haem": "hem", "paed": "ped", "rrhoea": "rrhea"},
    **{"ageing": "aging", "dgement": "dgment", "enquir": "inquir", "practis": "practic"},
    **{"baulk": "balk", "mould": "mold", "moult": "molt", "draught": "draft", "plough": "plow"},
    **{"gaol": "jail", "manoeuvre": "maneuver", "sceptic": "skeptic", "sulph": "sulf"},
    **{"syphon": "siphon", "tranquilli": "tranquili"},
}
_SUBSTRING = re.compile("|".join(_SUBSTRINGS))
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"([a-z]{3}l)ys(?=(?:e[dr]?|ing)\b)", r"\1yz"),
        (rf"\b((?:de|dis|mal|mis|multi|re|un|water)?(?:{_OUR_STEMS}))our", r"\1or"),
        (rf"({_RE_STEMS})re(?=s?\b)", r"\1er"),
        (rf"({_DOUBLED_L_STEMS})l(?=(?:ed|ings?|ers?|ors?|ous)\b)", r"\1"),
        (rf"\b((?:re|un)?(?:{_SINGLE_L_STEMS}))(?=(?:s|ments?|ful)?\b)", r"\1l"),
        (r"(program)me(?=s?\b)", r"\1"),
    )
]


@lru_cache(maxsize=2**14)
def americanize(word: str) -> str:
    """Return the American spelling of a lemma in lower case, or `word` if it has no other."""
    word = _SUBSTRING.sub(lambda match: _SUBSTRINGS[match[0]], word)
    word = _ISE_WORD.sub(_replace_ise, word)
    for pattern, replacement in _RULES:
        word = pattern.sub(replacement, word)
    return word


def _replace_ise(match: re.Match[str]) -> str:
    """Respell a match of `_ISE_WORD` with `iz`, unless its stem is an exception."""
    return match[0] if _ISE_EXCEPTION.search(match[1]) else f"{match[1]}iz"
