"""HTML, Markdown and BBCode give the results of the plain text, with offsets into the original."""

from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from srl_syntax.data.tokenizers.markup import hide_markup
from srl_syntax.data.tokenizers.plain_text import join_plain_words, locate_words, strip_markup
from srl_syntax.data.tokenizers.sentences import Refused, split_leniently, split_text
from srl_syntax.data.tokenizers.words import tokenize

DETERMINISTIC_SETTINGS = settings(derandomize=True, max_examples=150, deadline=None, database=None)
WORDS = ["Dr.", "Lund", "didn’t", "sell", "a", "b", "mill.", "The", "AT&T", "“Go!”", "café,", "3"]
WRAPPERS = [
    *("{}", "<b>{}</b>", '<a href="a b>c"\ntitle=sell>{}</a>', "<!-- a. B -->{}", "<x-y>{}</x-y>"),
    *("**{}**", "_{}_", "__*{}*__", "~~{}~~", "[{}](http://x.org/a_(b))", "[url=x.org]{}[/url]"),
    *("&lt;em&gt;{}&lt;/em&gt;", "{}<script>if (a<b) sell();</script>"),
]
ESCAPES = [{}, {"’": "&rsquo;", "&": "&amp;", "“": "&#8220;", "é": "&amp;#xE9;", "l": "<i>l</i>"}]
FRAGMENTS = [*'<>&;[]()*_`~/="! \na', "<b>", "</b>", "<p>", "<br>", "&amp;", "&lt;", "&nbsp;"]
FRAGMENTS += ["<!--", "-->", "<style>", "</style>", "](a)", "[b]", "[/b]", "**", "b", "Inc."]


def get_model_words(text):
    return [hide_markup(sentence).words for _, sentence in split_text([text], "en")]


@pytest.mark.parametrize(
    ("markup_text", "plain"),
    [
        (
            "<h1>Mills</h1><P class=x>Owls hunt</P><li>Ducks swim",
            "Mills\n\nOwls hunt\n\nDucks swim",
        ),
        ("We did<br>\nnot go<br/><br />Owls hunt", "We did\nnot go\n\nOwls hunt"),
        ("We go to<br>Oslo<br>Owls hunt voles", "We go to Oslo\n\nOwls hunt voles"),
        ("We did\n  <b>\n  not\n  </b>\n  go.", "We did not go."),
        ("<!DOCTYPE html><style>p {}</style>It is&nbsp;Acme <b>Inc</b>.", "It is Acme Inc."),
        (
            "We won&#146;t re**open** <st1:city>R&amp;D</st1:city> R&amp;amp;D.",
            "We won’t reopen R&D R&D.",
        ),
        ("Owls ![an owl](owl.png 'Owl') hunt <img src=x>[img]y.png[/img].", "Owls hunt."),
        (
            "[quote=Ivo]Owls hunt[/quote][list][*]Ducks[*]Geese[/list]",
            "Owls hunt\n\nDucks\n\nGeese",
        ),
        ("<p>1. Owls hunt.<sup>[4]</sup> Ducks swim.</p>", "Owls hunt. Ducks swim."),
        ("Use the <script> tag. It runs.", "Use the tag. It runs."),
    ],
)
def test_model_reads_plain_text(markup_text, plain):
    assert get_model_words(markup_text) == get_model_words(plain)


@pytest.mark.parametrize(
    "text",
    [
        "If a < b and c > d, or a<b and c>d, stop.",
        "Mail <ivo@example.org> a List<String> at AT&T; R&D; &c.",
        "Set max_row_count to 2**3 or 4**5, 2*3*4, a[i] or walk[s] _ _ _ ^_^ <!-- oh",
    ],
)
def test_text_that_resembles_markup_is_kept(text):
    assert strip_markup(text) == text


@DETERMINISTIC_SETTINGS
@given(st.lists(st.tuples(*map(st.sampled_from, (WORDS, WRAPPERS, ESCAPES))), max_size=12))
def test_markup_changes_no_word_or_boundary(items):
    plain = " ".join(word for word, _, _ in items)
    text = " ".join(
        wrapper.format(word.translate(str.maketrans(escapes))) for word, wrapper, escapes in items
    )
    assert get_model_words(text) == get_model_words(plain)
    assert hide_markup(tokenize(text, "en")).words == hide_markup(tokenize(plain, "en")).words
    pairs = zip(split_text([text], "en"), split_text([plain], "en"), strict=True)
    for (_, sentence), (_, expected) in pairs:
        assert locate_words(sentence.text, sentence.words) == list(sentence.offsets)
        assert join_plain_words(sentence.text, sentence.offsets)[0] == expected.text


@DETERMINISTIC_SETTINGS
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_offsets_index_malformed_markup(text):
    for start, sentence in split_text([text], "en"):
        assert text.startswith(sentence.text, start)
        assert all(sentence.words) and all(hide_markup(sentence).words)
        assert all(left[1] <= right[0] for left, right in pairwise(sentence.offsets))
        ranges = locate_words(sentence.text, sentence.words)
        assert tuple(sentence.text[left:right] for left, right in ranges) == sentence.words


def test_streamed_blocks_split_no_markup():
    text = '<p>We did _not at all_ go.<!-- a b c --> <a title="x y">Owls</a> [can hunt](x).\n' * 9
    expected = [
        (start, sentence.text, sentence.offsets) for start, sentence in split_text([text], "en")
    ]
    for limit in range(25, 45):
        with patch("srl_syntax.data.tokenizers.tokens.MAX_MARKUP_CHARACTERS", limit):
            assert [
                (start, sentence.text, sentence.offsets)
                for start, sentence in split_text(text, "en")
            ] == expected


def test_block_tags_on_one_line_do_not_split_with_by_line():
    lines = split_text(["<p>Owls</p><p>hunt</p>\n<p>Ducks swim</p>"], "en", by_line=True)
    assert [sentence.words for _, sentence in lines] == [("Owls", "hunt"), ("Ducks", "swim")]


@pytest.mark.parametrize("separator", ["\n\n", "\n", " "])
def test_embedded_image_does_not_reject_adjacent_sentences(separator):
    image = f"![chart](data:image/png;base64,{'QUJD' * 3000})"
    first, refused, last = split_leniently([f"Owls hunt.{separator}{image}{separator}We go."], "en")
    assert (first.sentence.text, last.sentence.text) == ("Owls hunt.", "We go.")
    assert isinstance(refused, Refused) and refused.end - refused.start == len(image)


def test_events_equal_those_of_plain_text(predictor):
    text = (
        '<p>The <a href="signed">old</a> clerk won&rsquo;t <b>re</b>pay [the loan](x.org)</p>'
        "<p><i>No</i> tenant <a id=signed>signed</a>. They left without **paying**.</p>"
    )
    plain = "The old clerk won’t repay the loan\n\nNo tenant signed. They left without paying."
    actual, expected = predictor.events(text), predictor.events(plain)
    starts = [text.index(marker) for marker in ("re</b>", "signed</a>", "left", "paying")]
    assert [row["char_start"] for row in actual] == starts
    assert [row["negated"] for row in actual] == [True, True, False, True]
    assert [row | {"char_start": 0} for row in actual] == [r | {"char_start": 0} for r in expected]
