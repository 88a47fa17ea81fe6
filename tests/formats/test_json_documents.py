"""JSON Lines with one document per line, and stored sentences whose redundant keys disagree."""

import json
from dataclasses import replace

import pytest

from srl_syntax.data import Argument, Frame, Sentence, bio
from srl_syntax.errors import FileError
from srl_syntax.formats import read_corpus
from srl_syntax.formats.json.parsing import add_character_offsets
from srl_syntax.formats.json_objects import to_json
from srl_syntax.formats.sniffing import has_corpus_structure, read_sample
from tests.support import random_sentence, roles, seeded

WORDS = ["Crows", "picked", "up", "ripe", "plums"]
TEXT = "Crows  picked up ripe plums"


def read_item(write, item):
    return list(read_corpus(write("a", json.dumps(item))))


def test_generated_documents_of_span_tuples(write):
    for rng in seeded(50):
        sentences = [random_sentence(rng, "span", []) for _ in range(3)]
        span_tuples = []
        offset = 0
        for sentence in sentences:
            span_tuples.append(
                [
                    [offset + frame.index, offset + span.start, offset + span.end - 1, span.role]
                    for frame in sentence.frames
                    for span in frame.spans
                ]
            )
            offset += len(sentence)
        item = {"doc_key": "d", "sentences": [s.words for s in sentences], "srl": span_tuples}
        assert read_item(write, item) == [
            replace(s, frames=[replace(frame, sense=None) for frame in s.frames]) for s in sentences
        ]


def test_generated_documents_in_the_hub_layout(write):
    for rng in seeded(50):
        sentence = random_sentence(rng, "span", [])
        length = len(sentence)
        frames = {
            f.index: Frame(
                f.index,
                f.sense,
                bio.remove_overlaps(a for a in f.arguments if not a.start <= f.index < a.end),
            )
            for f in sentence.frames
        }
        parts = [frames[i].sense.split(".") if i in frames else (None, None) for i in range(length)]
        item = {
            "words": sentence.words,
            "predicate_lemmas": [lemma for lemma, _ in parts],
            "predicate_framenet_ids": [number for _, number in parts],
            "srl_frames": [{"frames": bio.encode_frame(f, length)} for f in frames.values()],
        }
        expected = [replace(sentence, frames=frames.values())]
        assert read_item(write, {"sentences": [item]}) == read_item(write, item) == expected


def test_hub_layout_gives_the_tree_the_document_and_custom_keys(cli, write):
    sentence = {
        "words": WORDS,
        "speaker": "Ada",
        "pos_tags": [27, 42, 35, 18, 27],
        "parse_tree": "(TOP(S(NP (NNS Crows) )(VP (VBD picked) (RP up) (JJ ripe) (NNS plums))))",
        "predicate_lemmas": [None, "pick_up", None, None, "plum"],
        "predicate_framenet_ids": [None, "04", None, None, None],
        "srl_frames": [{"verb": "picked", "frames": ["B-ARG0", "B-V", "I-V", "B-ARG1", "I-ARG1"]}],
    }
    path = write("a", json.dumps({"document_id": "nw/7", "sentences": [sentence]}))
    assert has_corpus_structure(read_sample(path))
    item = json.loads(cli("convert", path, "-", "--to", "srl_jsonl")[1])
    assert (item["document"], item["speaker"], item["pos"][1]) == ("nw/7", "Ada", "VBD")
    (verb,) = item["verbs"]
    assert (verb["index"], verb["sense"]) == (1, "pick_up.04")
    assert verb["description"] == "[ARG0: Crows] [V: picked up] [ARG1: ripe plums]"


def test_hub_layout_tolerates_the_bugs_of_its_export_script(write, caplog):
    sentence = {
        "words": ["Smile", ":)"],
        "parse_tree": "(TOP (VB Smile) (NFP :)))",
        "srl_frames": [{"frames": ["B-V", "B-ARG2(ARG1"]}],
    }
    (parsed,) = read_item(write, [{"sentences": []}, {"sentences": [sentence]}])
    assert (parsed.constituents, roles(parsed.frames[0])) == (None, [("ARG2", 1, 2)])
    assert "nested roles" in caplog.text and "which is malformed: 1" in caplog.text


