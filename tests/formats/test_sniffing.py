"""Which files are treated as corpora."""

import json

import pytest

from srl_syntax.formats.detection import UnknownFormatError, detect_format
from srl_syntax.formats.sniffing import has_corpus_structure, read_sample

TEXT = "Crows steal plums."


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ({"words": 3, "text": TEXT}, False),
        ({"words": "three", "text": TEXT}, False),
        ({"words": None, "text": TEXT}, False),
        ({"words": [{"word": "Crows", "start": 0.2}], "text": TEXT}, False),
        ({"words": [120, 80], "verbs": 1, "text": TEXT}, False),
        ({"verbs": ["steal"], "text": TEXT}, False),
        ({"keywords": {"words": ["plums"]}, "text": TEXT}, False),
        ({"words": ["Crows", "steal"]}, True),
        ({**dict.fromkeys("abcdefghijkl", 0), "words": ["Crows", "steal"]}, True),
        ({"words": ["Crows"] * 900}, True),
        ({"words": "Crows steal", "verbs": [{"index": 1, "arguments": []}]}, True),
    ],
)
def test_json_is_a_corpus_only_with_tokens_or_frames(write, item, indent, expected):
    for text in (json.dumps([item], indent=indent), json.dumps(item, indent=indent)):
        assert has_corpus_structure(read_sample(write("a.json", text))) is expected


@pytest.mark.parametrize("text", ['{"words": ["Crows", "ste', "{'words': ['Crows', 'steal']}"])
def test_malformed_json_with_tokens_is_a_corpus(write, text):
    assert has_corpus_structure(read_sample(write("a", text)))


@pytest.mark.parametrize(
    "text",
    [
        f"<!DOCTYPE html>\n<html><p>{TEXT}</p></html>",
        f'<?xml version="1.0"?>\n<!-- not <fullTextAnnotation> -->\n<TEI>{TEXT}</TEI>',
        f"<!-- draft -->\n{TEXT}",
    ],
)
def test_other_markup_is_not_framenet(write, text):
    path = write("a", text)
    assert not has_corpus_structure(read_sample(path))
    with pytest.raises(UnknownFormatError):
        detect_format(path)


def test_framenet_is_detected_after_an_xml_prolog(write):
    prolog = '<?xml version="1.0"?>\n<!-- a\n\nb -->\n<!DOCTYPE x [<!ELEMENT x ANY>]>\n'
    assert detect_format(write("a", f"{prolog}<fn:lexUnit/>")).name == "framenet"
