"""Arguments whose `score` is their training target."""

from dataclasses import replace

import pytest
from allennlp.data import Batch

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.dataset_readers.corpus_config import Corpus
from srl_syntax.errors import InputError
from tests.support import build, experiment

SENTENCE = Sentence(("Otters", "crack", "shells"))


def create_sentence(*arguments, style="span"):
    return replace(SENTENCE, frames=[Frame(1, "crack.01", arguments)], style=style)


def create_scored_sentence(score):
    return create_sentence(Argument("ARG0", 0, 1, score=score))


def compute_losses(directory, sentences, **arguments):
    model, reader, _ = build(experiment(tags=False, **arguments), directory)
    instances = list(map(reader.text_to_instance, sentences))
    for instance in instances:
        reader.apply_token_indexers(instance)
        instance.index_fields(model.vocab)
    return [
        model.eval()(**Batch([instance]).as_tensor_dict())["loss"].item() for instance in instances
    ]


def test_the_graph_loss_is_linear_in_the_score_down_to_zero(tmp_path):
    sentences = [create_scored_sentence(score) for score in (0.0, 0.5, 1.0, None)]
    overrides = {"model.argument_beam": 10}
    zero, half, one, unscored = compute_losses(
        tmp_path, sentences, model="graph", overrides=overrides
    )
    assert zero < one == unscored and half == pytest.approx((zero + one) / 2)


def test_scores_are_kept_when_a_head_word_has_two_roles(tmp_path):
    double_role = Argument("ARG1", 2, 3), Argument("ARG2", 2, 3)
    sentences = [
        create_sentence(Argument("ARG0", 0, 1, score=score), *double_role, style="dependency")
        for score in (0.0, 1.0)
    ]
    zero, one = compute_losses(tmp_path, sentences, model="graph", corpus="toy_dependency")
    assert zero < one


@pytest.mark.parametrize("model", ["sequence", "tree"])
def test_a_tagging_model_takes_score_zero_as_no_argument(tmp_path, model):
    sentences = [create_scored_sentence(0.0), create_sentence(), create_scored_sentence(1.0)]
    zero, absent, one = compute_losses(tmp_path, sentences, model=model)
    assert zero == absent != one


@pytest.mark.parametrize(("soft", "expected"), [(True, 0.0), (False, None)])
def test_only_a_soft_corpus_keeps_score_zero(soft, expected):
    (frame,) = Corpus(soft=soft).select_annotations(create_scored_sentence(0.0)).frames
    assert frame.arguments[0].score == expected


@pytest.mark.parametrize("score", [-0.5, 85.0])
def test_a_soft_score_must_be_a_probability(score):
    with pytest.raises(InputError, match=f"a score must be from 0 to 1, got {score}"):
        Corpus(soft=True).select_annotations(create_scored_sentence(score))
