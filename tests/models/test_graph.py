"""End-to-end tests of the graph model against reference equations."""

import pytest
import torch
from allennlp.data import Batch

from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.frames import FrameHead
from srl_syntax.models.heads.predicates import PredicateScores
from tests.modules import equations
from tests.support import build, experiment, randomized, sentence_of


def build_graph_model(directory, overrides=None, **arguments):
    model, _, instances = build(experiment(overrides, model="graph", **arguments), directory)
    return model.eval(), model.heads["frames"], instances


def zero_biases(head):
    """Zero the biases of `head`, with which an untrained graph head predicts no argument."""
    unary_layers = head.predicate_candidates.output, head.argument_candidates.output
    for layer in (*unary_layers, head.scorer.argument_term):
        torch.nn.init.zeros_(layer.bias)


def collect_arguments(sentences):
    return [(s, f, a) for s in sentences for f in s.frames for a in f.arguments]


def test_role_score_is_biaffine_plus_unary_terms_and_null_score_is_zero(tmp_path):
    model, head, instances = build_graph_model(tmp_path, {"model.max_width": 3})
    for module in (head.scorer, head.argument_candidates, head.predicate_candidates):
        randomized(module)
    states, labels = [], [role for role in head.labels if role not in ("V", "C-V")]
    head.encoder.register_forward_hook(lambda _, inputs, output: states.extend(output))
    labelled = model.label(instances[:6], ["frames"])
    for sentence, word_states in zip(labelled, states, strict=True):
        argument_states, word_count = head.as_argument(word_states).relu(), len(sentence)
        spans = [(i, j) for i in range(word_count) for j in range(i, min(i + 3, word_count))]
        span_embeddings = {
            s: equations.embed_span(head.argument_candidates, argument_states, *s) for s in spans
        }
        unary = {
            s: equations.score_unary(head.argument_candidates, span_embeddings[s]) for s in spans
        }
        beam = sorted(spans, key=unary.get, reverse=True)[: -(-4 * word_count // 5)]
        for _, frame, argument in collect_arguments([sentence]):
            span = argument.start, argument.end - 1
            predicate = head.as_predicate(word_states[frame.index]).relu()
            scores = (
                equations.score_biaffine(head.scorer, span_embeddings[span], predicate)
                + unary[span]
            )
            scores = scores + equations.score_unary(head.predicate_candidates, predicate)
            expected = scores[labels.index(argument.role)].exp() / (1 + scores.exp().sum())
            assert span in beam and argument.score == pytest.approx(expected.item(), abs=1e-4)
    assert len(collect_arguments(labelled)) > 10


def test_role_bonus_adds_arguments_without_changing_scores(tmp_path):
    predictions = []
    for bonus in (-1, 0, 2):
        torch.manual_seed(0)
        model, head, instances = build_graph_model(
            tmp_path / str(bonus), {"model.role_bonus": bonus}
        )
        zero_biases(head)
        rows = collect_arguments(model.label(instances[:6], ["frames"]))
        predictions.append(
            {(s.words, f.index, a.role, a.start, a.end): a.score for s, f, a in rows}
        )
    penalized, baseline, boosted = predictions
    assert len(penalized) < len(boosted) and (shared := baseline.keys() & boosted.keys())
    assert all(baseline[key] == boosted[key] for key in shared)


def test_state_dict_round_trips_when_model_is_a_submodule(tmp_path):
    source, target = (
        torch.nn.ModuleDict({"module": build_graph_model(tmp_path / name)[0]})
        for name in ("a", "b")
    )
    target.load_state_dict(randomized(source).state_dict())
    torch.testing.assert_close(target.state_dict(), source.state_dict())


def test_arguments_pruned_by_the_beam_count_as_false_negatives(tmp_path):
    model, _, instances = build_graph_model(
        tmp_path, {"model.max_width": 2, "model.argument_beam": 2}
    )
    model(**Batch(instances).as_tensor_dict())
    within_max_width = [
        a.end - a.start <= 2 for _, _, a in collect_arguments(map(sentence_of, instances))
    ]
    metrics = model.get_metrics(reset=True)
    assert (
        metrics["recall-arguments"]
        <= metrics["beam-recall-arguments"]
        == sum(within_max_width) / len(within_max_width)
        < 1
    )


def test_widen_beam_applies_only_in_evaluation_mode(tmp_path):
    model, head, instances = build_graph_model(
        tmp_path, {"model.argument_beam": 2, "model.widen_beam": 1.5}
    )
    longest, beam_sizes = max(instances, key=lambda instance: len(sentence_of(instance))), []
    head.scorer.register_forward_hook(lambda _, inputs, scores: beam_sizes.append(scores.size(1)))
    for training in (True, False):
        model.train(training)(**Batch([longest]).as_tensor_dict())
    assert beam_sizes == [ratio * len(sentence_of(longest)) for ratio in (2, 3)]


def test_predicted_predicates_are_limited_to_their_beam(tmp_path):
    model, head, instances = build_graph_model(tmp_path, {"model.predicates": "found"})
    torch.nn.init.constant_(head.predicate_candidates.output.bias, 100)
    assert all(len(s.frames) == -(-2 * len(s) // 5) for s in model.label(instances, ["frames"]))


def test_constituent_pruner_keeps_constituents_and_single_words(tmp_path):
    model, head, instances = build_graph_model(tmp_path, pruning="constituent")
    # Add a bonus quadratic in the span width, so that phrases outscore their words.
    head.argument_candidates.register_forward_hook(
        lambda _, __, scores: scores + 10 * torch.arange(1, scores.size(2) + 1) ** 2
    )
    predicted = collect_arguments(model(**Batch(instances).as_tensor_dict())["labelled"])

    def is_kept(sentence, start, end):
        return end == start + 1 or (start, end) in [
            c[1:] for c in sentence.constituents.constituents
        ]

    assert any(a.end - a.start > 1 for _, _, a in predicted)
    assert all(is_kept(sentence, a.start, a.end) for sentence, _, a in predicted)
    gold = list(map(sentence_of, instances))
    covered = [is_kept(s, a.start, a.end) for s, _, a in collect_arguments(gold)]
    keep_mask = [is_kept(s, i, j + 1) for s in gold for j in range(len(s)) for i in range(j + 1)]
    metrics = model.get_metrics(reset=True)
    assert metrics["pruning-coverage"] == sum(covered) / len(covered)
    assert metrics["pruning-reduction"] == keep_mask.count(False) / len(keep_mask)
    assert metrics["syntax-gold"] == 1


def test_a_word_pruner_masks_each_predicates_candidates(tmp_path):
    overrides = {"model.pruner.top": 1}
    model, head, instances = build_graph_model(
        tmp_path, overrides, corpus="toy_dependency", pruning="syn_rule"
    )
    torch.nn.init.constant_(head.argument_candidates.output.bias, 100)
    for sentence in model.label(instances, ["frames"]):
        for frame in sentence.frames:
            heads = enumerate(sentence.dependencies.heads)
            children = [word for word, head in heads if head == frame.index + 1]
            assert [argument.start for argument in frame.arguments] == children


@pytest.mark.parametrize(
    ("marked_fraction", "expected_scores"), [(1, set()), (0.5, {0.8}), (0.2, {1})]
)
def test_partial_predicate_annotation_lowers_the_threshold(
    tmp_path, marked_fraction, expected_scores
):
    _, head, instances = build_graph_model(tmp_path, {"model.marked_share": marked_fraction})
    batch, mask = Batch(instances[:1]).as_tensor_dict()["sentences"], torch.ones(1, 3) > 0
    predicate_scores = PredicateScores(
        EncodedBatch(None, mask, batch), torch.full((1, 3), 0.4).logit(), mask
    )
    assert {
        round(f.score, 4) for f in FrameHead.decode(head, predicate_scores, batch)[0]
    } == expected_scores
