"""Constraints in the three models, and FrameNet's frames."""

from dataclasses import replace

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.common.checks import ConfigurationError
from allennlp.data import Batch

import srl_syntax
from srl_syntax.formats import read_corpus
from srl_syntax.modules.decoders import constrained_tags
from srl_syntax.modules.decoders.constraints import Constraints
from srl_syntax.predictors.json_predictor import SrlPredictor
from tests import corpora
from tests.models.test_graph import zero_biases
from tests.support import FIXTURES, build, experiment, sentence_of, train

ARCHITECTURES = [{"model": "sequence"}, {"model": "tree", "crf": True}, {"model": "graph"}]
ALL_CONSTRAINTS = dict.fromkeys(["unique_core", "continuations", "references"], True)


def boost_roles(model, roles):
    """Make an untrained model predict `roles` wherever it can, by raising their biases."""
    head = model.heads["frames"]
    is_graph = hasattr(head, "argument_candidates")
    if is_graph:
        zero_biases(head)
    label_names = (
        [r for r in head.labels if r not in ("V", "C-V")] if is_graph else ["O", *head.labels]
    )
    output_layer = [m for m in head.scorer.modules() if getattr(m, "bias", None) is not None][-1]
    with torch.no_grad():
        output_layer.bias[[label_names.index(role) for role in roles]] += 5
    return model.eval()


@pytest.mark.parametrize("corpus", ["toy_span", "toy_dependency"])
@pytest.mark.parametrize("cell", ARCHITECTURES, ids=lambda cell: cell["model"])
def test_decoding_satisfies_constraints_between_arguments(tmp_path, monkeypatch, cell, corpus):
    # Random weights nearly tie every path, which makes the exact search wide.
    monkeypatch.setattr(constrained_tags, "MAX_EDGES", 10**6)
    model, _, instances = build(experiment(corpus=corpus, **cell), tmp_path)
    constraints, batch = Constraints(**ALL_CONSTRAINTS), Batch(instances[:3]).as_tensor_dict()
    unconstrained = boost_roles(model, ["ARG0", "R-ARG1"]).label(instances[:3], ["frames"])
    assert not any(
        constraints.is_satisfied(frame.arguments) for s in unconstrained for frame in s.frames
    )
    model.heads["frames"].constraints = constraints
    with torch.device("meta"):
        frames = [frame for sentence in model(**batch)["labelled"] for frame in sentence.frames]
    assert all(frame.arguments and constraints.is_satisfied(frame.arguments) for frame in frames)
    assert all(0 < argument.score < 1 for frame in frames for argument in frame.arguments)


def test_coverage_metric_counts_gold_frames_that_violate_constraints(write, tmp_path):
    gold = (FIXTURES / "dev.gold_conll").read_text()
    data = write("data", gold.replace("(ARG1*", "(ARG0*", 1))
    overrides = {"train_data_path": str(data), "model.constraints.unique_core": True}
    model, _, instances = build(experiment(overrides), tmp_path)
    model.eval()(**Batch(instances).as_tensor_dict())
    frame_count = sum(len(sentence_of(instance).frames) for instance in instances)
    assert model.get_metrics(reset=True)["constraints-coverage"] == (frame_count - 1) / frame_count


@pytest.mark.parametrize("cell", ARCHITECTURES, ids=lambda cell: cell["model"])
def test_a_roleset_limits_the_numbered_roles(write, tmp_path, cell):
    rolesets = "".join(
        f'<roleset id="{lemma}.01"><aliases><alias>{lemma}</alias></aliases>'
        f'<roles><role n="{number}"/></roles></roleset>'
        for lemma, number in (("anneal", 0), ("quench", 1))
    )
    frames_directory = write("frames/smith.xml", f"<frameset>{rolesets}</frameset>").parent
    overrides = {
        "vocabulary.frame_files": str(frames_directory),
        "model.constraints.sense_roles": True,
    }
    model, reader, _ = build(experiment(overrides, tags=False, **cell), tmp_path)
    predictor = SrlPredictor(boost_roles(model, ["ARG1"]), reader)
    request = {"words": ["annealed", "quenched", "tempered", "steel"], "predicates": [0, 1, 2]}

    def predict_roles():
        return [
            {a["role"] for a in v["arguments"]} for v in predictor.predict_json(request)["verbs"]
        ]

    assert ["ARG1" in predicate_roles for predicate_roles in predict_roles()] == [False, True, True]
    boost_roles(model, ["ARGM-TMP"])
    assert predict_roles()[0] == {"ARGM-TMP"}


def test_sense_roles_constraint_requires_frame_files(tmp_path):
    with pytest.raises(ConfigurationError, match=r"set `vocabulary\.frame_files`"):
        build(experiment({"model.constraints.sense_roles": True}), tmp_path)


@pytest.mark.parametrize(
    "cell",
    [{"function": "span_gcn", "companion": "{stem}.trees"}, {"model": "graph", "tags": False}],
    ids=["span_gcn", "graph"],
)
def test_framenet_with_gold_and_predicted_frames(tmp_path, cell):
    release = corpora.write_framenet(tmp_path / "fndata-1.5")
    overrides = {"trainer.num_epochs": 40 if cell.get("model") == "graph" else 25}
    params = experiment(overrides, corpus="framenet15", path=str(release), words="scratch", **cell)
    params["validation_data_path"] = data = params["train_data_path"]
    archive = train(params, tmp_path / "run")
    assert evaluate_from_archive(archive, data)["f1-measure-arguments"] >= 0.9

    predicted_senses = {"model.senses": "predicted"}
    predictors = srl_syntax.load(archive), srl_syntax.load(archive, overrides=predicted_senses)
    gold = [sentence_of(instance) for instance in predictors[0]._dataset_reader.read(data)]
    frame_name = gold[0].frames[0].sense
    renamed = [replace(s, frames=[replace(f, sense=frame_name) for f in s.frames]) for s in gold]
    with_given_frames, predicted = (predictor.label(renamed) for predictor in predictors)
    frames = [f for sentence in with_given_frames for f in sentence.frames]
    assert {f.sense for f in frames} == {frame_name}
    assert {a.role for f in frames for a in f.arguments} == {
        a.role for a in gold[0].frames[0].arguments
    }
    unknown = replace(gold[0], frames=[replace(gold[0].frames[0], sense="Unheard_of")])
    assert not predictors[0].label([unknown])[0].frames[0].arguments
    assert predicted == predictors[1].label(gold)
    metrics = evaluate_from_archive(archive, data, cmd_overrides=predicted_senses)
    assert (
        metrics["sense-accuracy"] >= 0.9
        and metrics["syntax-predicted" if "companion" in cell else "syntax-none"] == 1
    )
    assert len(list(read_corpus(release / "dev"))) == len(gold) < len(list(read_corpus(release)))
