"""Rule-based generation of the candidate lemmas of an inflected English word."""

import re
from collections.abc import Iterator
from functools import lru_cache

INFLECTIONS = ("base", "s", "past", "ing")

# Comma-separated entries: a verb, then its irregular past tense and past participle forms.
_IRREGULAR_VERBS = """
arise arose arisen, awake awoke awoken, be was were been, bear bore borne born, beat beaten,
begin began begun, bend bent, bid bade bidden, bind bound, bite bit bitten, bleed bled,
blow blew blown, break broke broken, breed bred, bring brought, build built, burn burnt, buy bought,
catch caught, choose chose chosen, cleave clove cloven cleft, cling clung, clothe clad, come came,
creep crept, deal dealt, dig dug, dive dove, do did done, draw drew drawn, dream dreamt,
drink drank drunk, drive drove driven, dwell dwelt, eat ate eaten, fall fell fallen, feed fed,
feel felt, fight fought, find found, flee fled, fling flung, fly flew flown,
forsake forsook forsaken, freeze froze frozen, get got gotten, gild gilt, give gave given,
go went gone, grind ground, grow grew grown, hang hung, have had, hear heard, hew hewn,
hide hid hidden, hold held, keep kept, kneel knelt, know knew known, lay laid, lead led, lean leant,
leap leapt, learn learnt, leave left, lend lent, lie lay lain, light lit, lose lost, make made,
mean meant, meet met, mow mown, pay paid, plead pled, prove proven, ride rode ridden,
ring rang rung, rise rose risen, run ran, saw sawn, say said, see saw seen, seek sought, sell sold,
send sent, sew sewn, shake shook shaken, shave shaven, shear shorn, shine shone, shoe shod,
shoot shot, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat,
slay slew slain, sleep slept, slide slid, sling slung, slink slunk, smell smelt,
smite smote smitten, sneak snuck, sow sown, speak spoke spoken, speed sped, spell spelt,
spend spent, spill spilt, spin spun, spit spat, spoil spoilt, spring sprang sprung, stand stood,
steal stole stolen, stick stuck, sting stung, stink stank stunk, strew strewn,
stride strode stridden, strike struck stricken, string strung, strive strove striven,
swear swore sworn, sweep swept, swell swollen, swim swam swum, swing swung, take took taken,
teach taught, tear tore torn, tell told, think thought, throw threw thrown, tread trod trodden,
wake woke woken, wear wore worn, weave wove woven, weep wept, win won, wind wound, wring wrung,
write wrote written
"""
_VERBS_BY_PAST_FORM: dict[str, list[str]] = {}
for _verb, *_forms in map(str.split, _IRREGULAR_VERBS.split(",")):
    for _form in _forms:
        _VERBS_BY_PAST_FORM.setdefault(_form, []).append(_verb)
_VERB_PREFIX = re.compile(r"be|fore?|mis|out|over|re|un|under|up|with")
# A monosyllable with a short vowel doubles its final consonant, so `hoping` is not from `hop`.
_DOUBLING_STEM = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiouwxy]")


def _generate_base_forms(stem: str, ending: str) -> Iterator[str]:
    """Yield the verbs that are spelled `stem` before the `ending` `ed` or `ing`."""
    if not _DOUBLING_STEM.fullmatch(stem) and not (ending == "ed" and stem.endswith("e")):
        yield stem
    if ending == "ed" or not stem.endswith("e"):
        yield f"{stem}e"
    if stem[-1] == stem[-2] or stem.endswith("ck"):
        yield stem[:-1]
    if (stem[-1], ending) in (("i", "ed"), ("y", "ing")):
        yield stem[:-1] + ("y" if ending == "ed" else "ie")


def find_irregular_verbs(form: str) -> Iterator[str]:
    """Yield the verbs, with or without a prefix, that have the lowercase past `form`."""
    for prefix_length in range(min(len(form), 6)):
        if not prefix_length or _VERB_PREFIX.fullmatch(form[:prefix_length]):
            for verb in _VERBS_BY_PAST_FORM.get(form[prefix_length:], ()):
                yield form[:prefix_length] + verb


def _generate_analyses(form: str) -> Iterator[tuple[str, str]]:
    """Yield each `(lemma, inflection)` analysis of `form` as an inflected word."""
    yield from ((verb, "past") for verb in find_irregular_verbs(form))
    for ending, inflection in (("ed", "past"), ("ing", "ing")):
        stem = form.removesuffix(ending)
        if stem != form and len(stem) > 1 and re.search("[aeiouy]", stem):
            yield from ((verb, inflection) for verb in _generate_base_forms(stem, ending))
    if len(form) > 3 and form.endswith("s") and not form.endswith("ss"):
        yield form[:-1], "s"
        if re.search("([sxzo]|[cs]h|i)es$", form):
            yield re.sub("i$", "y", form[:-2]), "s"


@lru_cache(maxsize=2**14)
def generate_english_lemmas(form: str) -> dict[str, str]:
    """Map each candidate lemma of the lowercase `form` to the inflection that `form` would be.

    The rules overgenerate: most candidates are not words, and a lexicon must filter them.
    """
    return dict(_generate_analyses(form)) | {form: "base"}
