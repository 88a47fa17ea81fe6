import json

import pytest
import torch
from allennlp.data import Batch

import srl_syntax
from srl_syntax.data import DependencyTree, Frame, Sentence
from srl_syntax.formats import read_corpus
from srl_syntax.syntax.pruning import (
    compute_k_order_mask,
    compute_tree_distances,
    select_frequent_distances,
)
from tests.support import FIXTURES, build, experiment, random_heads, seeded, train

# She began to trade the art for money
EXAMPLE_TREE = DependencyTree((2, 0, 2, 3, 6, 4, 4, 7), ("dep",) * 8)


def get_ancestors(heads, word):
    """Return the 1-based indices of `word` and its ancestors, ending with the root 0."""
    return [word, *get_ancestors(heads, heads[word - 1])] if word else [0]


def prune_by_reference(heads, predicate, k):
    """Return the 1-based words that Algorithm 1 of Li et al. (2021) keeps, by brute force."""
    kept = set()
    current = predicate
    while current != 0:
        for word in range(1, len(heads) + 1):
            word_ancestors = get_ancestors(heads, word)
            if current in word_ancestors and word_ancestors.index(current) <= k:
                kept.add(word)
        current = heads[current - 1]
    return kept


def test_masks_and_distances_match_brute_force():
    for rng in seeded(300):
        heads = [
            head if rng.random() < 0.9 else 0 for head in random_heads(rng, rng.randint(1, 12))
        ]
        tree, predicate = DependencyTree(heads, ["dep"] * len(heads)), rng.randrange(len(heads))
        for k in (1, 2, 3):
            kept = {
                word + 1
                for word, keep in enumerate(compute_k_order_mask(tree, predicate, k))
                if keep
            }
            assert kept == prune_by_reference(heads, predicate + 1, k)
        predicate_ancestors = get_ancestors(heads, predicate + 1)
        for word, distance in enumerate(compute_tree_distances(tree, predicate), start=1):
            common = next(
                node for node in get_ancestors(heads, word) if node in predicate_ancestors
            )
            assert distance == (
                predicate_ancestors.index(common),
                get_ancestors(heads, word).index(common),
            )


def test_masks_and_distances_of_an_example_tree():
    keep_mask = compute_k_order_mask(EXAMPLE_TREE, 3, 1)
    assert [word for word, keep in enumerate(keep_mask) if not keep] == [4, 7]
    assert all(compute_k_order_mask(EXAMPLE_TREE, 3, 2))
    expected = [(2, 1), (2, 0), (1, 0), (0, 0), (0, 2), (0, 1), (0, 1), (0, 2)]
    assert compute_tree_distances(EXAMPLE_TREE, 3) == expected


def test_select_frequent_distances_by_count_or_coverage():
    counts = {(1, 1): 2, (0, 1): 7, (2, 1): 1}
    assert select_frequent_distances(counts, top=1) == {(0, 1)}
    assert select_frequent_distances(counts, coverage=0.7) == {(0, 1)}
    assert select_frequent_distances(counts, coverage=0.9) == {(0, 1), (1, 1)}
    assert select_frequent_distances(counts) == set(counts)


def test_k_order_equals_labelling_the_shortened_sentence(tmp_path):
    params = experiment(
        {"model.pruner.k": 1}, corpus="toy_dependency", encoder="gcn", pruning="k_order"
    )
    model, reader, _ = build(params, tmp_path)

    def predict_arguments(words, heads, predicate):
        tree = DependencyTree(heads, ["obj"] * len(words))
        sentence = Sentence(words, [Frame(predicate)], tags=["NN"] * len(words), dependencies=tree)
        instance = reader.text_to_instance(sentence)
        reader.apply_token_indexers(instance)
        return model.eval().label([instance], ["frames"])[0].frames[0].arguments

    full_arguments = predict_arguments(["the", "cat", "ate", "a", "fish"], [2, 3, 0, 5, 3], 2)
    pruned_arguments = predict_arguments(["cat", "ate", "fish"], [2, 0, 2], 1)
    assert pruned_arguments and [(a.role, a.start) for a in full_arguments] == [
        (a.role, (1, 2, 4)[a.start]) for a in pruned_arguments
    ]
    assert [a.score for a in full_arguments] == pytest.approx(
        [a.score for a in pruned_arguments], abs=1e-5
    )


def test_syntactic_rule_is_logged_and_stored_in_the_archive(tmp_path):
    overrides = {"model.pruner.top": 1, "trainer.num_epochs": 8}
    archive = train(experiment(overrides, corpus="toy_dependency", pruning="syn_rule"), tmp_path)
    gold = list(read_corpus(FIXTURES / "train.conllu"))

    def get_child_mask(sentences):
        """Return, for each argument, whether it is a child of its predicate."""
        pairs = ((s, frame) for s in sentences for frame in s.frames)
        return [s.dependencies.heads[a.start] == f.index + 1 for s, f in pairs for a in f.arguments]

    metrics = json.loads((tmp_path / "metrics.json").read_text())
    child_mask = get_child_mask(gold)
    assert metrics["training_pruning-coverage"] == sum(child_mask) / len(child_mask) < 1
    assert 0.4 < metrics["training_pruning-reduction"] < 0.8
    assert metrics["validation_syntax-gold"] == 1
    assert set(get_child_mask(srl_syntax.load(archive).label(gold))) == {True}


def test_positive_floor_allows_roles_on_pruned_words(tmp_path):
    overrides = {"model.pruner.top": 1, "model.pruner.floor": 0.1}
    model, _, instances = build(
        experiment(overrides, corpus="toy_dependency", pruning="syn_rule"), tmp_path
    )
    with torch.no_grad():
        model.heads["frames"].scorer.layers[-1].bias[0] = -100
    (labelled,) = model.eval()(**Batch(instances[:1]).as_tensor_dict())["labelled"]
    assert len(labelled.frames[0].arguments) == len(labelled)
