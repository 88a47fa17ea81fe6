import pytest

from srl_syntax.lexicon import Lexicon
from srl_syntax.lexicon.spelling import americanize

RESPELLINGS = """
organise organize, re-emphasise re-emphasize, privatisation privatization, incentivise incentivize,
catalyse catalyze, dishonour dishonor, behavioural behavioral, centre center, kilometre kilometer,
modelling modeling, traveller traveler, enrolment enrollment, fulfil fulfill, licence license,
anaesthetise anesthetize, smoulder smolder, sceptical skeptical, reprogramme reprogram
"""
INVARIANT_WORDS = """
advertise advise arise compromise disguise exercise franchise fundraise improvise otherwise poise
promising supervise surprise lyse analysis pour contour devour scourge acre massacre timbre
compelling install still will parallel
"""


@pytest.mark.parametrize("pair", RESPELLINGS.split(","), ids=str.strip)
def test_british_word_is_respelled(pair):
    british, american = pair.split()
    assert (americanize(british), americanize(american)) == (american, american)


def test_similar_words_are_unchanged():
    words = INVARIANT_WORDS.split()
    assert list(map(americanize, words)) == words


def build_lexicon(documented, undocumented, language="en"):
    senses = {name: {"roles": {"0": "agent"}} for name in documented}
    senses |= {name: {} for name in undocumented}
    lemmas = {name.partition(".")[0]: [[name, "", ""]] for name in senses}
    return Lexicon("span", language=language, senses=senses, lemmas=lemmas)


def get_senses(lexicon, word, lemma):
    candidates = lexicon.find_candidates([word], 0, lemma)
    return [candidate.sense for candidate in candidates] or [lexicon.create_sense_name(lemma)]


@pytest.mark.parametrize(
    ("word", "lemma", "expected"),
    [
        ("Organised", "organise", "organize.01"),
        ("honouring", "honouring", "honor.01"),
        ("practises", "practise", "practice.01"),
        ("circularised", "circularise", "circularise.01"),
        ("tokenised", "tokenise", "tokenize.01"),
    ],
)
def test_british_word_has_the_senses_of_the_frame_files(word, lemma, expected):
    documented = "organize.01", "honor.01", "practise.01", "practice.01", "circularise.01"
    assert get_senses(build_lexicon(documented, ["organise.01"]), word, lemma) == [expected]


def test_corpus_spelling_is_kept_without_english_frame_files():
    for lexicon in (
        build_lexicon([], ["organise.01", "organize.01"]),
        build_lexicon(["organize.01"], ["organise.01"], language="fr"),
    ):
        assert get_senses(lexicon, "organise", "organise") == ["organise.01"]
