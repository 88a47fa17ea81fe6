from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from srl_syntax.data.tokenizers.sentences import Refused, split_leniently, split_text
from srl_syntax.data.tokenizers.words import tokenize
from srl_syntax.errors import InputError

FRAGMENTS = [
    *".!?\"'()-,:@/ \n\r\t\u200d\u0301。",
    "\n\n",
    "Mr.",
    "U.S.",
    "n't",
    "'s",
    "The",
    "a",
    "1",
    "www.",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join)


def split_sentence_texts(text, **options):
    return [sentence.text for _, sentence in split_text([text], "en", **options)]


@pytest.mark.parametrize(
    "segmented_text",
    [
        "I| do|n't| think| they|'d|'ve| sold| Zoë|’s| owls|.",
        "We| ca|n't|,| can|not| and| wo|nt|;| he|'s| gon|na|!!!",
        "A| well|-|known| co-author| sent| e-mail| to| O'Brien| at| AT&T|...",
        '"|Stop|,|"| she| said| (|twice|)|.| :-)',
        "See| https://example.org/a-b?c=1|,| www.example.org| or| mira.k@example.org|.",
        "Dr.| J.| Okafor| paid| $|1,200.50| (|5|%|)| at| 10:30|pm| on| the| 3rd|.",
        "Call| 555-0100| in| the| 1990s| in| the| U.S|.",
        "cafe\u0301| 👩\u200d🔬|👍🏽| --| and|/|or",
    ],
)
def test_english_tokenization_follows_treebank_conventions(segmented_text):
    words = tuple(word.strip() for word in segmented_text.split("|"))
    assert tokenize(segmented_text.replace("|", ""), "en").words == words


def test_other_languages_use_spacy_tokenizers():
    assert tokenize(" L'eau  coule.", "fr").offsets == ((1, 3), (3, 6), (8, 13), (13, 14))
    with pytest.raises(InputError, match="no tokenizer installed for the language 'zz'"):
        tokenize("a", "zz")


@pytest.mark.parametrize(
    "segmented_text",
    [
        "Owls hunt. |Do ducks swim? |yes!",
        "Mr. Okafor met J. Smith in the U.S. Senate at 3 p.m. today. |It rained.",
        "We moved to the U.S. |It was cold.",
        '"Go!" she said. |"Now." |He went (slowly.) |Then... nothing.',
        "A heading\r\n\r\n|A line that is\nwrapped. :) |1. Buy milk\n|- and eggs",
        "雨が降る。|猫が寝る。",
        '"Who fed the goats?" Ivo asked. |“Not me!” Dr. Ana van Dyk said quietly. |It rained.',
        "‘Is it far?’ The old man asked his niece. |'Run!' Ivo's aunt shouted at us, and ran.",
        '"Why now?" asked Ivo. |"Why not?!" Ms Lund, the mayor, replied. |"Fine."',
        '"Halt!" |Ivo shut the gate. |"Help!" |Ana called the police. |"Why?" |Ivo said nothing.',
        '"Out!" |Ana told him to leave. |"Why?"\n\n|Ivo asked. |He came 6. |then he left.',
    ],
)
def test_english_sentence_boundaries(segmented_text):
    assert split_sentence_texts(segmented_text.replace("|", "")) == [
        text.strip() for text in segmented_text.split("|")
    ]


@pytest.mark.parametrize(
    ("language", "segmented_text"),
    [
        ("fi", "Koulu alkaa 14. elokuuta. |Hän oli kisan 3. |Sitten satoi 1.5. illalla."),
        ("de", "Sie kam am 9. Mai zum 2. Treffen. |Es war 1990. |Dann kam Karl V. nach Gent."),
        ("cs", "Přijel 17. listopadu. |Karel IV. zemřel 29. 11. 1378. |Bylo mu 62."),
    ],
)
def test_ordinal_does_not_end_sentence(language, segmented_text):
    actual = [
        sentence.text for _, sentence in split_text([segmented_text.replace("|", "")], language)
    ]
    assert actual == [text.strip() for text in segmented_text.split("|")]


def test_by_line_yields_one_sentence_per_line():
    assert split_sentence_texts("Go. Now\n\nthen\r\nstop", by_line=True) == [
        "Go. Now",
        "then",
        "stop",
    ]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(TEXTS, st.lists(st.integers(0, 60)))
def test_offsets_are_valid_and_invariant_to_stream_chunking(text, split_offsets):
    def get_word_offsets(located_sentences):
        return [
            [
                (word, sentence_start + start, sentence_start + end)
                for word, (start, end) in zip(sentence.words, sentence.offsets, strict=True)
            ]
            for sentence_start, sentence in located_sentences
        ]

    expected = get_word_offsets(split_text([text], "en"))
    parts = [text[start:end] for start, end in pairwise([0, *sorted(split_offsets), None])]
    assert get_word_offsets(split_text(parts, "en")) == expected
    for sentences in (expected, get_word_offsets([(0, tokenize(text, "en"))])):
        words = [word for sentence in sentences for word in sentence]
        assert all(word and text[start:end] == word for word, start, end in words)
        assert all(before[2] <= after[1] for before, after in pairwise(words))
        assert "".join(word for word, _, _ in words) == "".join(text.split())


@pytest.mark.parametrize(
    ("part", "message"),
    [("a ", "at character 5: more words than the limit of 2,000"), ("ab", "limit of 10,000")],
)
def test_unbounded_line_or_word_raises_input_error(part, message):
    def generate_parts():
        yield "Yes.\n"
        while True:
            yield part * 100

    with pytest.raises(InputError, match=message):
        list(split_text(generate_parts(), "en", by_line=part == "a "))


def test_refused_line_reports_its_truncated_text():
    long_line = "a " * 25_000 + "z"
    first, refused, last = split_leniently([f"One. Two.\n{long_line}\nThree"], "en", by_line=True)
    assert (first.sentence.text, last.sentence.text) == ("One. Two.", "Three")
    assert isinstance(refused, Refused)
    assert (refused.line, refused.end - refused.start) == (2, len(long_line))
    assert refused.text == long_line[:10_000]
