import pytest

from srl_syntax.syntax.lemmas import correct_lemma


@pytest.mark.parametrize(
    ("word", "tag", "guess", "lemma"),
    [
        ("sold", "VBD", "sol", "sell"),
        ("Stolen", "VBN", "stole", "steal"),
        ("underwent", "VBD", "underwent", "undergo"),
        ("named", "VBN", "nam", "name"),
        ("dancing", "VBG", "dancing", "dance"),
        ("geese", "NNS", "geese", "goose"),
        ("lives", "NNS", "live", "life"),
        ("lives", "VBZ", "live", "live"),
        ("shelves", "NNS", "shelve", "shelf"),
        ("olives", "NNS", "olive", "olive"),
        ("thinking", "VBG", "think", "think"),
        ("wound", "NN", "wound", "wound"),
        ("troops", "NNS", "troops", "troops"),
        ("km", "NNS", "km", "km"),
        ("zorped", "VBD", "zorp", "zorp"),
        ("Skies", "NNS", "ski", "sky"),
        ("skis", "NNS", "ski", "ski"),
        ("armies", "NNS", "armies", "army"),
        ("cookies", "NNS", "cookie", "cookie"),
        ("chillies", "NNS", "chilly", "chilli"),
        ("nurseries", "NNS", "nursery", "nursery"),
        ("diagnoses", "NNS", "diagnose", "diagnosis"),
        ("diagnoses", "VBZ", "diagnose", "diagnose"),
        ("fibrosis", "NNS", "fibrosi", "fibrosis"),
        ("clothes", "NNS", "clothe", "clothes"),
        ("glasses", "NNS", "glasse", "glass"),
        ("Bishops", "NNS", "Bishops", "bishop"),
    ],
)
def test_tag_corrects_only_wrong_lemmas(word, tag, guess, lemma):
    assert correct_lemma(word, tag, guess) == lemma


@pytest.mark.parametrize(
    ("word", "tag", "guess", "sense", "lemma"),
    [
        ("claimed", "VBD", "claime", "claim.01", "claim"),
        ("dying", "VBG", "dye", "die.01", "die"),
        ("cancelled", "VBN", "cancell", "cancel.01", "cancel"),
        ("serving", "VBG", "serv", "serve_up.03", "serve"),
        ("re-elected", "VBN", "re-electe", "reelect.01", "re-elect"),
        ("organising", "VBG", "organis", "organize.01", "organise"),
        ("bought", "VBD", "buy", "Commerce_buy", "buy"),
    ],
)
def test_sense_selects_the_lemma_of_a_verb(word, tag, guess, sense, lemma):
    assert correct_lemma(word, tag, guess, sense) == lemma
