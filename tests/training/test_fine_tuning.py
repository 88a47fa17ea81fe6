"""Fine-tuning from a source model with `start_from`."""

import json
import shutil

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.common.checks import ConfigurationError

import srl_syntax
from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.dataset_readers.fields import get_example
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.training.preparation import prepare_config
from tests import corpora
from tests.models.test_heads import WITH_WORDS
from tests.released.test_released import FORMAT_1
from tests.support import FIXTURES, build, experiment, train

NEW_ROLE_SENTENCES = [
    Sentence(
        tuple(text.split()), [Frame(2, sense, [Argument("Doer", 0, 2), Argument("Done", 3, 5)])]
    )
    for text, sense in [
        ("The cook salted the stew .", "SEASON"),
        ("A judge read my letter .", "SCAN"),
    ]
]


def create_fine_tuning_config(source_archive, data, overrides=None, **settings):
    corpus = {"train": str(data), "dev": str(data), **settings}
    return experiment(overrides, "transformer", corpus=corpus, start_from=str(source_archive))


@pytest.fixture(scope="module")
def new_roles_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "new.jsonl"
    write_corpus(NEW_ROLE_SENTENCES, path, "srl_jsonl")
    return path


@pytest.fixture(scope="module")
def source_archive(tiny_encoders, tmp_path_factory):
    directory = tmp_path_factory.mktemp("source")
    words = shutil.copytree(tiny_encoders["bert"], directory / "encoder")
    params = experiment(WITH_WORDS, "transformer", words=str(words), also=["tags", "dependencies"])
    archive = train(params, directory / "run")
    shutil.rmtree(words)
    return archive


def test_fine_tuned_model_learns_new_roles_retains_heads_and_loads_without_source(
    source_archive, new_roles_path, tmp_path
):
    archive_copy = shutil.copy(source_archive, tmp_path / "source.tar.gz")
    archive = train(
        create_fine_tuning_config(archive_copy, new_roles_path, {"trainer.num_epochs": 40}),
        tmp_path / "run",
    )
    archive_copy.unlink()
    fine_tuned = srl_syntax.load(shutil.move(archive, tmp_path / "fine_tuned.tar.gz"))
    assert [s.frames for s in fine_tuned.label(NEW_ROLE_SENTENCES)] == [
        s.frames for s in NEW_ROLE_SENTENCES
    ]
    before, after = (
        model.predict_tokenized(NEW_ROLE_SENTENCES[0].words)
        for model in (srl_syntax.load(source_archive), fine_tuned)
    )
    assert (after["pos"], after["heads"]) == (before["pos"], before["heads"])


@pytest.mark.parametrize("name", ["sequence", "tree", "graph", "span_gcn", "adapters"])
def test_initial_predictions_equal_the_source_models(name, tmp_path):
    """Adding roles, senses and words preserves the source model's ids and weights."""
    source = srl_syntax.load(FORMAT_1 / f"{name}.tar.gz", precision="fp32")
    head = source.model.heads["frames"]
    path = FIXTURES / ("train.conllu" if head.style == "dependency" else "train.gold_conll")
    for suffix in (".conllu", ".gold_conll"):
        text = path.with_suffix(suffix).read_text()
        (tmp_path / f"data{suffix}").write_text(text.replace("ARGM-TMP", "ARGM-WHEN"))
    config = create_fine_tuning_config(
        FORMAT_1 / f"{name}.tar.gz", tmp_path / f"data{path.suffix}", style=head.style
    )
    config["model"].pop("constraints")
    model, reader, _ = build(config, tmp_path / "run")
    assert model.heads["frames"].labels == [*head.labels, "ARGM-WHEN"]
    sentences = list(source.read(path))
    expected_sentences = source.label(sentences)
    actual_sentences = Labeller(model, reader, precision="fp32").label(sentences)
    frame_pairs = [
        pair
        for expected, actual in zip(expected_sentences, actual_sentences, strict=True)
        for pair in zip(expected.frames, actual.frames, strict=True)
    ]
    pairs_without_new_role = [
        (expected, actual)
        for expected, actual in frame_pairs
        if all(argument.role != "ARGM-WHEN" for argument in actual.arguments)
    ]
    assert len(pairs_without_new_role) > len(frame_pairs) / 3
    assert all(
        expected.arguments == actual.arguments for expected, actual in pairs_without_new_role
    )


