"""BIO corpora with further columns, fields or token parts."""

from contextlib import suppress
from dataclasses import replace

import pytest

from srl_syntax.data import Frame, Sentence, bio
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats import FORMATS, ReadOptions, read_corpus
from srl_syntax.formats.detection import UnknownFormatError, detect_format
from srl_syntax.formats.sniffing import has_corpus_structure, read_sample
from tests.support import FIXTURES, random_sentence, roles, seeded, spaced, tabbed

WORDS = ("Crows", "stole", "ripe", "plums")
TAGS = ("NNS", "VBD", "JJ", "NNS")
ROLES = [("A0", 0, 1), ("A1", 2, 4)]
SENNA = """
    Crows NNS S-NP S-ORG - S-A0 (S1(S(NP*)
    stole VBD S-VP O stole S-V (VP*
    ripe JJ B-NP O - B-A1 (NP*
    plums NNS E-NP O - E-A1 *))))"""
UNITED = """
    # document_id = d7
    0 Crows crow _ B-A0
    1 stole steal STEAL_DEPRIVE B-V
    2 ripe ripe _ B-A1
    3 plums plum _ I-A1"""


def render_bio(sentences, layout=None):
    return "".join(map(FORMATS["bio"].create_writer(layout).render, sentences))


def get_frames(sentences):
    return [(s.words, [(frame.index, roles(frame)) for frame in s.frames]) for s in sentences]


@pytest.mark.parametrize(
    ("text", "columns", "sense", "tags"),
    [
        (tabbed(SENNA), None, None, TAGS),
        (tabbed(SENNA).replace("\t", "   \t  "), None, None, TAGS),
        (tabbed(UNITED), None, "STEAL_DEPRIVE", None),
        (
            tabbed(UNITED.replace("2 ripe", "2-3 ripeplums _ _ _\n2 ripe")),
            None,
            "STEAL_DEPRIVE",
            None,
        ),
        (spaced("Crows NNS B-A0\nstole VBD B-V\nripe JJ B-A1\nplums NNS I-A1"), None, None, TAGS),
        (spaced("Crows B-NP B-A0\nstole O B-V\nripe O B-A1\nplums O I-A1"), None, None, None),
        (tabbed("Crows _ B-A0\nstole Y O\nripe _ B-A1\nplums _ I-A1"), None, None, None),
        (tabbed("Crows 0 B-A0\nstole 1 _\nripe 0 B-A1\nplums 0 I-A1"), None, None, None),
        ("Crows\t\tB-A0\nstole\tY\tO\nripe\t\tB-A1\nplums\t\tI-A1", None, None, None),
        (
            spaced(
                "d 1 Crows - - B-A0\nd 2 stole steal 01 O\nd 3 ripe - - B-A1\nd 4 plums - - I-A1"
            ),
            None,
            "steal.01",
            None,
        ),
        (
            spaced("B-A0 Crows NNS\nB-V stole VBD\nB-A1 ripe JJ\nI-A1 plums NNS"),
            "roles,word,tag",
            None,
            TAGS,
        ),
        (
            spaced("Crows B-A1 B-A0\nstole B-V B-V\nripe O B-A1\nplums O I-A1"),
            "word,other",
            None,
            None,
        ),
        (
            tabbed("Crows - B-A0\nstole steal.01 B-V\nripe - B-A1\nplums - I-A1"),
            "word,other,tag,parse,target",
            "steal.01",
            None,
        ),
        ("1 Crows stole ripe plums ||| B-A0 B-V B-A1 I-A1 ||| 01", None, "steal.01", None),
        ("1 Crows stole ripe plums ||| B-A0 O B-A1 I-A1 ||| rob.02", None, "rob.02", None),
        ("Crows stole ripe plums ||| B-A0 B-V B-A1 I-A1", None, None, None),
        (
            "1 Crows stole ripe plums ||| NNS VBD JJ NNS ||| B-A0 B-V B-A1 I-A1",
            "word,tag",
            None,
            TAGS,
        ),
        ("Crows/NNS/S-A0 stole/VBD/rel ripe/JJ/B-A1 plums/NNS/E-A1", None, None, TAGS),
        ("Crows/B-A0 stole/B-V ripe/B-A1 plums/I-A1", None, None, None),
    ],
)
def test_layout_is_read_and_written_back(write, text, columns, sense, tags):
    options = ReadOptions(columns=columns and columns.split(","))
    (sentence,) = read_corpus(write("a.txt", text), options=options)
    assert get_frames([sentence]) == [(WORDS, [(1, ROLES)])]
    assert (sentence.source.format, sentence.frames[0].sense, sentence.tags) == ("bio", sense, tags)
    (copy,) = read_corpus(write("b.txt", render_bio([sentence])), options=options)
    assert (get_frames([copy]), copy.frames[0].sense, copy.tags) == (
        get_frames([sentence]),
        sense,
        tags,
    )


def test_further_columns_give_layers_and_are_kept(write):
    (senna,) = read_corpus(write("a", tabbed(SENNA)))
    (united,) = read_corpus(write("b", tabbed(UNITED)))
    assert [c.label for c in senna.constituents.constituents] == ["S1", "S", "NP", "VP", "NP"]
    assert "Crows\tNNS\tS-NP\tS-ORG\t-\tB-A0\t(S1(S(NP*)\n" in render_bio([senna])
    assert (united.lemmas, united.document) == (("crow", "steal", "ripe", "plum"), "d7")
    assert render_bio([united]) == tabbed(UNITED)


