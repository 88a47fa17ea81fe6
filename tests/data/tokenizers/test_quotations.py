import pytest


@pytest.mark.parametrize(
    ("text", "role", "expected"),
    [
        ('"Who fed the goats?" Ivo asked.', "ARG1", "Who fed the goats?"),
        ("<p>‘Can we go now?’ asked <b>Dr. Lund</b>.</p>", "ARG1", "Can we go now?"),
        ('"It is late. Lock the gate!" the old farmer shouted.', "ARG1", "Lock the gate!"),
        ('"We sold the mill," Ana replied.', "ARG2", "We sold the mill"),
        ('After reading "Emma," she laughed.', "ARG1", ""),
        ('"Halt!" Ivo shut the gate.', "ARG1", "the gate"),
    ],
)
def test_quotation_is_argument_of_its_speech_verb(predictor, text, role, expected):
    assert predictor.events(text)[-1][role].strip('"?!') == expected.strip("?!")
