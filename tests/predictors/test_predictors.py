"""The predictors `srl_syntax` and `srl_conll`."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.predictors import Predictor

import srl_syntax
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.scoring import score_corpora
from tests import support
from tests.formats.test_dependency_formats import ENGLISH
from tests.formats.test_framenet import DOCUMENT
from tests.support import FIXTURES


@pytest.fixture(scope="module")
def predictor(span_archive):
    return srl_syntax.load(span_archive)


def rewrite_corpus(archive, path, output):
    predictor = Predictor.from_path(archive, "srl_conll")
    results = map(predictor.predict_instance, predictor._dataset_reader.read(path))
    output.write_text("".join(map(predictor.dump_line, results)))
    return list(read_corpus(output))


def test_sentence_with_empty_predicate_list_is_not_encoded(span_archive):
    predictor = srl_syntax.load(span_archive)
    batch_sizes = []
    embedder = predictor._model.backbone.text_field_embedder
    embedder.register_forward_hook(lambda _, __, embeddings: batch_sizes.append(len(embeddings)))
    items = [{"words": ["Owls", "hunt"], "predicates": predicates} for predicates in ([], [1], [])]
    assert [len(result["verbs"]) for result in predictor.predict_batch_json(items)] == [0, 1, 0]
    assert batch_sizes == [1]


def test_result_has_expected_keys_and_values(predictor):
    result = predictor.predict("  Owls hunt\tvoles at  night.")
    (verb,) = result["verbs"]
    probabilities = [item.pop("score") for item in (verb, *verb["arguments"])]
    assert all(0.5 < probability <= 1 for probability in probabilities)
    keys = ("role", "start", "end", "text", "char_start", "char_end")
    arguments = [
        ("ARG0", 0, 1, "Owls", 2, 6),
        ("ARG1", 2, 3, "voles", 12, 17),
        ("ARGM-TMP", 3, 5, "at  night", 18, 27),
    ]
    assert result == {
        "words": ["Owls", "hunt", "voles", "at", "night", "."],
        "verbs": [
            {
                "verb": "hunt",
                "index": 1,
                "sense": "hunt.01",
                "tags": ["B-ARG0", "B-V", "B-ARG1", "B-ARGM-TMP", "I-ARGM-TMP", "O"],
                "description": "[ARG0: Owls] [V: hunt] [ARG1: voles] [ARGM-TMP: at night] .",
                "arguments": [dict(zip(keys, values, strict=True)) for values in arguments],
            }
        ],
    }


def test_predicates_are_detected_unless_given(predictor):
    words = ["Mira", "wants", "to", "paint", "the", "fence", "."]

    def predict_indices(**given):
        return [
            verb["index"] for verb in predictor.predict_json({"words": words, **given})["verbs"]
        ]

    assert predict_indices() == [1, 3]
    assert predict_indices(predicates=[5, 3]) == [3, 5]
    assert predict_indices(predicates=[]) == []
    assert predictor.predict_tokenized(words) == predictor.predict(" ".join(words))


def test_treebank_escapes_are_normalized_only_for_the_model(predictor):
    plain, escaped = (
        predictor.predict_tokenized(["The", "mayor", left, "a", "nurse", right, "opened", "it"])
        for left, right in (("(", ")"), ("-LRB-", "-RRB-"))
    )
    assert escaped["words"][2] == "-LRB-"
    assert [(v["tags"], v["score"]) for v in plain["verbs"]] == [
        (v["tags"], v["score"]) for v in escaped["verbs"]
    ]


def test_batch_returns_one_result_per_input_in_order(predictor):
    texts = ["Ducks swim in the river.", "", "Page 4", " \t\n", "Good morning!"]
    results = predictor.predict_batch_json([{"sentence": text} for text in texts])
    assert [len(result["words"]) for result in results] == [6, 0, 2, 0, 3]
    assert all(list(result) == ["words", "verbs"] for result in results)
    assert predictor.predict("") == {"words": [], "verbs": []}
    assert predictor.predict_batch_json([]) == []


@pytest.mark.parametrize(
    ("item", "expected_error"),
    [
        ({"sentence": 7}, '"sentence" must be a string, not 7'),
        ({}, 'expected {"sentence"'),
        ("Owls hunt.", 'expected {"sentence"'),
        ({"words": ["a"], "predicates": [99]}, '"predicates" must be word indices below 1, not 99'),
        ({"words": ["a"], "predicates": [True]}, '"predicates" must be a list of integers'),
        ({"words": ["a"], "pos": []}, '"pos" has 0 items, but there are 1 words'),
        ({"sentence": "a " * 2001}, "more words than the limit of 2,000"),
        ({"sentence": "a" * 10_001}, "a word longer than the limit of 10,000"),
    ],
)
def test_invalid_request_error_names_item_and_field(predictor, item, expected_error):
    with pytest.raises(InputError) as error:
        predictor.predict_batch_json([{"sentence": "Fine."}, item])
    assert str(error.value).startswith(f"item 1: {expected_error}")


def test_string_is_rejected_as_batch(predictor):
    with pytest.raises(InputError, match="a batch must be a list"):
        predictor.predict_batch_json("sentences.jsonl")


def test_syntax_aware_model_error_names_missing_keys(gcn_archive):
    predictor = srl_syntax.load(gcn_archive)
    with pytest.raises(InputError, match=r'"heads" and "deprels".*"pos"'):
        predictor.predict("Owls hunt.")
    item = {"sentence": "Owls hunt", "pos": ["NNS", "VBP"], "predicates": [1]}
    result = predictor.predict_json(item | {"heads": [2, 0], "deprels": ["nsubj", "root"]})
    assert result["verbs"][0]["description"] == "[ARG0: Owls] [V: hunt]"


def test_predictor_is_thread_safe(tiny_encoders, tmp_path):
    params = support.experiment(
        {"trainer.num_epochs": 5}, words=str(tiny_encoders["bert"]), tags=False
    )
    predictor = srl_syntax.load(support.train(params, tmp_path))
    texts = [" ".join(sentence.words) for sentence in read_corpus(FIXTURES / "train.conllu")]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(predictor.predict, texts)) == list(map(predictor.predict, texts))


def test_results_can_be_read_as_a_corpus(predictor, write):
    gold = list(read_corpus(FIXTURES / "dev.gold_conll"))
    items = [{"words": s.words, "predicates": [f.index for f in s.frames]} for s in gold]
    lines = map(predictor.dump_line, predictor.predict_batch_json(items))
    stored = read_corpus(write("a.jsonl", "".join(lines)))
    assert [s.frames for s in stored] == [s.frames for s in predictor.label(gold)]


@pytest.mark.parametrize(
    ("format", "layout"),
    [
        *((name, None) for name in ("conll2005", "conll2012", "propbank", "srl_jsonl")),
        *((name, None) for name in ("conll2008", "conll2009")),
        *(("universal_propositions", layout) for layout in ("english", "multilingual", "merged")),
    ],
)
def test_predict_then_score_equals_evaluate(span_archive, gcn_archive, tmp_path, format, layout):
    is_dependency_based = format in ("conll2008", "conll2009", "universal_propositions")
    archive, name = (
        (gcn_archive, "dev.conllu") if is_dependency_based else (span_archive, "dev.gold_conll")
    )
    path = tmp_path / "gold"
    output = tmp_path / "system"
    write_corpus(read_corpus(FIXTURES / name), path, format, layout)
    system = rewrite_corpus(archive, path, output)
    scores = score_corpora(read_corpus(path), system)
    metrics = evaluate_from_archive(archive, str(path))
    assert 0.5 < scores.official.f1 == metrics["f1-measure-overall"]
    assert scores.arguments.f1 == metrics["f1-measure-arguments"]
    assert scores.rolesets.recall == metrics["sense-accuracy"]
    assert output.read_text().count("\n") == path.read_text().count("\n")
    assert [replace(s, frames=()) for s in system] == [
        replace(s, frames=()) for s in read_corpus(path)
    ]


def test_rewriting_keeps_non_word_rows_and_unannotated_sentences(gcn_archive, write, tmp_path):
    rewrite_corpus(gcn_archive, write("gold", ENGLISH), tmp_path / "system")
    lines = zip(ENGLISH.split("\n"), (tmp_path / "system").read_text().split("\n"), strict=True)
    for old, new in lines:
        kept_column_count = 10 if old.split("\t")[0] in ("1", "2", "3") else None
        assert old.split("\t")[:kept_column_count] == new.split("\t")[:kept_column_count]
    assert (tmp_path / "system").read_text().endswith(ENGLISH[ENGLISH.index("1\tHi") :])


def test_unannotated_file_gains_predicates_but_no_companion_layers(gcn_archive, write, tmp_path):
    write_corpus(read_corpus(FIXTURES / "dev.conllu"), tmp_path / "whole", "conll2008")
    rows = (line.split("\t")[:8] for line in (tmp_path / "whole").read_text().split("\n"))
    write("blind.conllu", (FIXTURES / "dev.conllu").read_bytes())
    unannotated_path = write("blind.conll08", "\n".join(map("\t".join, rows)))
    system = rewrite_corpus(gcn_archive, unannotated_path, tmp_path / "system")
    assert score_corpora(read_corpus(tmp_path / "whole"), system).predicates.f1 > 0.8
    assert {sentence.dependencies for sentence in system} == {None}


def test_framenet_directory_is_rewritten_as_one_file(write, tmp_path):
    directory = write("gold/a.xml", DOCUMENT).parent
    write("gold/b.xml", DOCUMENT)
    overrides = {"train_data_path": str(directory), "validation_data_path": str(directory)}
    archive = support.train(support.experiment(overrides, tags=False), tmp_path / "run")
    system = rewrite_corpus(archive, directory, tmp_path / "system.xml")
    scores = score_corpora(read_corpus(directory), system)
    assert (
        scores.official.f1 == evaluate_from_archive(archive, str(directory))["f1-measure-overall"]
    )
    assert system[0].frames[1] == next(read_corpus(directory)).frames[1]


def test_rewriting_json_lines_keeps_custom_keys(span_archive, write, tmp_path):
    path = write("a.jsonl", json.dumps({"id": 7, "words": ["Owls", "hunt", "voles", "."]}))
    (sentence,) = rewrite_corpus(span_archive, path, tmp_path / "b.jsonl")
    assert [frame.sense for frame in sentence.frames] == ["hunt.01"]
    assert json.loads((tmp_path / "b.jsonl").read_text())["id"] == 7


def test_document_offsets_index_the_whole_text(predictor):
    text = "Page 4\n\n 🦉  Owls hunt\tvoles. The farmer sold the horse."
    results = predictor.predict_document(text)
    assert [len(result["verbs"]) for result in results] == [0, 1, 1]
    for result in results:
        assert text[result["char_start"] : result["char_end"]] == result["sentence"]
        for argument in (a for verb in result["verbs"] for a in verb["arguments"]):
            assert text[argument["char_start"] : argument["char_end"]] == argument["text"]
    assert [a["text"] for a in results[2]["verbs"][0]["arguments"]] == ["The farmer", "the horse"]
    assert predictor.predict_document(" \n") == []
    with pytest.raises(InputError, match='"text" must be a string'):
        predictor.predict_document(["Owls hunt."])


def test_skip_empty_omits_frames_without_arguments(predictor, span_archive):
    items = [{"words": ["Go"], "predicates": [0]}, {"sentence": "Owls hunt voles."}]
    empty, full = predictor.predict_batch_json(items)
    assert [verb["arguments"] for verb in empty["verbs"]] == [[]]
    skipping_predictor = srl_syntax.load(span_archive, skip_empty=True)
    assert skipping_predictor.predict_batch_json(items) == [{"words": ["Go"], "verbs": []}, full]


def test_frame_file_descriptions_are_stored_in_archive(write, tmp_path):
    roles = '<role n="0" descr="the\n hunter"/><role n="1" descr=""/><role n="m" descr="when"/>'
    roleset = f'<roleset id="hunt.01" name="chase"><roles>{roles}</roles></roleset>'
    frames = write("frames/hunt.xml", f"<frameset>{roleset}</frameset>")
    overrides = {"vocabulary.frame_files": str(frames.parent), "trainer.num_epochs": 20}
    archive = support.train(support.experiment(overrides, tags=False), tmp_path / "run")
    frames.unlink()
    item = {"sentence": "Owls hunt voles at night.", "predicates": [1]}
    (verb,) = srl_syntax.load(archive).predict_json(item)["verbs"]
    assert (verb["meaning"], verb["roles"]) == ("chase", {"ARG0": "the hunter"})
    assert [argument.get("meaning") for argument in verb["arguments"]][:2] == ["the hunter", None]
