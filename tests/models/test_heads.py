"""Several heads and several corpora in one model."""

import json
from collections import Counter
from dataclasses import replace

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch
from allennlp.modules.seq2seq_encoders import PassThroughEncoder

import srl_syntax
from srl_syntax.data import Frame, Sentence
from srl_syntax.dataset_readers.corpus_config import Corpus
from srl_syntax.dataset_readers.fields import get_example
from srl_syntax.dataset_readers.samplers import CostBatchSampler
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus, write_corpus
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.models.encoded import EncodedBatch
from srl_syntax.models.heads.charts import NO_LABEL, get_span_labels
from tests import corpora
from tests.support import FIXTURES, build, experiment, randomized, train

SPANS, DEPENDENCY_CORPUS = FIXTURES / "train.gold_conll", FIXTURES / "train.conllu"
LAYERS = ["tags", "dependencies", "constituents"]
# A tiny random encoder distinguishes few words, so these models also train word embeddings.
WITH_WORDS = {
    "dataset_reader.token_indexers": {"tokens": {"type": "single_id"}},
    "model.text_field_embedder": {"token_embedders": {"tokens": {"embedding_dim": 64}}},
    "model.initializer": {"regexes": [["embedder_tokens", {"type": "normal", "std": 2}]]},
    "trainer.moving_average": None,
}
TEXT = "The farmer sold the horse on Friday."


@pytest.fixture(scope="module")
def build_config(tiny_encoders):
    def build_config(overrides=None, **arguments):
        return experiment(overrides, "transformer", words=str(tiny_encoders["bert"]), **arguments)

    return build_config


def build_corpus_config(path, **settings):
    return {"train": str(path), "dev": str(path), **settings}


@pytest.fixture(scope="module")
def archive(build_config, tmp_path_factory):
    """Train span SRL over predicted trees, dependency SRL, FrameNet and three syntax heads."""
    directory = tmp_path_factory.mktemp("joint")
    release = corpora.write_framenet(directory / "framenet", with_trees=False)
    corpus_configs = [
        build_corpus_config(SPANS),
        build_corpus_config(DEPENDENCY_CORPUS, name="heads", style="dependency", layers=["frames"]),
        {"name": "framenet15", "folder": str(release), "dev": "train"},
    ]
    overrides = WITH_WORDS | {"trainer.num_epochs": 14}
    params = build_config(
        overrides, corpus=corpus_configs, model="tree", also=LAYERS, encoder="gcn"
    )
    return train(params, directory / "run")


def test_each_task_is_learned_and_has_its_metric(archive):
    metrics = json.loads(archive.with_name("metrics.json").read_text())
    metric_names = [f"{corpus}f1-measure-arguments" for corpus in ("", "heads-", "framenet15-")]
    scores = {
        n: metrics[f"best_validation_{n}"] for n in [*metric_names, "accuracy", "LAS", "bracket-f1"]
    }
    assert min(scores.values()) > 0.6, scores
    assert metrics["best_validation_syntax-predicted"] == 1
    assert metrics["best_validation_trees-from-head"] == 1
    epochs = sorted(archive.parent.glob("metrics_epoch_*"), key=lambda p: int(p.stem[14:]))
    validation_f1s = [
        json.loads(path.read_text())["validation_f1-measure-overall"] for path in epochs
    ]
    assert metrics["best_epoch"] == validation_f1s.index(max(validation_f1s))


def test_raw_text_gets_roles_and_syntax_from_one_encoder_call(archive):
    labeller, encoder_calls = srl_syntax.load(archive, precision="fp32"), []
    labeller.model.backbone.pretrained.encoder.register_forward_hook(
        lambda *_: encoder_calls.append(1)
    )
    result = labeller.predict(TEXT)
    assert len(encoder_calls) == 1 and result["syntax"] == "predicted" and "tree" not in result
    assert [len(result[key]) for key in ("pos", "heads", "deprels")] == [8] * 3
    assert [verb["sense"] for verb in result["verbs"]] == ["sell.01"]
    assert srl_syntax.load(archive, tree=True).predict(TEXT)["tree"].startswith("(TOP")


def test_frames_option_selects_the_srl_head(archive, cli):
    (gold, *_) = read_corpus(corpora.SPANS)
    request = {"words": gold.words, "predicates": [gold.frames[0].index]}
    (verb,) = srl_syntax.load(archive, frames="framenet15").predict_json(request)["verbs"]
    assert verb["sense"] == gold.frames[0].stem.title()
    (verb,) = srl_syntax.load(archive, frames="heads").predict(TEXT)["verbs"]
    assert {argument["end"] - argument["start"] for argument in verb["arguments"]} == {1}
    status, _, errors = cli("label", "--model", archive, "--frames", "other", TEXT)
    assert status == 1 and "it has: frames, framenet15, heads" in errors


