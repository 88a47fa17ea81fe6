"""Reading and scoring the files of other tools and of spreadsheets."""

import csv
import io
import json
from dataclasses import replace

import pytest

from srl_syntax.data import Argument, Frame, Sentence, bio
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats import FORMATS, read_corpus, write_corpus
from tests.support import FIXTURES, random_sentence, roles, seeded, spaced, tabbed

SPAN_CORPUS = FIXTURES / "dev.gold_conll"
DEPENDENCY_CORPUS = FIXTURES / "dev.conllu"
EXPECTED_ROLES = [("A0", 0, 1), ("A1", 2, 4)]


def get_frames(sentences):
    return [(s.words, [(f.index, roles(f)) for f in s.frames]) for s in sentences]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("bio", "1 Crows steal ripe plums ||| B-A0 B-V B-A1 I-A1"),
        ("bio", tabbed("Crows - B-A0\nsteal steal.01 B-V\nripe - B-A1\nplums - I-A1")),
        ("bio", spaced("# by L\nCrows S-A0\nsteal S-V\nripe B-A1\nplums E-A1")),
        (
            "crfsrl",
            tabbed("""
                1 Crows _ _ _ _ _ _ 2:B-A0 _
                2 steal _ _ _ _ _ _ 0:[prd] _
                3 ripe _ _ _ _ _ _ 2:B-A1 _
                4 plums _ _ _ _ _ _ 2:I-A1 _"""),
        ),
        (
            "open_sesame",
            tabbed("""
                1 Crows _ crow nns NNS 7 _ _ _ _ _ _ _ S-A0
                2 steal _ steal vbp VBP 7 _ _ _ _ _ steal.v Theft O
                3 ripe _ ripe jj JJ 7 _ _ _ _ _ _ _ B-A1
                4 plums _ plum nns NNS 7 _ _ _ _ _ _ _ I-A1"""),
        ),
        (
            "universal_propositions",
            tabbed("""
                # global.columns = AUTO:ID AUTO:FORM AUTO:HEAD AUTO:DEPREL X:PRED X:ARGSPANS
                1 Crows 2 nsubj _ _
                2 steal 0 root steal.01 A0:1-1|A1:3-4
                3 ripe 4 amod _ _
                4 plums 2 obj _ _"""),
        ),
    ],
)
def test_each_tools_file_is_read_and_written_back(write, tmp_path, format, text):
    (sentence,) = read_corpus(write("a.txt", text))
    assert sentence.source.format == format
    assert get_frames([sentence]) == [(("Crows", "steal", "ripe", "plums"), [(1, EXPECTED_ROLES)])]
    assert sentence.get_origin("dependencies") == ("predicted" if "AUTO" in text else None)
    write_corpus([sentence], tmp_path / "b", format)
    assert "S-V" in text or (tmp_path / "b").read_text().strip() == text.strip()


@pytest.mark.parametrize(
    ("format", "layout", "style"),
    [
        ("bio", "columns", "span"),
        ("bio", "lines", "span"),
        ("crfsrl", None, "span"),
        ("crfsrl", None, "dependency"),
        ("open_sesame", None, "framenet"),
    ],
)
def test_generated_sentences_round_trip(tmp_path, format, layout, style):
    first = Sentence(("Owls", "hunt"), [Frame(1, "a.01", (Argument("A0", 0, 1),))], style=style)
    for rng in seeded(100):
        sentence = random_sentence(rng, style, FORMATS[format].writer_class.supported_layers)
        flat_frames = [
            replace(f, arguments=tuple(bio.remove_overlaps(f.arguments))) for f in sentence.frames
        ]
        sentences = [first, replace(sentence, frames=flat_frames)]
        write_corpus(sentences, tmp_path / "a", format, layout)
        assert get_frames(read_corpus(tmp_path / "a")) == get_frames(sentences)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 a b ||| B-A0 B-V\n1 c d ||| B-V", ":2: 2 words, but 1 tags"),
        ("5 a b ||| B-A0 B-V", ":1: predicate 5 is outside"),
        ("a - B-A0\nb b B-V\nc - A1", ":3: 'A1' is not a BIO tag"),
        (
            tabbed("1 a _ _ _ _ _ _ 3:B-A0 _\n2 b _ _ _ _ _ _ 0:[prd] _"),
            ":1: '3:B-A0' points to no",
        ),
        ("<fullTextAnnotation><sentence>" + "<a>" * 50_000, ":1: XML nested over the limit"),
    ],
    ids=range(5),
)
def test_errors_name_the_line(write, text, message):
    with pytest.raises(FileError, match=message):
        list(read_corpus(write("a", text)))