def test_changing_style_logs_the_dropped_head_and_keeps_other_weights(
    source_archive, tmp_path, caplog
):
    release = corpora.write_framenet(tmp_path / "framenet", with_trees=False)
    model, _, _ = build(
        create_fine_tuning_config(source_archive, release / "train", style="framenet"),
        tmp_path / "run",
    )
    assert "its head `frames` (span style) is dropped" in caplog.text
    source_model = srl_syntax.load(source_archive).model
    assert (model.heads["frames"].style, list(model.heads)) == (
        "framenet",
        list(source_model.heads),
    )
    for name, tensor in source_model.state_dict().items():
        if name.startswith(("backbone.pretrained.", "heads.tags.", "heads.frames.encoder.")):
            assert torch.equal(model.state_dict()[name], tensor), name


@pytest.mark.slow
def test_general_roles_are_initialized_from_the_source_models_roles(source_archive, tmp_path):
    release = corpora.write_framenet(tmp_path / "framenet", with_trees=False)
    source_weights = srl_syntax.load(source_archive).model.heads["frames"].scorer.bilinear
    settings = {"model.general_roles": source_weights.size(2), "trainer.num_epochs": 60}

    def create_config():
        return create_fine_tuning_config(
            source_archive, release / "train", settings, style="framenet"
        )

    assert torch.equal(
        build(create_config(), tmp_path / "built")[0].heads["frames"].scorer.bilinear,
        source_weights,
    )
    archive = train(create_config(), tmp_path / "run")
    assert evaluate_from_archive(archive, str(release / "train"))["f1-measure-arguments"] >= 0.9


@pytest.mark.parametrize(("settings", "has_pseudo_labels"), [({}, True), ({"teacher": ""}, False)])
def test_source_model_supplies_pseudo_labels_unless_teacher_is_disabled(
    source_archive, new_roles_path, tmp_path, settings, has_pseudo_labels
):
    instances = build(
        create_fine_tuning_config(source_archive, new_roles_path, **settings), tmp_path
    )[2]
    assert [bool(get_example(instance).gold.dependencies) for instance in instances] == [
        has_pseudo_labels
    ] * 2


def test_fine_tuning_can_add_a_head_and_a_style(source_archive, tmp_path):
    corpus_names = ["toy_span", "toy_dependency"]
    arguments = {
        "corpus": corpus_names,
        "start_from": str(source_archive),
        "also": ["constituents", "tags"],
    }
    archive = train(experiment({"trainer.num_epochs": 1}, "transformer", **arguments), tmp_path)
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert {"validation_bracket-f1", "validation_toy_dependency-recall-overall"} <= metrics.keys()
    assert len(srl_syntax.load(archive).model.heads) == 5


@pytest.mark.parametrize("also", [[], ["tags", "dependencies"]])
def test_overrides_apply_to_the_source_models_heads_and_encoder(source_archive, tmp_path, also):
    overrides = {
        "model.heads.tags.weight": 7,
        "model.heads.dependencies.weight": 0,
        "model.heads.dependencies.encoder.recurrent_dropout": 0.25,
        "model.pretrained.dropout": 0.35,
    }
    config = experiment(overrides, "transformer", start_from=str(source_archive), also=also)
    model = build(config, tmp_path)[0]
    assert (model.heads["tags"].weight, model.heads["dependencies"].weight) == (7, 0)
    assert model.heads["dependencies"].encoder._recurrent_dropout == 0.25
    modules = model.backbone.pretrained.encoder.modules()
    assert {module.p for module in modules if isinstance(module, torch.nn.Dropout)} == {0.35}


