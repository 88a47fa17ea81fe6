"""`srl-syntax label` on raw text and corpora."""

import gzip
import io
import json
import sys
from dataclasses import replace

import pytest

import srl_syntax
from srl_syntax.commands.terminal import format_result
from srl_syntax.errors import FileError
from srl_syntax.formats import read_corpus, write_corpus
from tests.support import FIXTURES

TEXT = "  Owls hunt\tvoles at  night.\r\n\r\nZoë cut the bread. Page 4"
DEV = FIXTURES / "dev.gold_conll"


@pytest.fixture
def run_label(cli, span_archive):
    return lambda *arguments: cli("label", "--model", span_archive, *arguments)


def test_terminal_output_lists_roles_and_escapes_control_characters(run_label):
    # The toy model may detect predicates without arguments in the escape code.
    assert run_label("Owls hunt voles at night. \x1b[2J", "--skip-empty")[:2] == (
        0,
        "Owls hunt voles at night.\n"
        "  hunt: hunt.01\n"
        "    ARG0      Owls  (who or what does it)\n"
        "    ARG1      voles  (who or what it happens to)\n"
        "    ARGM-TMP  at night  (when)\n\n"
        "\\x1b[2J\n\n",
    )


def test_format_result_adds_colours_and_descriptions():
    argument = {"role": "ARG0", "text": "\x1b", "meaning": "goer - NP, not S-node!"}
    verb = {"verb": "go", "sense": "go.01", "meaning": "move", "arguments": [argument]}
    assert format_result({"words": ["go"], "verbs": [verb]}, in_colour=True).splitlines()[1:] == [
        "  \x1b[1mgo: go.01\x1b[0m  \x1b[2m(move)\x1b[0m",
        "    \x1b[34mARG0  \\x1b\x1b[0m  \x1b[2m(goer)\x1b[0m",
    ]


