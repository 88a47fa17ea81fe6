"""Reading JSON as users and other tools serialize it, and preserving their custom keys."""

import json

import pytest

from srl_syntax.errors import FileError
from srl_syntax.formats import read_corpus
from srl_syntax.formats.json.values import read_objects
from srl_syntax.formats.json_objects import to_json
from tests.support import FIXTURES, roles, seeded

WORDS = ["Crows", "steal", "ripe", "plums"]


def convert_item(cli, write, item, *flags):
    status, output, errors = cli("convert", write("in", json.dumps(item)), "-", *flags)
    assert status == 0, errors
    return output, errors


@pytest.mark.parametrize(
    "serialize",
    [
        lambda items: json.dumps(items),
        lambda items: json.dumps(items, indent=2),
        lambda items: "\n".join(json.dumps(item, indent=1) for item in items),
        lambda items: json.dumps(items).replace("}]", "},]"),
        lambda items: json.dumps(json.loads(json.dumps(items), parse_int=str)),
        lambda items: ",\n".join(map(json.dumps, items)),
        lambda items: "// today\n\n```json\n" + "\n".join(map(json.dumps, items)) + "\n```",
        lambda items: "".join(f"input 0:  {{}}\nprediction:  {json.dumps(i)}\n\n" for i in items),
    ],
)
def test_json_serialization_variants_are_read(write, serialize):
    expected = list(read_corpus(FIXTURES / "dev.gold_conll"))
    assert list(read_corpus(write("a", serialize(list(map(to_json, expected)))))) == expected


def test_objects_are_split_regardless_of_brackets_in_strings():
    for rng in seeded(200):
        texts = ("".join(rng.choices('{}[],"\\\n a', k=5)) for _ in range(3))
        items = [{text: [{"b": text}]} for text in texts]
        text = json.dumps(items, indent=rng.choice([None, 0, 2]))
        assert [item for _, item in read_objects(enumerate(text.split("\n")), "name")] == items
        with pytest.raises(FileError):
            truncated = text[: rng.randrange(1, len(text))]
            list(read_objects(enumerate(truncated.split("\n")), "name"))


def test_custom_keys_are_preserved_at_every_level(cli, write):
    argument = {"role": "ARG0", "start": 0, "end": 1, "review": {"by": "L"}, "meaning": "thief"}
    mark = {"role": "V", "start": 1, "end": 2, "colour": "red"}
    verb = {"index": 1, "round": 3, "meaning": "take", "arguments": [argument], "marks": [mark]}
    item = {"id": "007", "words": WORDS, "verbs": [verb]}
    actual = json.loads(convert_item(cli, write, item, "--to", "srl_jsonl")[0])
    (verb,) = actual["verbs"]
    assert (actual["id"], verb["round"], verb["meaning"], verb["marks"]) == (
        "007",
        3,
        "take",
        [mark],
    )
    assert verb["arguments"][0].items() >= argument.items()
    assert (
        "own JSON keys have no place in bio: 1" in convert_item(cli, write, item, "--to", "bio")[1]
    )


def test_labelling_preserves_custom_keys_and_drops_stale_meanings(cli, write, span_archive):
    retained_argument = {"role": "ARG0", "start": 0, "end": 1, "by": "L", "meaning": "old"}
    removed_argument = {"role": "ARG4", "start": 2, "end": 3, "by": "L"}
    verb = {
        "index": 1,
        "sense": "x.09",
        "meaning": "old",
        "round": 3,
        "arguments": [retained_argument, removed_argument],
    }
    path = write("in", json.dumps({"words": ["Owls", "hunt", "voles"], "verbs": [verb]}))
    _, output, warnings = cli("label", "--model", span_archive, "--input", path, "--output", "-")
    (actual,) = json.loads(output)["verbs"]
    assert (actual["round"], actual["arguments"][0]["by"]) == (3, "L") and "old" not in output
    assert "that were removed, together with their custom keys: 1" in warnings


@pytest.mark.parametrize("has_sentence", [True, False])
def test_offsets_keep_indexing_the_original_text(cli, write, span_archive, has_sentence):
    text = "Well, then.  The farmer,  sadly, didn't sell the horse (on Friday)."
    labelled = cli("label", text, "--model", span_archive, "--output", "-")[1]
    item = json.loads(labelled.splitlines()[1])
    item = item if has_sentence else {key: item[key] for key in ("words", "verbs")}
    actual = json.loads(convert_item(cli, write, item, "--to", "srl_jsonl")[0])
    arguments = [argument for verb in actual["verbs"] for argument in verb["arguments"]]
    assert arguments and all(text[a["char_start"] : a["char_end"]] == a["text"] for a in arguments)
    assert actual.items() >= item.items()


@pytest.mark.parametrize(
    ("verb", "message"),
    [
        ({"index": 1, "args": []}, '"arguments" or "tags" is needed'),
        ({"index": 1, "arguments": [], "tags": ["B-A0", "B-V", "O", "O"]}, '"tags" has A0 from 0'),
        ({"verb": "fly", "tags": ["O"] * 4}, '"index" is missing, and neither'),
        ({"index": 1, "arguments": [], "note": "\ud83d"}, "half of a character"),
    ],
)
def test_verb_that_would_lose_data_is_rejected(write, verb, message):
    with pytest.raises(FileError, match=f":1: .*{message}"):
        list(read_corpus(write("a", json.dumps({"words": WORDS, "verbs": [verb]}))))


def test_predicate_indices_are_inferred_for_allennlp_output(write):
    words = ["She", "had", "had", "tea"]
    verbs = [
        {"verb": "had", "description": "", "tags": ["O", "O", "O", "O"]},
        {"verb": "had", "description": "", "tags": ["B-ARG0", "O", "B-V", "B-ARG1"]},
    ]
    (sentence,) = read_corpus(write("a", json.dumps({"verbs": verbs, "words": words})))
    actual = [(frame.index, roles(frame)) for frame in sentence.frames]
    assert actual == [(1, []), (2, [("ARG0", 0, 1), ("ARG1", 3, 4)])]