def test_bio_writer_rejects_overlapping_arguments(tmp_path):
    frame = Frame(0, None, (Argument("A0", 1, 3), Argument("A1", 2, 3)))
    with pytest.raises(InputError, match="bio cannot hold arguments that overlap"):
        write_corpus([Sentence(("a", "b", "c"), [frame])], tmp_path / "a", "bio")


@pytest.mark.parametrize("format", ["bio", "crfsrl", "open_sesame"])
def test_score_accepts_another_tools_output(cli, tmp_path, format):
    write_corpus(read_corpus(SPAN_CORPUS), tmp_path / "a", format)
    assert (
        json.loads(cli("score", SPAN_CORPUS, tmp_path / "a", "--json")[1])["arguments"]["f1"] == 1
    )


def test_omitted_sentences_count_as_missed(cli, tmp_path):
    gold = list(read_corpus(SPAN_CORPUS))
    predicted = [replace(s, words=("UNK", *map(str.lower, s.words[1:]))) for s in gold[:0:-1]]
    write_corpus(predicted, tmp_path / "a", "open_sesame")
    _, output, warnings = cli("score", SPAN_CORPUS, tmp_path / "a", "--json")
    counts = json.loads(output)["arguments"]
    assert counts["precision"] == 1 and "the system lacks 1 sentences" in warnings
    assert counts["gold"] - counts["correct"] == sum(len(f.arguments) for f in gold[0].frames)
    write_corpus([replace(gold[0], words=("x",) * len(gold[0]))], tmp_path / "a", "bio", "lines")
    assert (
        "the gold has no sentence with these words" in cli("score", SPAN_CORPUS, tmp_path / "a")[2]
    )


@pytest.mark.parametrize("format", ["universal_propositions", "conll2009", "propbank", "bio"])
@pytest.mark.parametrize("separator", "\t;,")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_table_saved_by_a_spreadsheet_is_read(write, tmp_path, format, separator, quoting):
    sentences = list(
        read_corpus(SPAN_CORPUS if format in ("propbank", "bio") else DEPENDENCY_CORPUS)
    )
    sentences[0] = replace(sentences[0], words=('"', ",", "a;b", *sentences[0].words[3:]))
    write_corpus(sentences, tmp_path / "clean", format)
    lines = (tmp_path / "clean").read_text().splitlines()
    rows = [line.split(" " if format == "propbank" else "\t") for line in lines]
    width = max(map(len, rows))
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, quoting=quoting)
    writer.writerows(row + [""] * (width - len(row)) for row in rows)
    assert list(read_corpus(write("a", saved.getvalue()))) == list(read_corpus(tmp_path / "clean"))


@pytest.mark.parametrize("format", ["srl_jsonl", "universal_propositions", "conll2009"])
@pytest.mark.parametrize("layer", ["tags", "lemmas", "dependencies"])
def test_layer_origins_round_trip(tmp_path, format, layer):
    sentence = next(read_corpus(DEPENDENCY_CORPUS))
    value = getattr(sentence, layer)
    value = replace(value, syntax="predicted") if layer == "dependencies" else value
    write_corpus(
        [sentence.replace_layers({layer: value}, {layer: "predicted"})], tmp_path / "a", format
    )
    (actual,) = read_corpus(tmp_path / "a")
    origins = {name: actual.get_origin(name) for name in ("tags", "lemmas", "dependencies")}
    assert origins == dict.fromkeys(origins, "gold") | {layer: "predicted"}


@pytest.mark.parametrize("format", ["universal_propositions", "conll2009", "open_sesame"])
def test_title_code_fence_and_stray_blank_line_are_ignored(write, tmp_path, caplog, format):
    write_corpus(read_corpus(DEPENDENCY_CORPUS), tmp_path / "clean", format)
    text = (tmp_path / "clean").read_text().replace("\n3\t", "\n\t\t\n3\t")
    path = write("a", f"Roles of March\n\n```conll\n{text}```\n")
    assert list(read_corpus(path)) == list(read_corpus(tmp_path / "clean"))
    assert "a:1: passed over, as a title or header: 'Roles of March'" in caplog.text


def test_empty_word_cell_is_rejected(write):
    with pytest.raises(FileError, match=":4: the cell of the word is empty"):
        list(
            read_corpus(write("a", DEPENDENCY_CORPUS.read_text().replace("\tfarmer\t", "\t\t", 1)))
        )
