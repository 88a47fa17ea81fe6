"""Contract tests that run over every architecture, with random weights."""

import copy
import random
import re
from dataclasses import replace

import pytest
import torch
from allennlp.data import Batch
from allennlp.nn.util import move_to_device

from srl_syntax.data import Constituent, ConstituentTree, DependencyTree, Frame, Sentence
from srl_syntax.models.heads.graph import GraphHead
from srl_syntax.modules.nn.precision import TrainingPrecision
from srl_syntax.predictors.json_predictor import SrlPredictor
from tests import support
from tests.models.test_graph import zero_biases
from tests.support import sentence_of

ARCHITECTURES = {
    "span": {},
    "span gcn": {"encoder": "gcn", "trees": "dependency"},
    "dependency gcn": {"corpus": "toy_dependency", "encoder": "gcn"},
    "span gcn over constituents": {"encoder": "gcn"},
    "span span_gcn crf": {"encoder": "span_gcn", "crf": True},
    "dependency tree_lstm": {"corpus": "toy_dependency", "encoder": "tree_lstm"},
    "tree span sa_lstm": {"model": "tree", "encoder": "sa_lstm"},
    "tree dependency": {"model": "tree", "corpus": "toy_dependency"},
    "k_order gcn": {
        "corpus": "toy_dependency",
        "encoder": "gcn",
        "pruning": "k_order",
        "overrides": {"model.pruner.k": 1},
    },
    "tree syn_rule gcn": {
        "model": "tree",
        "corpus": "toy_dependency",
        "encoder": "gcn",
        "pruning": "syn_rule",
    },
    "graph span": {
        "model": "graph",
        "overrides": {"model.distance_dim": 4, "model.role_cue_dim": 4},
    },
    "graph span tree_lstm constituent": {
        "model": "graph",
        "encoder": "tree_lstm",
        "pruning": "constituent",
    },
    "graph dependency sa_lstm k_order": {
        "model": "graph",
        "corpus": "toy_dependency",
        "encoder": "sa_lstm",
        "pruning": "k_order",
    },
    "SpanGCN": {"function": "span_gcn", "words": "glove"},
    "SpanGCN's bilstm": {"function": "span_gcn", "words": "scratch", "encoder": "bilstm"},
    "SpanGCN's gcn": {"function": "span_gcn", "words": "fasttext", "encoder": "gcn"},
    "span elmo": {"words": "elmo"},
    "span bert": {"words": "bert", "fine_tune": True},
    "transformer": {"function": "transformer", "words": "roberta", "model": "tree"},
    "marked": {"function": "transformer", "words": "roberta", "marked": True},
    "all heads, gcn over its own trees": {
        "function": "transformer",
        "words": "bert",
        "also": ["tags", "dependencies", "constituents"],
        "encoder": "gcn",
    },
}


class ModelHarness:
    """An untrained model with its reader, its training sentences and a labelling function."""

    def __init__(self, arguments, directory):
        self.model, self.reader, instances = support.build(
            support.experiment(**arguments), directory
        )
        if isinstance(head := self.model.heads["frames"], GraphHead):
            zero_biases(head)
        self.sentences = [sentence_of(instance) for instance in instances]
        self.has_tree = "constituents" in self.model.layer_heads
        self.label = SrlPredictor(
            self.model, self.reader, precision="fp32", tree=self.has_tree
        ).label

    def build_tensors(self, sentences):
        instances = [self.reader.text_to_instance(sentence) for sentence in sentences]
        for instance in instances:
            self.reader.apply_token_indexers(instance)
        batch = Batch(instances)
        batch.index_instances(self.model.vocab)
        return batch.as_tensor_dict()

    def compute_gradients(self, sentences):
        self.model.train().zero_grad()
        loss = self.model(**self.build_tensors(sentences))["loss"]
        loss.backward()
        self.model.eval()
        assert loss.isfinite()
        return {name: p.grad for name, p in self.model.named_parameters() if p.requires_grad}


@pytest.fixture(params=ARCHITECTURES, scope="module")
def arguments(request, tiny_encoders, vector_files):
    architecture = ARCHITECTURES[request.param]
    if architecture.get("words") in ("glove", "fasttext", "elmo"):
        architecture = {**architecture, "files": vector_files}
    directory = tiny_encoders.get(architecture.get("words"))
    return {**architecture, "words": str(directory)} if directory else architecture


@pytest.fixture(scope="module")
def harness(arguments, tmp_path_factory):
    return ModelHarness(arguments, tmp_path_factory.mktemp("model"))


def get_scores(sentences):
    frames = [frame for sentence in sentences for frame in sentence.frames]
    return [item.score for frame in frames for item in (frame, *frame.arguments)]


