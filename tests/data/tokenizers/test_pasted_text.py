"""Markers and invisible characters in pasted text change no role, and are kept in the output."""

from dataclasses import replace

import pytest

import srl_syntax
from srl_syntax.data import ConstituentTree, DependencyTree
from srl_syntax.data.normalization import normalize_token
from srl_syntax.data.tokenizers.markup import hide_markup, restore_markup
from srl_syntax.data.tokenizers.sentences import split_text
from srl_syntax.data.tokenizers.words import tokenize
from srl_syntax.errors import FileError, InputError
from srl_syntax.modules.transformer.subwords import MAX_SUBWORDS_PER_WORD


@pytest.mark.parametrize(
    ("pasted", "plain"),
    [
        ("The of\ufb01ce sta\ufb00 re\u00adfused", "The office staff refused"),
        ("\u200eWe do\u200bn’t pre\u2060pare\ufeff.", "We don't prepare."),
        ("a well\u2011known cafe\u0301 \x1b[1mowner\x1b[0m", "a well-known café owner"),
        ("### We **sold** the `old` mill.[12][a]", "We sold the old mill."),
        ("2) Stir the soup² well†.", "Stir the soup well."),
        ("- [x] Pay Lena,3 and leave [4, 5].", "Pay Lena, and leave."),
    ],
)
def test_model_input_has_normalized_words(pasted, plain):
    model_input = hide_markup(tokenize(pasted, "en"))
    assert list(map(normalize_token, model_input.words)) == list(tokenize(plain, "en").words)
    assert [pasted[start:end] for start, end in model_input.offsets] == list(model_input.words)


@pytest.mark.parametrize("text", ["It is 5 m² or 2 * 3 * x².", "See [4] and #1.", "1.5 kg fell."])
def test_text_that_resembles_a_marker_is_not_hidden(text):
    sentence = tokenize(text, "en")
    assert hide_markup(sentence) is sentence


def test_markers_do_not_change_predictions(span_archive):
    predictor = srl_syntax.load(span_archive)

    def summarize_frames(results):
        verbs = [verb for result in results for verb in result["verbs"]]
        return [
            (verb["sense"], verb["score"], [argument["role"] for argument in verb["arguments"]])
            for verb in verbs
        ]

    text = "1. The *far\u00admer* sold[3] the horse.[4] Owls hunt voles."
    results = predictor.predict_document(text)
    plain = predictor.predict_document("The farmer sold the horse. Owls hunt voles.")
    assert summarize_frames(results) == summarize_frames(plain) != []
    assert summarize_frames([predictor.predict(results[0]["sentence"])]) == summarize_frames(
        [predictor.predict(plain[0]["sentence"])]
    )
    (verb,) = results[0]["verbs"]
    assert results[0]["words"][verb["index"]] == "sold"
    assert [argument["text"] for argument in verb["arguments"]] == [
        "The *far\u00admer",
        "the horse",
    ]
    assert all(
        text[argument["char_start"] : argument["char_end"]] == argument["text"]
        for argument in verb["arguments"]
    )


def test_restore_markup_extends_layers_to_markers():
    model_input = hide_markup(tokenize("- Owls hunt¹", "en"))
    tree, phrases = DependencyTree((2, 0), ("nsubj", "root")), ConstituentTree.build_flat(2)
    restored = restore_markup(
        replace(model_input, tags=("N", "V"), dependencies=tree, constituents=phrases)
    )
    assert (restored.tags, restored.dependencies.heads) == (("SYM", "N", "V", "SYM"), (3, 3, 0, 3))
    assert restored.constituents == ConstituentTree.build_flat(4)


@pytest.mark.parametrize(
    "segmented_text",
    [
        "# Soup\n|1. Peel the onions\n|2. Boil them\n   for an hour\n|It serves two.",
        "Findings\n|The mill closed.\n\n|Costs\n=====\n|• Rent\n|• Wages",
        "Lena won.[7] |Omar lost.² |Ana drew. [8] [9] |Nobody came.3 |It rained.",
        "We met\nLena there in\n1999. |Then we left\n– sadly.",
        "See p. 12 and No. 4 (c. 1850, e.g. The Times). |Figure 2. A mill.",
        "She made Go West! (1950) with Mme. Roux. |It sold.",
    ],
)
def test_sentence_boundaries_at_headings_list_items_and_footnotes(segmented_text):
    actual = [sentence.text for _, sentence in split_text([segmented_text.replace("|", "")], "en")]
    assert actual == [text.strip() for text in segmented_text.split("|")]


def test_raw_chinese_raises_error_that_requests_words():
    with pytest.raises(InputError, match='send "words"'):
        tokenize("猫在睡觉", "zh")


def test_overlong_word_error_names_file_and_line():
    with pytest.raises(FileError, match=r"a\.txt:3: a word longer than the limit"):
        list(split_text(["Go.\nNow\n", "a" * 10_001], "en", name="a.txt"))


def test_subword_tokenizer_truncates_overlong_word(tiny_encoders):
    from srl_syntax.modules.transformer.pretrained import PretrainedEmbedder

    tokenizer = PretrainedEmbedder(str(tiny_encoders["roberta"])).tokenizer
    assert len(tokenizer.split([normalize_token("猫" * 9000)] * 3)[0]) == 3 * MAX_SUBWORDS_PER_WORD
