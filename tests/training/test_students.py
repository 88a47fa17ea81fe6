"""`start_from` with `words`: distillation into a student with another encoder."""

import runpy
import shutil
from types import SimpleNamespace

import pytest
import torch
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch

import srl_syntax
from srl_syntax.dataset_readers.fields import get_example
from srl_syntax.formats import read_corpus
from srl_syntax.models.distillation import FeatureDistillation
from tests.docs.pages import extract_commands, write_example_files
from tests.released.test_released import FORMAT_1
from tests.support import FIXTURES, ROOT, build, experiment, train

SENTENCES = [("The", "cook", "salted", "the", "stew"), ("Rain", "fell")]


@pytest.fixture(scope="module")
def teacher_archive(tuned_archive):
    return tuned_archive


@pytest.fixture
def create_student_config(tiny_encoders):
    def create_config(teacher_archive, overrides=None, **arguments):
        arguments |= {"start_from": str(teacher_archive), "words": str(tiny_encoders["roberta"])}
        return experiment(overrides, "transformer", **arguments)

    return create_config


def compute_hidden_states(model, sentences):
    return torch.cat([model.backbone(None, [words], len(words))[0] for words in sentences])


@pytest.mark.parametrize("is_cached", [False, True])
def test_loss_is_the_relative_squared_distance_from_the_teacher(
    teacher_archive, tmp_path, is_cached
):
    model = srl_syntax.load(teacher_archive, precision="fp32").model
    targets = compute_hidden_states(model, SENTENCES).detach()
    distillation = FeatureDistillation(model, weight=3, cache=str(tmp_path) if is_cached else None)
    # Halving the target gives a loss of 1/4 for each of the seven words.
    assert distillation.compute_loss(targets / 2, SENTENCES).item() == pytest.approx(
        3 * 7 / 4, rel=0.02
    )
    assert distillation.compute_loss(targets, SENTENCES).item() == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("is_cached", [False, True])
def test_autocast_does_not_affect_the_teacher(tmp_path, is_cached):
    model = srl_syntax.load("en-small", precision="fp32").model
    hidden_states = compute_hidden_states(model, SENTENCES).detach() / 2
    distillation = FeatureDistillation(model, cache=str(tmp_path) if is_cached else None)
    with torch.autocast("cpu", torch.bfloat16):
        mixed = distillation.compute_loss(hidden_states, SENTENCES)
    assert mixed.item() == pytest.approx(
        FeatureDistillation(model).compute_loss(hidden_states, SENTENCES).item(), rel=1e-3
    )


def test_teacher_encodes_a_cached_sentence_once(teacher_archive, tmp_path):
    model = srl_syntax.load(teacher_archive, precision="fp32").model
    encoded_sentences = []
    model.backbone.register_forward_pre_hook(lambda _, inputs: encoded_sentences.extend(inputs[1]))
    for sentences in (SENTENCES[:1], SENTENCES, SENTENCES[::-1]):
        hidden_states = torch.zeros(sum(map(len, sentences)), model.backbone.dim)
        FeatureDistillation(model, cache=str(tmp_path)).compute_loss(hidden_states, sentences)
    assert encoded_sentences == SENTENCES


def test_student_heads_are_initialized_from_the_teacher(
    teacher_archive, create_student_config, tmp_path
):
    model, _, _ = build(create_student_config(teacher_archive), tmp_path)
    teacher_weights = srl_syntax.load(teacher_archive).model.heads.state_dict()
    assert list(model.heads) == ["frames", "tags"]
    for name, tensor in model.heads.state_dict().items():
        assert torch.equal(tensor, teacher_weights[name]), name


def test_teacher_hidden_states_have_no_dropout(teacher_archive, create_student_config, tmp_path):
    distillation = build(create_student_config(teacher_archive), tmp_path)[0].train().imitation
    teacher_states = compute_hidden_states(
        srl_syntax.load(teacher_archive, precision="fp32").model, SENTENCES
    )
    assert distillation.compute_loss(teacher_states, SENTENCES) < 0.1


def test_distillation_loss_applies_only_to_corpora_with_imitate(
    teacher_archive, create_student_config, tmp_path
):
    losses = {}
    for imitate in (True, False):
        corpus = {"name": "toy_span", "imitate": imitate}
        config = create_student_config(
            teacher_archive, {"model.imitation.weight": 1e6}, corpus=corpus
        )
        model, _, instances = build(config, tmp_path / str(imitate))
        batch = Batch(instances[:4])
        batch.index_instances(model.vocab)
        losses[imitate] = model.train()(**batch.as_tensor_dict())["loss"].item()
    assert losses[False] < 1e3 < losses[True]


