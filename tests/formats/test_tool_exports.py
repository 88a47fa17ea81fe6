"""Column formats as annotation tools export them, document markers, and output names."""

import re

import pytest

from srl_syntax.errors import FileError
from srl_syntax.formats import ReadOptions, read_corpus, write_corpus
from srl_syntax.formats.conll.brackets import parse_brackets, render_brackets
from tests.support import FIXTURES, random_nested_ranges, seeded, spaced, tabbed

SPANS = FIXTURES / "dev.gold_conll"


def remove_stars(text):
    return re.sub(r"(\([A-Z][\w-]*)\*", r"\1", text)


@pytest.mark.parametrize(
    "row_template",
    [
        "d 0 {index} {word} - - - {sense} - - * {roles} -",
        "d 0 {index} {word} - - {lemma} {sense} - - * {roles} -",
        "d 0 {index} {word} - - {lemma} {sense} {roles}",
        "{word} XX * * {sense} {lemma} {roles}",
    ],
)
def test_duplicated_marks_and_null_senses_are_removed(write, row_template):
    rows = [
        ("Crows", "-", "-", "(A0*) (A0*)"),
        ("hop", "hop", "null", "(V*) (V*)"),
        ("and", "-", "-", "* *"),
        ("call", "call", "None", "(V* (V*"),
        ("out", "-", "-", "*) *)"),
    ]
    text = "\n".join(
        row_template.format(index=index, word=word, lemma=lemma, sense=sense, roles=roles)
        for index, (word, lemma, sense, roles) in enumerate(rows)
    )
    (sentence,) = read_corpus(write("a", text))
    assert [(f.sense, [(s.role, s.start, s.end) for s in f.spans]) for f in sentence.frames] == [
        (None, [("A0", 0, 1), ("V", 1, 2)]),
        (None, [("A0", 0, 1), ("V", 3, 5)]),
    ]


def test_full_roleset_in_the_frameset_column_is_not_prefixed(write):
    (sentence,) = read_corpus(write("a", spaced("d 0 0 Go - - go go.02 - - * (V*) -")))
    assert sentence.frames[0].sense == "go.02"


@pytest.mark.parametrize("format", ["conll2005", "conll2012", "propbank"])
def test_brackets_need_no_star(write, tmp_path, format):
    write_corpus(read_corpus(SPANS), tmp_path / "clean", format)
    path = write("a", remove_stars((tmp_path / "clean").read_text()))
    assert list(read_corpus(path)) == list(read_corpus(tmp_path / "clean"))


@pytest.mark.parametrize("format", ["conll2009", "universal_propositions", "bio", "open_sesame"])
def test_text_after_a_role_cell_is_an_error(write, tmp_path, format):
    write_corpus(read_corpus(FIXTURES / "dev.conllu"), tmp_path / "clean", format)
    text = re.sub(r"(ARG1)\n", r"\1 (unsure)\n", (tmp_path / "clean").read_text(), count=1)
    with pytest.raises(FileError, match=r":\d+: the role cell '.*ARG1 \(unsure\)' has text after"):
        list(read_corpus(write("a", text)))


def test_random_brackets_parse_identically_without_stars():
    for rng in seeded(200):
        ranges = [(rng.choice(["A0", "C-AM-TMP"]), *r) for r in random_nested_ranges(rng, 0, 8)]
        assert parse_brackets(list(map(remove_stars, render_brackets(ranges, 8)))) == ranges


@pytest.mark.parametrize(("deps", "misc"), [("_", "PBSENSE=olla.1"), ("0:[prd]", "_"), ("_", "_")])
@pytest.mark.parametrize(
    ("marker", "expected"),
    [
        ("# doc-name: {}", "aab"),
        ("# newdoc id = {}", "aab"),
        ("# newdoc_id = {}", "aab"),
        ("# newdoc\n# doc_id = {}", "aab"),
        ("# newdoc", ["x:2", "x:2", "x:7"]),
        ("# docstring = {}", [None] * 3),
    ],
)
def test_document_marker_applies_until_the_next_marker(write, deps, misc, marker, expected):
    row = tabbed(f"1 on olla VERB V _ 0 root {deps} {misc}")
    path = write("x", f"{marker.format('a')}\n{row}{row}{marker.format('b')}\n{row}")
    assert [sentence.document for sentence in read_corpus(path)] == list(expected)


def test_companion_supplies_the_document_name(write):
    companion = write("a.conllu", tabbed("# newdoc id = d\n1 Go go VERB VB _ 0 root _ _"))
    options = ReadOptions(dependencies=str(companion))
    assert next(read_corpus(write("a", "Go go (V*)"), options=options)).document == "d"


@pytest.mark.parametrize(
    ("command", "name", "flags"),
    [
        ("convert", "out.xlsx", ["--to", "srl_jsonl"]),
        ("convert", "out.csv.gz", ["--to", "bio"]),
        ("convert", "out.jsonl", ["--to", "conll2009"]),
        ("parse", "out.conllu", ["--parser", "missing.tar.gz"]),
    ],
)
def test_output_suffix_of_another_format_is_rejected_before_writing(
    cli, write, command, name, flags
):
    output = write(name, "earlier")
    status, _, errors = cli(command, SPANS, output, *flags)
    assert (status, output.read_text()) == (1, "earlier") and "the name implies" in errors
