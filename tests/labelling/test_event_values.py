"""The values in the events of raw text, from a bundled model."""

import pytest

import srl_syntax


@pytest.fixture(scope="module")
def predictor():
    return srl_syntax.load("en-small")


def get_event(predictor, text, predicate):
    (row,) = (row for row in predictor.events(text) if row["predicate"] == predicate)
    return row


@pytest.mark.parametrize(
    ("text", "predicate", "modal", "negated"),
    [
        ("The bank won't lend.", "lend", "will", True),
        ("The tide might rise and might flood the road.", "flood", "might", False),
        ("Pupils have to wear hats.", "wear", "have to", False),
        ("Pupils won't have to wash and dry the cups.", "dry", "will; have to", True),
        ("We've got to make a choice.", "choice", "have to", False),
        ("The pilot had to be patient.", "patient", "have to", False),
        ("You'd better hurry.", "hurry", "had better", False),
        ("Drivers ought not to speed.", "speed", "ought to", True),
        ("The firm is not going to hire anyone.", "hire", "going to", True),
        ("The crew was unable to land.", "land", "able to", True),
        ("My aunt used to teach.", "teach", "used to", False),
        ("The drill was used to open the safe.", "open", "", False),
        ("They have a car to sell.", "sell", "", False),
        ("The clerk did not call, nor did he send a letter.", "send", "", True),
        ("They never met, and neither did they write.", "write", "", True),
        ("He could not walk, nor could he read or write.", "write", "could", True),
        ("The clerk did not call, nor does he plan to write.", "write", "", False),
        ("She did not argue but left.", "left", "", False),
        ("She left without being noticed.", "noticed", "", True),
        ("He walked instead of taking the bus.", "taking", "", True),
        ("The minister has yet to reply.", "reply", "", True),
        ("She swore never to return.", "swore", "", False),
        ("Not once did the dog bark.", "bark", "", True),
        ("Not only did the dog bark, it bit me.", "bark", "", False),
    ],
)
def test_modal_and_negation(predictor, text, predicate, modal, negated):
    event = get_event(predictor, text, predicate)
    assert (event["modal"], event["negated"]) == (modal, negated)


def test_auxiliary_semi_modal_is_not_an_event(predictor):
    assert [row["predicate"] for row in predictor.events("We've got to leave.")] == ["leave"]


@pytest.mark.parametrize(
    ("text", "predicate", "heads"),
    [
        ("Bcl-2 blocks TGF-beta.", "blocks", ["Bcl-2", "TGF-beta"]),
        ("PD-L1 blocks IL-17A.", "blocks", ["PD-L1", "IL-17A"]),
        ("Ms Lloyd-Webb sued Mercedes-Benz Inc. in May.", "sued", ["Lloyd-Webb", "Mercedes-Benz"]),
        ("The start-ups sold T-shirts.", "sold", ["start-up", "T-shirt"]),
        ("The Leeds-based firm sold DVDs.", "sold", ["firm", "DVD"]),
        ("The nurses - all of them - sold the clothes.", "sold", ["nurse", "clothes"]),
        ("The analyses described the night skies.", "described", ["analysis", "sky"]),
        ("She said that he claimed it.", "said", ["she", "claim"]),
    ],
)
def test_head_columns(predictor, text, predicate, heads):
    event = get_event(predictor, text, predicate)
    assert [event["ARG0_head"], event["ARG1_head"]] == heads


@pytest.mark.parametrize(
    ("british", "american"),
    [("organised", "organized"), ("analysed", "analyzed"), ("honoured", "honored")],
)
def test_british_spelling_has_the_american_sense(predictor, british, american):
    events = [
        get_event(predictor, f"The club {verb} the race.", verb) for verb in (british, american)
    ]
    assert events[0]["meaning"]
    assert len({(event["sense"], event["meaning"]) for event in events}) == 1


def test_markup_changes_no_value(predictor):
    marked_up = (
        "<b>Rolls</b>-Royce won&rsquo;t have <i>to</i> <a href='x'>sell</a> the <em>R&amp;D</em>"
        " unit, <b>nor</b> will it re<b>open</b> **the old** plant."
    )
    plain = "Rolls-Royce won\u2019t have to sell the R&D unit, nor will it reopen the old plant."
    expected, actual = (
        [row | {"sentence": "", "char_start": 0} for row in predictor.events(text)]
        for text in (plain, marked_up)
    )
    assert [row["negated"] for row in expected if row["kind"] == "verb"] == [True, True]
    assert actual == expected
    assert get_event(predictor, marked_up, "sell")["char_start"] == marked_up.index("sell")
