import pytest

from srl_syntax.data.description_filter import (
    describe_role,
    simplify_role_description,
    simplify_sense_description,
)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Seller", "seller"),
        ("second arguer", "second arguer"),
        ("payer or buyer", "payer or buyer"),
        ("stolen from", "stolen from"),
        ("Logical subject, patient, thing rising", "thing rising"),
        ("thing shown -- PP only!", "thing shown"),
        ("important thing (may require concatenation", "important thing"),
        ("on what grounds?", "on what grounds"),
        ("attribute of arg1", None),
        ("Theme(-Creation)", None),
        ("benefactive", None),
        ("Attributive (please look at the examples-- this is tricky)", None),
        # Prototypical fillers and jokes
        ("scaredy cat", None),
        ("honest Abe", None),
        ("corpse", None),
        ("water", None),
        ("<b>thing</b>", None),
        (None, None),
    ],
)
def test_role_description_is_simplified(description, expected):
    assert simplify_role_description(description) == expected


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("take, acquire, come to have, choose", "take, acquire"),
        ("(cause to) grow", "grow"),
        ("cf buy and sell, pay for", "pay for"),
        ("kennen; be familiar with", "be familiar with"),
        ("consume, comsuming", "consume"),
        ("wish- verb frame only", "wish"),
        ("lose one's way", "lose one's way"),
        ("same as pair.01", None),
        ("copula", None),
    ],
)
def test_sense_description_is_simplified(description, expected):
    assert simplify_sense_description(description) == expected


def test_english_word_lists_do_not_apply_to_other_languages():
    assert simplify_role_description("coisa vendida (ver arg2)", "pt") == "coisa vendida"
    assert simplify_role_description("coisa vendida") is None


def test_gloss_replaces_a_rejected_description():
    assert describe_role("ARG0", "scaredy cat") == "who or what does it"
    assert describe_role("ARG0", "agent, buyer") == "buyer"