def test_student_approximates_the_teacher_and_loads_without_it(
    teacher_archive, create_student_config, tmp_path
):
    archive_copy = shutil.copy(teacher_archive, tmp_path / "teacher.tar.gz")
    overrides = {"trainer.num_epochs": 15, "trainer.optimizer.lr": 0.01}
    train(create_student_config(archive_copy, overrides), tmp_path / "run")
    archive = train(create_student_config(archive_copy, overrides), tmp_path / "run", recover=True)
    archive_copy.unlink()
    student, teacher = srl_syntax.load(archive), srl_syntax.load(teacher_archive)
    gold = list(read_corpus(FIXTURES / "train.gold_conll"))
    student_states, teacher_states = (
        compute_hidden_states(labeller.model, [sentence.words for sentence in gold])
        for labeller in (student, teacher)
    )
    assert torch.cosine_similarity(student_states, teacher_states).mean() > 0.6

    # A model fine-tuned from the student keeps its encoder and has no teacher.
    config = experiment(None, "transformer", start_from=str(archive))
    fine_tuned, _, _ = build(config, tmp_path / "fine_tuned")
    assert fine_tuned.imitation is None
    assert torch.allclose(
        compute_hidden_states(fine_tuned.eval(), [gold[0].words]),
        student_states[: len(gold[0])],
        atol=1e-4,
    )


def test_continued_distillation_keeps_the_student_encoder_and_reduces_the_loss(
    teacher_archive, create_student_config, tmp_path
):
    first = train(
        create_student_config(teacher_archive, {"trainer.num_epochs": 1}), tmp_path / "first"
    )
    config = experiment(None, "transformer", start_from=str(first), teacher=str(teacher_archive))
    second, _, _ = build(config.duplicate(), tmp_path / "built")
    student_states, teacher_states = (
        compute_hidden_states(srl_syntax.load(archive, precision="fp32").model, SENTENCES)
        for archive in (first, teacher_archive)
    )
    assert torch.allclose(
        compute_hidden_states(second.eval(), SENTENCES), student_states, atol=1e-4
    )
    assert (
        second.imitation.compute_loss(teacher_states, SENTENCES)
        < 0.1
        < second.imitation.compute_loss(student_states, SENTENCES)
    )

    final_states = compute_hidden_states(
        srl_syntax.load(train(config, tmp_path / "second")).model, SENTENCES
    )
    assert second.imitation.compute_loss(final_states, SENTENCES) < second.imitation.compute_loss(
        student_states, SENTENCES
    )


def test_teacher_with_another_output_size_raises(teacher_archive, tmp_path):
    config = experiment(None, "transformer", start_from="en-small", teacher=str(teacher_archive))
    with pytest.raises(ConfigurationError, match="must name a student of"):
        build(config, tmp_path)


def test_source_model_without_projection_cannot_be_distilled(create_student_config, tmp_path):
    with pytest.raises(ConfigurationError, match="its encoder cannot be replaced"):
        build(create_student_config(FORMAT_1 / "sequence.tar.gz"), tmp_path)


def test_distillation_guide_commands_run(
    cli, teacher_archive, tiny_encoders, tmp_path, monkeypatch
):
    cli("init", tmp_path)
    monkeypatch.chdir(tmp_path)
    write_example_files(page := ROOT / "docs/distilling.md", tmp_path)
    shutil.copytree("fixtures", "data/ewt")
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt").write_text("Rain fell.\n\nThe farmer sold the zebra on Friday.\n")
    labelling, training, inference = (words[1:] for words in extract_commands(page))
    assert cli(*("en-small" if word == "en-large" else word for word in labelling))[0] == 0

    def create_config():
        overrides = {"model.pretrained.model_name": str(tiny_encoders["roberta"])}
        overrides |= {
            "model.start_from": str(teacher_archive),
            "data_loader.batch_sampler.least_batches": 1,
        }
        return Params.from_file(training[1], overrides | {"trainer.num_epochs": 1})

    annotation = get_example(build(create_config(), tmp_path / "built")[2][-1]).gold
    assert annotation.words[-4] == "zebra" and 0 < annotation.frames[0].arguments[0].score < 1
    assert annotation.frames == list(read_corpus("labelled.jsonl"))[-1].frames != ()
    assert (annotation.tags[-4], annotation.lemmas[2], annotation.dependencies.heads[1]) == (
        "NN",
        "sell",
        3,
    )
    train(create_config(), training[-1])
    assert cli(*inference)[0] == 0 and list(tmp_path.glob("data/features/*"))
    assert "pos" in srl_syntax.load(inference[2]).predict("Rain fell.")


def test_uncertainty_sampling_selects_the_least_confident_fraction():
    def create_result(text, *scores):
        verbs = [{"arguments": [{"score": score} for score in scores]}]
        return {"sentence": text, "words": text.split(), "verbs": verbs}

    results = (
        create_result("a b c", 1.0),
        create_result("d e f", 0.6),
        create_result("g\nh i", 0.7, 0.7),
        create_result("j"),
    )
    labeller = SimpleNamespace(predict_document=lambda _: results)
    script = runpy.run_path(str(ROOT / "scripts/doubtful_sentences.py"))
    assert list(script["select_uncertain_sentences"](labeller, "", 0.8)) == ["g h i", "d e f"]
