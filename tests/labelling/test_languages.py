"""A bundled model rejects raw text that is not English."""

import pytest

import srl_syntax
from srl_syntax.data.tokenizers.language_detection import detect_other_language
from srl_syntax.errors import LanguageError

ENGLISH = "The baker opened the shop before dawn, and she sold all of her bread."
FRENCH = "La boulangère a ouvert sa boutique avant l'aube et elle a vendu tout son pain."


@pytest.fixture(scope="module")
def labeller():
    return srl_syntax.load("en-small")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FRENCH, "fr"),
        (FRENCH.upper(), "fr"),
        (f"<p class='the-text'>{FRENCH}</p> https://example.org/the/and/of", "fr"),
        (f"{FRENCH} " * 500, "fr"),
        ("Die Katze schläft heute nicht.", "de"),
        ("面包师天亮前开了店。", "zh"),
        ("Пекарь открыл магазин.", "ru"),
        (ENGLISH, None),
        (f"Prices rose sharply. Bakers sold more bread. Shoppers waited outside. {FRENCH}", None),
        ("Giovanni Esposito", None),
        ("Bakers sell bread.", None),
        ("12 + 7 = 19", None),
        ("", None),
        ("Bakers sell bread. data:image/png;base64," + "qZx9Kw" * 3000, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_detect_other_language(text, expected):
    assert detect_other_language(text) == expected


def test_raw_text_in_another_language_is_rejected(labeller):
    for method in (labeller.predict, labeller.predict_document):
        with pytest.raises(LanguageError, match="detected language: fr"):
            method(FRENCH)
    french, english = labeller.predict_documents([FRENCH, ENGLISH])
    assert isinstance(french, LanguageError) and english[0]["verbs"]
    with pytest.warns(UserWarning, match="document 0 has no events: the text is not English"):
        assert labeller.events(FRENCH) == []


def test_only_the_sentence_in_another_language_is_skipped(labeller):
    first, second, third = labeller.predict_document(f"{ENGLISH} {FRENCH} {ENGLISH}")
    assert first["verbs"] and third["verbs"] and not second["verbs"]
    assert second["sentence"] == FRENCH and "detected language: fr" in second["error"]


def test_words_and_custom_models_are_not_checked(labeller, span_archive):
    assert labeller.predict_tokenized(FRENCH.split())["words"] == FRENCH.split()
    assert srl_syntax.load(span_archive).predict_document(FRENCH)[0]["words"]


def test_command_names_the_row_unless_language_is_given(cli, write):
    arguments = "label", "--model", "en-small", "--output", "-", "--input"
    path = write("a.tsv", f"id\ttext\n1\t{FRENCH}\n2\t{ENGLISH}\n")
    status, output, errors = cli(*arguments, path)
    assert (status, output.count("\n")) == (1, 1) and "a.tsv:2: the text is not English" in errors
    status, output, _ = cli(*arguments, path, "--language", "EN")
    assert (status, output.count("\n")) == (0, 2)