@pytest.mark.parametrize(
    "text",
    [
        "#/SYM/O 1/2/CD/S-A1 rose/VBD/rel and/CC/O fell/VBD/O\n"
        "#/SYM/O 1/2/CD/S-A1 rose/VBD/O and/CC/O fell/VBD/rel",
        tabbed("# 0 O\n1/2 0 B-A1\nrose 1 O\nand 0 O\nfell 0 O").replace(" ", "\t")
        + tabbed("# 0 O\n1/2 0 B-A1\nrose 0 O\nand 0 O\nfell 1 O").replace(" ", "\t"),
        spaced("# O O\n1/2 B-A1 B-A1\nrose B-V B-V\nand O O\nfell B-V B-V"),
    ],
)
def test_each_predicate_gets_one_frame_with_one_mark(write, text):
    (sentence,) = read_corpus(write("a", text))
    assert sentence.words == ("#", "1/2", "rose", "and", "fell")
    spans = [[(span.role, span.start) for span in frame.spans] for frame in sentence.frames]
    assert spans == [[("A1", 1), ("V", 2)], [("A1", 1), ("V", 4)]]


def test_schema_is_inferred_for_generated_layouts(write):
    sentences = list(read_corpus(FIXTURES / "dev.gold_conll", needs=["lemmas"]))
    for rng in seeded(60):
        extra_names = rng.sample(["tag", "lemma", "chunk", "blank"], rng.randint(0, 4))
        extra_names.sort(key="chunk".__eq__)
        marker = rng.choice([None, "Y", "sense"])
        names = [*rng.choice([[], ["id"]]), "word", *extra_names]
        if marker:
            names.append("marker")
        if not marker and names[-1] == "blank":
            continue
        text = ""
        for sentence in sentences:
            length = len(sentence)
            marked = {f.index: f.sense if marker == "sense" else "Y" for f in sentence.frames}
            columns = {
                "id": [str(index + 1) for index in range(length)],
                "word": sentence.words,
                "tag": sentence.tags,
                "lemma": sentence.lemmas,
                "chunk": rng.choices(["B-NP", "I-NP", "B-VP", "O"], k=length),
                "blank": "_" * length,
                "marker": [marked.get(index, "_") for index in range(length)],
            }
            tags = [bio.encode_frame(frame, length) for frame in sentence.frames]
            tags = tags or ([] if marker else ["O" * length])
            rows = zip(*map(columns.get, names), *tags, strict=True)
            text += "".join("\t".join(row) + "\n" for row in rows) + "\n"
        parsed = list(read_corpus(write("a", text)))
        assert get_frames(parsed) == get_frames(sentences), names
        for actual, expected in zip(parsed, sentences, strict=True):
            assert actual.tags == (expected.tags if "tag" in names else None), names
            assert actual.lemmas == (expected.lemmas if "lemma" in names else None), names
            senses = [frame.sense if marker == "sense" else None for frame in expected.frames]
            assert [frame.sense for frame in actual.frames] == senses, names


def test_generated_sentences_round_trip_with_slashes(write):
    first = Sentence(("Owls", "hunt"), [Frame(1)])
    for rng in seeded(100):
        sentence = random_sentence(rng, "span", [])
        frames = [
            Frame(
                f.index,
                None,
                bio.remove_overlaps(a for a in f.arguments if not a.start <= f.index < a.end),
            )
            for f in sentence.frames
        ]
        sentences = [first, replace(sentence, frames=frames)]
        assert list(read_corpus(write("a", render_bio(sentences, "slashes")))) == sentences


def test_corrupted_files_raise_only_input_errors(write):
    texts = [spaced(SENNA), tabbed(UNITED), "1 a b ||| B-A0 B-V ||| 01", "a/N/S-A0 b/V/rel c/N/O"]
    for rng in seeded(150):
        text = rng.choice(texts)
        start = rng.randrange(len(text))
        insertion = rng.choice(["", "\n", "\t", " ", "/", "#", " ||| "])
        path = write("a", text[:start] + insertion + text[start + rng.randint(0, 9) :])
        with suppress(InputError):
            assert render_bio(read_corpus(path, "bio"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tabbed(SENNA) + tabbed(SENNA.replace("O stole", "O -")), ":6: 0 predicates, but 1 arg"),
        (tabbed(SENNA.replace("B-A1", "A1")), ":3: 'A1' is not a BIO tag"),
        ("1 a b ||| B-A0 B-V ||| 01\n1 c d ||| B-V ||| 01", ":2: 2 words, but 1 tags"),
        ("a/N/S-A0 b/V/rel\nc/N/S-A0 d e/V/rel", ":2: 'd' has 1 parts, not 3"),
        ("a/V/rel b/C/O c/V/rel", ":1: several predicates are tagged"),
    ],
)
def test_errors_name_the_line(write, text, message):
    with pytest.raises(FileError, match=message):
        list(read_corpus(write("a", text)))


@pytest.mark.parametrize(
    ("text", "is_corpus"),
    [
        (spaced("Ada NNP B-NP B-PER\nleft VBD B-VP O\nRome NNP B-NP B-LOC"), True),
        ("Ada/B-PER left/O Rome/B-LOC", True),
        ("Crows/NNS steal/VBP plums/NNS ./.", True),
        ("Crows_NNS steal_VBP plums_NNS ._.", True),
        ("Crows|NNS|B-A0 steal|VBP|B-V plums|NNS|B-A1", True),
        ("He and/or she may use TCP/IP or I/O.", False),
        ("She flew a B-52", False),
        ("We took the S-Bahn\n\nThey took vitamin B-12", False),
        ("Beginner (A1)\nElementary (A2)\nIntermediate (B1)", False),
    ],
)
def test_other_tagged_text_and_prose_have_no_format(write, text, is_corpus):
    path = write("a", text)
    assert has_corpus_structure(read_sample(path)) is is_corpus
    with pytest.raises(UnknownFormatError):
        detect_format(path)
