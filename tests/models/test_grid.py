"""The cells of style x model x encoder x kind of tree x pruner."""

import itertools

import pytest
import torch
from allennlp.commands.evaluate import evaluate_from_archive
from allennlp.data import Batch

from tests.support import build, experiment, train

AXES = {
    "corpus": ["toy_span", "toy_dependency"],
    "model": ["sequence", "tree", "graph"],
    "encoder": ["none", "gcn", "sa_lstm", "tree_lstm", "span_gcn"],
    "trees": ["dependency", "constituent"],
    "pruning": ["none", "k_order", "syn_rule", "constituent"],
}
CELLS = [
    dict(zip(AXES, values, strict=True))
    for values in itertools.product(*AXES.values())
    if values[2:4] != ("none", "constituent")
]


def format_cell(cell):
    return " ".join(map(str, cell.values()))


def get_error(corpus, model, encoder, trees, pruning):
    if encoder == "span_gcn" and trees == "dependency":
        return "reads constituent trees only"
    if pruning in ("k_order", "syn_rule") and corpus == "toy_span":
        return "needs a corpus in dependency style"
    if pruning == "constituent" and corpus == "toy_dependency":
        return "needs a corpus in span style"
    if pruning == "constituent" and model != "graph":
        return "needs model='graph'"
    if pruning == "k_order" and trees == "constituent" and model != "graph":
        return "would break the encoder's constituent trees"
    return None


VALID = [cell for cell in CELLS if not get_error(**cell)]
# Each model, each style and each kind of tree.
SAMPLE = [
    "toy_span tree span_gcn constituent none",
    "toy_span graph gcn dependency constituent",
    "toy_dependency sequence tree_lstm dependency k_order",
    "toy_dependency graph gcn constituent syn_rule",
]


@pytest.mark.parametrize("cell", VALID, ids=format_cell)
def test_valid_cell_takes_a_training_step(tmp_path, cell):
    params = experiment(**cell)
    params["train_data_path"] = params.pop("validation_data_path")
    model, _, instances = build(params, tmp_path)
    batch = Batch(instances[:4]).as_tensor_dict()
    before = model.eval()(**batch)["loss"]
    model.train()(**batch)["loss"].backward()
    torch.optim.SGD(model.parameters(), 0.001).step()
    assert model.eval()(**batch)["loss"] < before


def test_invalid_cell_raises_its_error():
    # Evaluating Jsonnet is slow, so each reason is checked once for each model and pruner.
    samples = {(get_error(**cell), cell["model"], cell["pruning"]): cell for cell in CELLS}
    for (expected_error, _, _), cell in samples.items():
        if expected_error is None:
            continue
        with pytest.raises(RuntimeError, match=expected_error):
            experiment(**cell)


@pytest.mark.parametrize(
    "cell",
    [
        pytest.param(cell, marks=() if format_cell(cell) in SAMPLE else pytest.mark.whole_grid)
        for cell in VALID
    ]
    + [{"function": "span_gcn", "words": "scratch"}],
    ids=format_cell,
)
@pytest.mark.slow
def test_cell_learns_its_training_data(tmp_path, cell):
    params = experiment(**cell)
    params["validation_data_path"] = data = params["train_data_path"]
    archive = train(params, tmp_path)
    for predicates in ("given", "found"):
        overrides = {"model.predicates": predicates}
        metrics = evaluate_from_archive(archive, data, cmd_overrides=overrides)
        assert metrics["f1-measure-arguments"] >= 0.9
    assert ("pruning-reduction" in metrics) == (cell.get("pruning", "none") != "none")
