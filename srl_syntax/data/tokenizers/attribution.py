"""Recognizing the clause that attributes an English quotation: `"Why?" Ms Lund asked.`"""

import re

# These take the addressee as their object.
_TRANSITIVE_VERBS = (
    "asks?|asked|tells?|told|warns?|warned|urge[sd]|beg(?:s|ged)|order(?:s|ed)|command(?:s|ed)|"
    "implore[sd]|remind(?:s|ed)|assure[sd]|challenge[sd]|question(?:s|ed)|tease[sd]|scold(?:s|ed)"
)
_INTRANSITIVE_VERBS = (
    "says?|said|repl(?:ies|ied)|cr(?:ies|ied)|quer(?:ies|ied)|writes|wrote|beg[ai]ns?|sang|went on|"
    "want(?:s|ed) to know|thinks|thought|(?:snap|sob|quip)(?:s|ped|bed)|hiss(?:es|ed)|"
    "(?:add|answer|bark|bellow|blurt|call|cheer|comment|complain|counter|demand|exclaim|explain|"
    "gasp|groan|growl|holler|insist|interject|interrupt|lament|laugh|moan|murmur|mutter|plead|"
    "ponder|post|prompt|protest|recall|remark|repeat|respond|retort|roar|scoff|scream|shout|shriek|"
    "sigh|snarl|sneer|squeal|stammer|suggest|tweet|wail|whisper|wonder|yell)(?:s|ed)|"
    "(?:agree|announce|argue|breathe|chuckle|continue|declare|[ei]nquire|fume|grumble|joke|mumble|"
    "muse|note|observe|venture)[sd]"
)
SPEECH_VERB = re.compile(f"{_TRANSITIVE_VERBS}|{_INTRANSITIVE_VERBS}")
_CAPITALIZED = r"[A-ZÀ-ÞĀ-Ž][\w.'’]*+(?:-\w+)*+"
_PARTICLE = "(?:of|the|van|von|der|de|da|al|bin|and) "
_NAME = rf"{_CAPITALIZED}(?: (?:{_PARTICLE}){{0,2}}{_CAPITALIZED}){{0,5}}"
_SPEAKER = (
    rf"(?:(?:The|An?|One|Another|His|Her|My|Our|Their|{_NAME}(?<=['’]s))(?: [\w-]+){{1,3}}?"
    rf'|{_NAME})(?:,[^,.!?"“”]+,)?'
)
_ADVERB = r"(?:\w+ly|again|aloud|back|out|once|then|later|now|yesterday|today|\w+day)\b"
# The verb has no complement of its own if one of these follows it.
_CLAUSE_END = (
    rf"(?: {_ADVERB})*(?: ?[.,;…—–]|$| (?:at|from|in|on|with|as|while|when|after|before|during|"
    r"over|across|through|into|under|between|without|and|last|to (?!be\b))\b)"
)
_ADDRESSEE = (
    rf"(?:me|us|you|him|her|them|\w+sel(?:f|ves)|every\w+|reporters|{_NAME}|"
    r"(?:the|an?|his|her|my|our|their)(?: (?!to\b|that\b)[\w-]+){1,2}?)"
)
_SUBJECT = rf" ?{_SPEAKER}(?: (?:had|has|would))?(?: {_ADVERB})?"
_ATTRIBUTION = re.compile(
    rf"{_SUBJECT} (?:(?:{_INTRANSITIVE_VERBS})|(?:{_TRANSITIVE_VERBS})(?: {_ADDRESSEE})?(?! to ))"
    rf"{_CLAUSE_END}"
)
_EXCLAMATION_OR_QUESTION = re.compile(r"[!?…]|\.\.")


def is_attribution(quotation_end: str, following: str) -> bool:
    """Return whether `following` names the speaker of the quotation ending in `quotation_end`."""
    return bool(_EXCLAMATION_OR_QUESTION.search(quotation_end) and _ATTRIBUTION.match(following))