@pytest.mark.parametrize(
    "source", ["argument", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gzip", "stdin"]
)
def test_output_is_independent_of_input_source_and_encoding(
    run_label, span_archive, write, monkeypatch, source
):
    if source == "stdin":
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
        arguments = []
    elif source == "argument":
        arguments = [TEXT]
    else:
        content = gzip.compress(TEXT.encode()) if source == "gzip" else TEXT.encode(source)
        arguments = ["--input", write("text", content)]
    output = write("out.jsonl", "")
    assert run_label(*arguments, "--output", output)[:2] == (0, "")
    results = list(map(json.loads, output.read_bytes().splitlines()))
    assert results == srl_syntax.load(span_archive).predict_document(TEXT)
    assert [len(sentence) for sentence in read_corpus(output)] == [6, 5, 2]


def test_labelled_corpus_keeps_its_format(run_label, tmp_path):
    gold = [replace(sentence, frames=sentence.frames[:1]) for sentence in read_corpus(DEV)]
    write_corpus(gold, tmp_path / "in", "conll2012")

    def predict_predicate_indices(*flags):
        assert run_label("--input", tmp_path / "in", "--output", tmp_path / "out", *flags)[0] == 0
        system = list(read_corpus(tmp_path / "out"))
        assert [(s.source.format, s.words, s.constituents) for s in system] == [
            ("conll2012", s.words, s.constituents) for s in gold
        ]
        return [[frame.index for frame in sentence.frames] for sentence in system]

    assert predict_predicate_indices("--given-predicates") == [
        [f.index for f in s.frames] for s in gold
    ]
    assert max(map(len, predict_predicate_indices())) > 1


def test_corpus_is_not_written_under_the_name_of_a_table(run_label, write):
    output = write("events.csv", "earlier")
    status, _, errors = run_label("--input", DEV, "--output", output)
    assert (status, output.read_text()) == (1, "earlier") and "implies a CSV table" in errors


def test_invalid_input_gives_one_line_error_and_keeps_output(run_label, cli, write, gcn_archive):
    output = write("out", "earlier")
    text = write("a.txt", b"Fine.\n" * 4000 + b"caf\x81")
    cases = [
        (run_label("--input", text, "--output", output), "a.txt:4001: not text in"),
        (run_label("--input", output.with_name("none")), "none: no such file"),
        (run_label("Go.", "--given-predicates"), "needs a corpus"),
        (run_label("Go.", "--cuda-device", "99"), "GPU"),
        (cli("label", "Go.", "--model", text), "not a whole model.tar.gz"),
        (cli("label", "Go.", "--model", output.with_name("none")), "not found"),
        (cli("label", "Go.", "--model", gcn_archive), "the model needs what this sentence lacks"),
    ]
    for (status, _, errors), expected_error in cases:
        assert status == 1 and expected_error in errors and errors.count("\n") == 1
    assert output.read_text() == "earlier"


def test_load_reports_truncated_archive(write, gcn_archive):
    truncated_path = write("cut.tar.gz", gcn_archive.read_bytes()[:2000])
    with pytest.raises(FileError, match=r"cut\.tar\.gz: not a whole model\.tar\.gz"):
        srl_syntax.load(truncated_path)


@pytest.mark.parametrize(
    "text",
    [
        '{"words": ["Go"]}\n{"words": ["Go',
        'Exported today\n{"words": ["Go"]}\n',
        "Owls NNS B-PER B-ARG0\nhunt VBP O V\nvoles NNS O B-ARG1\n",
        "1 Owls owl _ _ _ 2 nsubj _ _\n2 hunt hunt _ _ _ 0 root _ _\n",
        "<?xml version='1.0'?>\n<fullTextAnnotation><sentence>",
    ],
)
def test_malformed_corpus_is_not_detected_as_raw_text(run_label, write, monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    for arguments in (["--input", write("a.txt", text)], []):
        status, output, errors = run_label(*arguments)
        assert (status, output) == (1, "") and errors.endswith("add --raw\n")
    assert run_label("--input", write("a.txt", text), "--raw")[0] == 0


@pytest.mark.parametrize(
    "text",
    [
        "Take the S-Bahn\nor plan B-\n",
        "* Buy milk\n* Sell 2 * 3 eggs\n",
        "1\tWe left.\n2\tThey came.\n",
        "# Notes\n[Music]\nFill in the _ or the _ now.\n",
        "Lena,Omar,Ana\n",
    ],
)
def test_raw_text_is_not_detected_as_corpus(run_label, write, text):
    assert run_label("--input", write("a.txt", text)) == run_label(text)


def test_role_columns_are_added_to_plain_conllu(run_label, tmp_path):
    write_corpus(read_corpus(FIXTURES / "dev.conllu"), tmp_path / "in", "conllu")
    assert run_label("--input", tmp_path / "in", "--output", tmp_path / "out") == (0, "", "")
    before, after = ((tmp_path / name).read_text().splitlines() for name in ("in", "out"))
    assert ["\t".join(line.split("\t")[:10]) for line in after[1:]] == before
    assert next(read_corpus(tmp_path / "out")).frames[0].sense == "sell.01"


def test_named_columns_are_kept_without_warning(run_label, cli, write):
    path = write("a", "7 Owls owl NNS (S* - (A0*)\n8 hunt hunt VBP *) hunt (V*)\n\n")
    columns = ("--columns", "other,word,lemma,tag,parse,target")
    assert cli("convert", path, "-", "--to", "conll2005", *columns) == (0, path.read_text(), "")
    status, output, errors = run_label("--input", path, "--output", "-", *columns)
    assert status == 0 and output.startswith("7 Owls owl NNS (S* -") and "lemmas" not in errors


def test_dependency_based_model_rejects_span_corpus(cli, gcn_archive, tmp_path):
    status, _, errors = cli("label", "--model", gcn_archive, "--input", DEV, "--output", "-")
    assert status == 1 and "convert --to-style" in errors