def assert_same_predictions(predicted, expected):
    assert predicted == expected
    assert get_scores(predicted) == pytest.approx(get_scores(expected), abs=1e-4)


def assert_finite_gradients(gradients):
    assert gradients
    assert [name for name, gradient in gradients.items() if gradient is None] == []
    assert [name for name, gradient in gradients.items() if not gradient.isfinite().all()] == []


def build_parsed_sentence(words, predicates):
    """Return a sentence with right-branching trees and an empty frame for each predicate index."""
    frames = [Frame(index) for index in predicates]
    chain = DependencyTree(tuple(range(len(words))), ("obj",) * len(words))
    phrases = [Constituent("NP", start, len(words)) for start in range(min(len(words), 5))]
    trees = {"dependencies": chain, "constituents": ConstituentTree(phrases) if words else None}
    return Sentence(tuple(words), frames, tags=("NN",) * len(words), **trees)


def test_every_parameter_gets_a_gradient(harness):
    gradients = harness.compute_gradients(harness.sentences)
    # A key or arc bias shifts all logits of a softmax equally, so its gradient can be zero.
    # The fixtures have no frame files, so no sense features or particles: see test_senses.py.
    zero_gradient_names = [name for name, gradient in gradients.items() if not gradient.any()]
    exempt_pattern = "key.bias|arc_attention._bias|senses.(cue_|particle)"
    assert [name for name in zero_gradient_names if not re.search(exempt_pattern, name)] == []


@pytest.mark.parametrize("words", [["Page", "4"], ["Hi"], []])
def test_batch_without_predicates_gives_every_parameter_a_finite_gradient(harness, words):
    gradients = harness.compute_gradients([build_parsed_sentence(words, [])])
    assert_finite_gradients(gradients)
    # Each word is a negative example for predicate identification. An empty sentence has none.
    assert any(gradient.any() for gradient in gradients.values()) == bool(words)


def test_tree_without_arcs_is_trained_on_and_labelled(harness):
    sentence = build_parsed_sentence(["Go"], [0])
    gradients = harness.compute_gradients([sentence])
    assert_finite_gradients(gradients)
    assert any(gradient.any() for gradient in gradients.values())
    (labelled,) = harness.label([sentence])
    assert [frame.index for frame in labelled.frames] == [0]
    assert all(0 <= score <= 1 for score in get_scores([labelled]))