def test_a_file_is_scored_by_the_head_in_its_style(archive):
    metrics = evaluate_from_archive(
        archive, str(DEPENDENCY_CORPUS), cmd_overrides={"dataset_reader.style": None}
    )
    trained = json.loads(archive.with_name("metrics.json").read_text())
    assert metrics["f1-measure-overall"] == trained["best_validation_heads-f1-measure-overall"]


def test_model_with_syntax_heads_works_as_a_parser(archive, cli):
    status, output, _ = cli("parse", corpora.SPANS, "-", "--parser", archive)
    first = json.loads(output.splitlines()[0])
    assert (status, first["syntax"]) == (0, "predicted") and {"heads", "tree"} <= first.keys()


@pytest.mark.parametrize(
    ("also", "source", "syntax"), [([], "file", "gold"), (LAYERS, "head", "predicted")]
)
@pytest.mark.parametrize("encoder", ["gcn", "span_gcn"])
def test_metrics_report_the_tree_source(build_config, tmp_path, encoder, also, source, syntax):
    model, _, instances = build(build_config(also=also, encoder=encoder), tmp_path)
    model.eval()(**Batch(instances[:4]).as_tensor_dict())
    metrics = model.get_metrics(reset=True)
    assert metrics[f"trees-from-{source}"] == metrics[f"syntax-{syntax}"] == 1


def compute_gradient_norms(model, instances):
    model.train().zero_grad()
    torch.manual_seed(0)
    model(**Batch(instances).as_tensor_dict())["loss"].backward()
    return {
        name: sum(p.grad.abs().sum().item() for p in h.parameters())
        for name, h in model.heads.items()
    }


def test_head_loss_is_weighted_and_uses_only_corpora_with_its_layer(build_config, tmp_path):
    corpus_configs = [
        build_corpus_config(SPANS, layers=["frames"]),
        build_corpus_config(DEPENDENCY_CORPUS, layers=["tags"]),
    ]
    config = build_config(
        {"model.training_precision": "fp32"}, corpus=corpus_configs, also=["tags"]
    )
    model, _, instances = build(config, tmp_path)
    srl_norms, tagging_norms = (
        compute_gradient_norms(model, instances[:5]),
        compute_gradient_norms(model, instances[-5:]),
    )
    assert (
        srl_norms["frames"] > 0 == srl_norms["tags"]
        and tagging_norms["tags"] > 0 == tagging_norms["frames"]
    )
    model.heads["tags"].weight = 3
    assert compute_gradient_norms(model, instances[-5:])["tags"] == pytest.approx(
        3 * tagging_norms["tags"], rel=1e-4
    )


@pytest.mark.parametrize("factorization", ["sequence", "tree", "graph"])
def test_partially_annotated_corpus_has_no_negative_predicates(
    build_config, tmp_path, factorization
):
    corpus_configs = [build_corpus_config(SPANS), build_corpus_config(SPANS, all_predicates=False)]
    model, _, instances = build(build_config(corpus=corpus_configs, model=factorization), tmp_path)
    head = model.heads["frames"]
    for instance, has_negatives in ((instances[0], True), (instances[44], False)):
        gold = Batch([instance]).as_tensor_dict()["sentences"].gold
        mask = torch.ones(1, len(gold[0]), dtype=torch.bool)
        scores = head(
            EncodedBatch(
                torch.randn(*mask.shape, head.word_dim), mask, gold, given_predicates=[None]
            )
        )
        (logit_gradients,) = torch.autograd.grad(head.loss(scores, gold), scores.logits)
        assert (logit_gradients > 0).any() == has_negatives and logit_gradients[
            0, gold[0].frames[0].index
        ] < 0


def test_corpora_are_sampled_in_proportion_to_their_weights(build_config, tmp_path):
    corpus_configs = [
        build_corpus_config(SPANS, weight=2),
        build_corpus_config(SPANS, name="rare", weight=0.25),
    ]
    _, _, instances = build(build_config(corpus=corpus_configs), tmp_path)
    epochs = [
        [index for batch in CostBatchSampler().get_batch_indices(instances) for index in batch]
        for _ in range(2)
    ]
    assert Counter(get_example(instances[i]).corpus.name for i in epochs[0]) == {"": 88, "rare": 11}
    assert set(epochs[0]) != set(epochs[1])
    sentences = (Sentence(("a",), [Frame(0, sense)]) for sense in ("lay.01", "lay_off.02"))
    assert list(map(Corpus(weight=0.3, phrasal_weight=2).get_weight, sentences)) == [0.3, 2]