@pytest.mark.parametrize(
    ("span_tuples", "message"),
    [
        ([[], [[1, 0, 0, "A0"]]], r"sentences\[1\]: .* the words 5 to 9 of its document"),
        ([[[1, 3, 5, "A1"]], []], r"sentences\[0\]: .* an end offset is inclusive"),
        ([[[1, 0, "A0"]], []], r"not \[predicate, start, end, role\]"),
        ([[[1, 0, 0, 7]], []], r'sentences\[0\]: verbs\[0\]: "role" must be a string'),
        ([[]], 'a list for each of the 2 "sentences"'),
    ],
)
def test_bad_span_tuples_name_the_sentence(write, span_tuples, message):
    with pytest.raises(FileError, match=f":1: .*{message}"):
        read_item(write, {"sentences": [WORDS, WORDS], "srl": span_tuples})


@pytest.fixture
def stored_item():
    frame = Frame(1, "pick_up.04", (Argument("ARG0", 0, 1), Argument("ARG1", 3, 5)))
    sentence = add_character_offsets(Sentence(WORDS, [frame]), TEXT)
    return to_json(sentence, 100) | {"sentence": TEXT, "char_start": 100}


@pytest.mark.parametrize(
    ("level", "changes", "message"),
    [
        ("argument", {"text": "plums"}, r"arguments\[1\]: \"text\" gives 'plums', but \"start\""),
        ("argument", {"char_start": 122}, '"char_end" select \'plums\' in "sentence", but "start"'),
        ("verb", {"verb": "ripe"}, "\"verb\" gives 'ripe', but \"index\" selects 'picked'"),
        ("verb", {"verb": "dropped"}, "\"verb\" gives 'dropped'"),
        ("verb", {"index": 2}, "\"verb\" gives 'picked', but \"index\" selects 'up'"),
        ("verb", {"tags": ["B-ARG0", "B-V", *"OOO"]}, '"arguments" has ARG1 .* "tags" has not'),
        (
            "verb",
            {"description": "[ARG0: Crows] [V: picked] up [ARG2: ripe plums]"},
            '"description" gives .*ARG2.* but "arguments" gives',
        ),
        ("sentence", {"predicates": [1, 3]}, r'"predicates" gives \[1, 3\], but "verbs"'),
        ("sentence", {"words": [*WORDS[:4], "pears"]}, "\"text\" gives 'ripe plums'"),
    ],
)
def test_an_edit_of_one_redundant_key_is_an_error(write, stored_item, level, changes, message):
    (verb,) = stored_item["verbs"]
    {"sentence": stored_item, "verb": verb, "argument": verb["arguments"][1]}[level].update(changes)
    with pytest.raises(FileError, match=f":1: .*{message}"):
        read_item(write, stored_item)


@pytest.mark.parametrize(
    "text", ["ripe</b> plums", "ripe](http://x.org/a) **plums", "ripe&nbsp;plums"]
)
def test_an_arguments_text_may_have_markup_between_its_words(write, text):
    argument = {"role": "ARG1", "start": 3, "end": 5, "text": text}
    item = {"words": WORDS, "verbs": [{"index": 1, "arguments": [argument]}]}
    assert roles(read_item(write, item)[0].frames[0]) == [("ARG1", 3, 5)]
    for edited_text in (f"up {text}", "ripe red plums"):
        argument["text"] = edited_text
        with pytest.raises(FileError, match='"text" gives'):
            read_item(write, item)


def test_words_are_not_located_inside_markup():
    text = 'Sign <a href="/a/deal">a</a>&nbsp;b [deal](http://b.org) b'
    _, offsets = add_character_offsets(
        Sentence(("Sign", "a", "b", "deal", "b")), text
    ).get_text_and_offsets()
    assert [start for start, _ in offsets] == [0, 23, 34, 37, 57]


def test_offsets_are_checked_by_length_without_the_sentence(write, stored_item):
    del stored_item["sentence"]
    assert read_item(write, stored_item)
    stored_item["verbs"][0]["arguments"][0]["char_end"] += 8
    with pytest.raises(FileError, match='select 13 characters, but "text" has 5'):
        read_item(write, stored_item)


@pytest.mark.parametrize("spelling", ["pick", "Picked", "picked up", "pick_up"])
def test_other_spellings_of_the_same_words_agree(write, spelling):
    argument = {"role": "ARG1", "start": 2, "end": 6, "text": "(Ada's)"}
    verb = {"verb": spelling, "index": 1, "arguments": [argument], "tags": ["O", "B-V", *"OOOO"]}
    item = {"words": ["We", "picked", "-LRB-", "Ada", "'s", "-RRB-"], "verbs": [verb]}
    assert roles(read_item(write, item)[0].frames[0]) == [("ARG1", 2, 6)]
