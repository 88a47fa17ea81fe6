"""Round trips of random sentences with edge-case words, in every format and file encoding."""

import bz2
import gzip
import lzma
import random
from dataclasses import replace

import pytest

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.errors import InputError
from srl_syntax.formats import FORMATS, detect_format, read_corpus, write_corpus
from tests.support import random_sentence, seeded

CASES = [
    ("conll2005", None, "span"),
    ("conll2012", None, "span"),
    ("propbank", None, "span"),
    ("conll2008", None, "dependency"),
    ("conll2009", None, "dependency"),
    ("universal_propositions", "english", "dependency"),
    ("universal_propositions", "multilingual", "dependency"),
    ("universal_propositions", "gold", "dependency"),
    ("universal_propositions", "merged", "span"),
    ("finnish_propbank", None, "dependency"),
    ("framenet", None, "framenet"),
    ("srl_jsonl", None, "span"),
    ("srl_jsonl", None, "dependency"),
    ("srl_jsonl", None, "framenet"),
]
parametrize_formats = pytest.mark.parametrize(("format", "layout", "style"), CASES)

FILE_ENCODERS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "extra blank lines": lambda text: (
        "\n\n" + text.replace("\n\n", "\n\n \n\t\n") + "\n"
    ).encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode("utf-8-sig")),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "utf-16": lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
}


def generate_corpus(rng, format, style, has_all_layers=True):
    layers = [
        layer
        for layer in FORMATS[format].writer_class.supported_layers
        if has_all_layers or rng.random() < 0.5
    ]
    labels = {"labels": ("PBArg_0", "PBArgM_tmp")} if format == "finnish_propbank" else {}
    sentences = []
    while len(sentences) < 2 or not any(f.arguments for s in sentences for f in s.frames):
        sentences.append(random_sentence(rng, style, layers, **labels))
    return sentences


@parametrize_formats
@pytest.mark.parametrize("has_all_layers", [True, False])
def test_written_corpus_is_detected_and_read_back(tmp_path, format, layout, style, has_all_layers):
    for rng in seeded(60):
        sentences = generate_corpus(rng, format, style, has_all_layers)
        write_corpus(sentences, tmp_path / "a", format, layout)
        assert detect_format(tmp_path / "a").name == format
        assert list(read_corpus(tmp_path / "a")) == sentences
        write_corpus(read_corpus(tmp_path / "a"), tmp_path / "b", format)
        assert (tmp_path / "b").read_bytes() == (tmp_path / "a").read_bytes()


@parametrize_formats
def test_reading_is_invariant_to_file_encoding(tmp_path, write, format, layout, style):
    sentences = generate_corpus(random.Random(0), format, style)
    write_corpus(sentences, tmp_path / "a", format, layout)
    for name, encode in FILE_ENCODERS.items():
        path = write("b", encode((tmp_path / "a").read_bytes().decode()))
        assert list(read_corpus(path)) == sentences, name


@parametrize_formats
def test_corrupted_files_raise_only_input_errors(tmp_path, write, format, layout, style):
    error_count = 0
    for rng in seeded(150):
        write_corpus(generate_corpus(rng, format, style), tmp_path / "a", format, layout)
        content = bytearray((tmp_path / "a").read_bytes())
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(content))
            replacement = rng.choice(
                [b"", b"", b"\t", b" ", b"\n", b"\n\n", b"(", b")", b"9", b"_", b"#"]
            )
            content[start : start + rng.choice([0, 1, 4, 30])] = replacement
        path = write("b", bytes(content))
        try:
            sentences = list(read_corpus(path))
            write_corpus(sentences, tmp_path / "c", sentences[0].source.format)
        except InputError as error:
            assert str(error).startswith(f"{path}:")
            error_count += 1
    assert error_count > 30


@parametrize_formats
def test_empty_sentence_is_written_or_skipped_with_a_warning(
    tmp_path, caplog, format, layout, style
):
    sentences = generate_corpus(random.Random(0), format, style)
    write_corpus([Sentence((), style=style), *sentences], tmp_path / "a", format, layout)
    is_skipped = "sentences without words skipped" in caplog.text
    first_index = 0 if is_skipped else 1
    assert list(read_corpus(tmp_path / "a"))[first_index:] == sentences


def test_sentence_without_predicates_is_preserved(tmp_path):
    with_predicate = Sentence(("Go", "!"), (Frame(0, "go.02"),))
    sentences = [with_predicate, Sentence(("Page", "4")), with_predicate]
    write_corpus(sentences, tmp_path / "a", "propbank")
    assert list(read_corpus(tmp_path / "a")) == sentences


@pytest.mark.parametrize(
    ("format", "words", "frames", "message"),
    [
        ("conll2009", "abc", [Frame(0, "a.01", (Argument("A1", 1, 3),))], "span of several words"),
        ("propbank", ["New York"], [], "'New York', which is empty or has white space"),
        ("conll2005", "a", [Frame(0, "a.01"), Frame(0, "a.02")], "two frames on one word"),
        (
            "conll2012",
            "abcd",
            [Frame(3, "a.01", (Argument("A0", 0, 2), Argument("A1", 1, 3)))],
            "crosses another span",
        ),
        ("framenet", ["a\x07"], [], "control character"),
    ],
)
def test_failed_write_leaves_the_existing_file_unchanged(write, format, words, frames, message):
    path = write("out", "earlier")
    with pytest.raises(InputError, match=message):
        write_corpus([Sentence(("fine",)), Sentence(tuple(words), frames)], path, format)
    assert [file.read_text() for file in path.parent.iterdir()] == ["earlier"]


def test_unsupported_data_is_counted_in_warnings(tmp_path, caplog):
    sentence = random_sentence(random.Random(1), "span", ["lemmas", "tags"])
    sentences = [sentence, replace(sentence, annotated=False)]
    assert write_corpus(sentences, tmp_path / "a", "propbank") == 1
    assert "lemmas have no place in propbank: 1" in caplog.text
    assert "propbank cannot mark them: 1" in caplog.text