def test_syntax_head_losses_match_reference_equations(build_config, tmp_path):
    model, _, instances = build(build_config(also=LAYERS), tmp_path)
    gold = Batch(instances[:1]).as_tensor_dict()["sentences"].gold
    mask, (sentence,) = torch.ones(1, len(gold[0]), dtype=torch.bool), gold
    encoded = EncodedBatch(torch.randn(*mask.shape, model.backbone.dim), mask, gold)
    tag_head, dependency_head, constituent_head = (
        randomized(model.heads[layer]).eval() for layer in LAYERS
    )

    def assert_loss(head, scores, logits_and_targets):
        expected = -sum(logits.log_softmax(0)[target] for logits, target in logits_and_targets)
        torch.testing.assert_close(head.loss(scores, gold), expected)

    scores = tag_head(encoded)
    assert_loss(tag_head, scores, zip(scores[0], map(tag_head.ids.get, sentence.tags), strict=True))
    scores, tree = dependency_head(encoded), sentence.dependencies
    relations = dependency_head.tag_bilinear(
        scores.head_vectors[0, list(tree.heads)], scores.dependent_vectors[0]
    )
    targets = [*tree.heads, *map(dependency_head.ids.get, tree.relations)]
    assert_loss(dependency_head, scores, zip([*scores.arcs[0], *relations], targets, strict=True))
    scores, chains = constituent_head(encoded), get_span_labels(sentence.constituents)
    targets = [
        constituent_head.ids[chains.get(tuple(span), NO_LABEL)] for span in scores.spans[0].tolist()
    ]
    assert_loss(constituent_head, scores, zip(scores.logits[0], targets, strict=True))


def test_head_without_training_data_is_rejected(build_config, tmp_path):
    write_corpus(
        (replace(s, tags=None, constituents=None) for s in read_corpus(SPANS)),
        path := tmp_path / "a",
        "srl_jsonl",
    )
    with pytest.raises((ConfigurationError, InputError), match="the training data has no tags"):
        build(build_config(corpus=build_corpus_config(path), also=["tags"]), tmp_path)


def test_a_transformer_decodes_with_the_constraints(build_config, tmp_path):
    model, reader, _ = build(build_config({"model.max_width": 1}), tmp_path)
    head = model.heads["frames"]
    head.scorer.register_forward_hook(lambda _, __, scores: torch.randn_like(scores))
    torch.nn.init.constant_(head.argument_candidates.output.bias, 100)
    request = {"words": ["a"] * 60, "predicates": [2]}
    (verb,) = Labeller(model, reader).predict_json(request)["verbs"]
    roles = [argument["role"] for argument in verb["arguments"]]
    numbered = [role for role in roles if role[-1].isdigit() and role.startswith("ARG")]
    assert len(roles) > 30 and len(numbered) == len(set(numbered))
    assert all(role[2:] in roles for role in roles if role[:2] in ("C-", "R-"))


def test_each_marked_predicate_is_encoded_separately(build_config, tmp_path):
    model, reader, _ = build(build_config(marked=True), tmp_path)
    backbone, backbone_inputs = model.eval().backbone, []
    marked = backbone(None, [["a", "\u00ab", "b", "\u00bb", "c"]], 5)
    torch.testing.assert_close(
        backbone.embed_marked([["a", "b", "c"]], [1], 3), marked[:, [0, 2, 4]]
    )
    backbone.register_forward_pre_hook(
        lambda _, inputs: backbone_inputs.extend(map("".join, inputs[1]))
    )
    Labeller(model, reader).predict_json({"words": ["a", "b"], "predicates": [0, 1]})
    assert backbone_inputs == ["ab", "\u00aba\u00bbb", "a\u00abb\u00bb"]


def test_added_syntax_is_zero_initialized_and_trainable(build_config, tmp_path):
    config = build_config({"model.add_syntax": True}, encoder="span_gcn")
    model, _, instances = build(config, tmp_path)
    head, batch, outputs = model.eval().heads["frames"], Batch(instances[:4]).as_tensor_dict(), {}
    head.top_encoders.append(PassThroughEncoder(head.state_dim))
    for name in ("encoder", "syntax_encoder", "top_encoders.0"):
        module = head.get_submodule(name)
        module.register_forward_hook(
            lambda _, __, output, name=name: outputs.update({name: output})
        )
    model(**batch)["loss"].backward()
    torch.testing.assert_close(outputs["top_encoders.0"], outputs["encoder"])
    assert head.addend.weight.grad.any()
    weight = torch.nn.init.normal_(head.addend.weight)
    model(**batch)
    expected = outputs["encoder"] + outputs["syntax_encoder"] @ weight.T
    mask = outputs["encoder"].any(dim=-1)
    torch.testing.assert_close(outputs["top_encoders.0"][mask], expected[mask])


def test_random_trees_are_deterministic_and_reported_in_metrics(build_config, tmp_path, cli):
    cli("parse", SPANS, path := tmp_path / "a", "--parser", "random")
    assert cli("parse", SPANS, "-", "--parser", "random")[1] == path.read_text()
    model, _, instances = build(
        build_config(corpus=build_corpus_config(path), encoder="gcn"), tmp_path
    )
    model.eval()(**Batch(instances[:4]).as_tensor_dict())
    assert model.get_metrics(reset=True)["syntax-random"] == 1