def test_a_null_override_removes_a_head(source_archive, new_roles_path, tmp_path):
    model = build(
        create_fine_tuning_config(
            source_archive, new_roles_path, {"model.heads.dependencies": None}
        ),
        tmp_path,
    )[0]
    assert list(model.heads) == ["frames", "tags"]


def test_a_size_override_of_a_retained_head_is_reported(source_archive, new_roles_path, caplog):
    config = create_fine_tuning_config(
        source_archive, new_roles_path, {"model.heads.dependencies.encoder.hidden_size": 3}
    )
    prepare_config(config)
    assert config["model"]["heads"]["dependencies"]["encoder"]["hidden_size"] == 48
    assert "model.heads.dependencies.encoder.hidden_size=3 is ignored" in caplog.text


def test_an_override_of_another_type_replaces_the_source_models_module(
    source_archive, new_roles_path
):
    encoder = {"type": "highway_lstm", "hidden_size": 96}
    config = create_fine_tuning_config(source_archive, new_roles_path, {"model.encoder": encoder})
    prepare_config(config)
    assert config["model"]["encoder"].as_dict() == encoder


def test_labels_missing_from_the_vocabulary_raise(source_archive, new_roles_path, tmp_path):
    with pytest.raises(InputError, match="none of the roles in the data"):
        evaluate_from_archive(source_archive, str(new_roles_path))
    vocabulary = {"type": "from_files", "directory": str(tmp_path / "first/vocabulary")}
    build(experiment(tags=False), tmp_path / "first")
    overrides = {"train_data_path": str(new_roles_path), "vocabulary": vocabulary}
    with pytest.raises(InputError, match=r"new.jsonl:\d: the head frames cannot learn Do"):
        train(experiment(overrides, tags=False), tmp_path / "second")


def test_missing_or_non_srl_source_model_raises(new_roles_path, tmp_path):
    with pytest.raises(InputError, match=r"english: no such model to start from; .* one of: en"):
        build(create_fine_tuning_config("english", new_roles_path), tmp_path)
    with pytest.raises(ConfigurationError, match="has no SRL head"):
        build(create_fine_tuning_config(FORMAT_1 / "tagger.tar.gz", new_roles_path), tmp_path)


def test_fine_tuning_can_be_recovered(source_archive, tmp_path):
    data = FIXTURES / "dev.gold_conll"
    train(create_fine_tuning_config(source_archive, data, {"trainer.num_epochs": 1}), tmp_path)
    archive = train(
        create_fine_tuning_config(source_archive, data, {"trainer.num_epochs": 1}),
        tmp_path,
        recover=True,
    )
    assert len(srl_syntax.load(archive).label(list(read_corpus(data)))) == 10


def test_corpus_without_frames_is_allowed_only_with_another_corpus(
    source_archive, new_roles_path, tmp_path
):
    empty = tmp_path / "empty.jsonl"
    write_corpus([Sentence(("Der", "Hut"))], empty, "srl_jsonl")
    corpus = [{"train": str(new_roles_path), "dev": str(new_roles_path)}, {"train": str(empty)}]
    config = experiment(None, "transformer", corpus=corpus, start_from=str(source_archive))
    assert len(build(config, tmp_path / "run")[2]) == 3
    with pytest.raises(ConfigurationError, match=r"empty\.jsonl has no predicate to train on"):
        build(create_fine_tuning_config(source_archive, empty), tmp_path / "other")


def test_missing_corpus_error_omits_another_corpus_download_hint(source_archive, tmp_path):
    corpus = ["toy_span", {"train": "mine.jsonl"}]
    overrides = {"dataset_reader.source": "ask the toy shop"}
    with pytest.raises(InputError, match=r"mine\.jsonl: no such file or folder$"):
        build(
            experiment(overrides, "transformer", corpus=corpus, start_from=str(source_archive)),
            tmp_path,
        )