@pytest.mark.parametrize("encoder", ["span_gcn", "gcn", "bilstm"])
def test_span_gcn_and_baselines_preserve_input_scale(encoder, tmp_path):
    """A saturating or normalizing layer would not propagate an input scaled by 1000."""
    harness = ModelHarness(
        {"function": "span_gcn", "words": "scratch", "encoder": encoder}, tmp_path
    )
    head, top_inputs = harness.model.heads["frames"], []
    head.top_encoders[-1].register_forward_pre_hook(lambda _, inputs: top_inputs.append(inputs[0]))
    harness.compute_gradients(harness.sentences)
    head.encoder.register_forward_hook(lambda _, __, states: 1000 * states)
    harness.compute_gradients(harness.sentences)
    assert top_inputs[-1].norm() > 100 * top_inputs[len(top_inputs) // 2 - 1].norm()


def test_predictions_are_batch_invariant(harness):
    batched = harness.label(harness.sentences)
    long_sentence = build_parsed_sentence(["owls"] * 60, [3, 50])
    assert_same_predictions(
        [harness.label([sentence])[0] for sentence in harness.sentences], batched
    )
    assert_same_predictions(
        harness.label([long_sentence, *harness.sentences[::-1]])[:0:-1], batched
    )


def test_chunking_predicates_does_not_change_predictions(harness, monkeypatch):
    unchunked = harness.label(harness.sentences)
    monkeypatch.setattr(harness.model.heads["frames"], "_max_cost", 1)
    assert_same_predictions(harness.label(harness.sentences), unchunked)


def test_each_predicate_is_labelled_separately(harness):
    tensors = [harness.build_tensors([build_parsed_sentence("abcd", [index])]) for index in (0, 2)]
    assert harness.model(**tensors[0])["loss"] != harness.model(**tensors[1])["loss"]
    separate = harness.label([build_parsed_sentence("abcd", [index]) for index in (0, 2)])
    assert [[frame.index for frame in sentence.frames] for sentence in separate] == [[0], [2]]
    (joint,) = harness.label([build_parsed_sentence("abcd", [0, 2])])
    assert [frame.index for frame in joint.frames] == [0, 2]
    # A graph head encodes the sentence once with all predicates marked, so they interact.
    if not isinstance(harness.model.heads["frames"], GraphHead):
        assert list(joint.frames) == [sentence.frames[0] for sentence in separate]
        assert get_scores([joint]) == pytest.approx(get_scores(separate), abs=1e-4)


def test_only_syntax_encoders_depend_on_tree_structure_and_labels(harness):
    sentence = build_parsed_sentence(["the", "cat", "ate", "fish"], [2])
    dependency_trees = [
        DependencyTree((2, 3, 0, 3), ("det", "nsubj", "root", "obj")),
        DependencyTree((3, 3, 0, 3), ("det", "nsubj", "root", "obj")),
        DependencyTree((2, 3, 0, 3), ("det", "obj", "root", "obj")),
    ]
    constituent_trees = [
        ConstituentTree([Constituent("S", 0, 4), Constituent(*phrase)])
        for phrase in (("NP", 0, 2), ("NP", 0, 3), ("VP", 0, 2))
    ]
    batches = (
        harness.build_tensors(
            [replace(sentence, dependencies=dependencies, constituents=constituents)]
        )
        for dependencies, constituents in zip(dependency_trees, constituent_trees, strict=True)
    )
    outputs = (harness.model(**batch) for batch in batches)
    # A parsing head's loss depends on the gold trees, so only the scores are compared then.
    is_loss_compared = not harness.model.layer_heads
    results = set()
    for output in outputs:
        loss = output["loss"].item() if is_loss_compared else None
        results.add((loss, *get_scores(output["labelled"])))
    head = harness.model.heads["frames"]
    assert len(results) == (3 if head.syntax_encoder and not harness.model.layer_heads else 1)


def test_predictions_do_not_depend_on_gold_labels(harness):
    unlabelled = [replace(s, frames=[Frame(f.index) for f in s.frames]) for s in harness.sentences]
    assert_same_predictions(harness.label(unlabelled), harness.label(harness.sentences))


def test_state_dict_round_trip_preserves_predictions(harness, arguments, tmp_path):
    restored = ModelHarness(arguments, tmp_path)
    for parameter in (p for p in restored.model.parameters() if p.requires_grad):
        torch.nn.init.normal_(parameter)
    torch.save(harness.model.state_dict(), tmp_path / "weights")
    restored.model.load_state_dict(torch.load(tmp_path / "weights"))
    assert_same_predictions(restored.label(harness.sentences), harness.label(harness.sentences))


def test_tensors_are_never_created_on_the_default_device(harness):
    sentences = [*harness.sentences[:8], replace(harness.sentences[8], frames=(), annotated=False)]
    expected, tensors = harness.label(sentences), harness.build_tensors(sentences)
    with torch.device("meta"):
        harness.model.train()(**tensors)["loss"].backward()
        predicted = list(harness.model.eval()(**tensors)["labelled"])
    assert_same_predictions(predicted, expected)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_mixed_precision_gives_nearly_the_same_loss(harness, device):
    model, losses = copy.deepcopy(harness.model).to(device).train(), []
    tensors = move_to_device(harness.build_tensors(harness.sentences[:6]), torch.device(device))
    for precision in ("fp32", "bf16"):
        model._training_precision = TrainingPrecision(precision)
        random.seed(0)
        torch.manual_seed(0)
        loss = model(**tensors)["loss"]
        loss.backward()
        losses.append(loss.item())
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.05)
    assert all(p.grad.isfinite().all() for p in model.parameters() if p.requires_grad)


@pytest.mark.gpu
def test_cuda_agrees_with_the_cpu(harness):
    on_gpu = SrlPredictor(
        copy.deepcopy(harness.model).cuda(), harness.reader, precision="fp32", tree=harness.has_tree
    )
    assert_same_predictions(on_gpu.label(harness.sentences), harness.label(harness.sentences))


def test_invisible_and_empty_words_are_labelled(harness):
    sentence = build_parsed_sentence(["Birds", "\u200b", "sing", "", "\u0361", "."], [2, 3])
    assert all(
        gradient.isfinite().all() for gradient in harness.compute_gradients([sentence]).values()
    )
    (labelled,) = harness.label([sentence])
    assert (labelled.words, len(labelled.frames)) == (sentence.words, 2)
    assert all(0 <= score <= 1 for score in get_scores([labelled]))


def test_very_long_sentence_is_not_truncated(harness):
    words = ["x" * 5000, *["unpronounceable"] * 1198, "sings"]
    request = {"words": words, "predicates": [1199], "pos": ["NN"] * 1200}
    request |= {"heads": list(range(1200)), "deprels": ["obj"] * 1200}
    request["tree"] = "".join(f"(S (NN {word})" for word in words) + ")" * 1200
    (verb,) = SrlPredictor(harness.model, harness.reader).predict_json(request)["verbs"]
    assert (verb["verb"], len(verb["tags"])) == ("sings", 1200)
