"""Each encoder compared with a reference implementation, and the contract of all encoders."""

import copy

import pytest
import torch
from allennlp.common import Lazy
from allennlp.data import Batch, Instance, Vocabulary

from srl_syntax.data import Constituent, ConstituentTree, DependencyTree
from srl_syntax.dataset_readers.tree_fields import WORD_LABEL, ConstituentField, DependencyField
from srl_syntax.modules.seq2seq_encoders.bilstm import BiLstm
from srl_syntax.modules.seq2seq_encoders.constituent import ConstituentEncoder
from srl_syntax.modules.seq2seq_encoders.highway_lstm import HighwayLstm
from srl_syntax.modules.seq2seq_encoders.sa_lstm import SaLstm
from srl_syntax.modules.seq2seq_encoders.span_gcn import DependencyGcn, SpanGcn
from srl_syntax.modules.seq2seq_encoders.syntactic_gcn import SyntacticGcn
from srl_syntax.modules.seq2seq_encoders.syntax_encoder import SyntaxEncoder
from srl_syntax.modules.seq2seq_encoders.tree_lstm import TreeLstm
from srl_syntax.modules.token_embedders.characters import CharacterEmbedder
from tests.modules import equations
from tests.support import random_heads, random_nested_ranges, randomized, seeded

DIM = 6
LABELS = {
    "relations": list("abc"),
    "constituents": [*"ABCD", WORD_LABEL],
    "characters": list("abcdef"),
}
VOCAB = Vocabulary(tokens_to_add=LABELS)
ENCODERS = {
    "bilstm": lambda: BiLstm(DIM, 4, num_layers=2),
    "highway_lstm": lambda: HighwayLstm(DIM, 4, num_layers=3, recurrent_dropout=0.1),
    "syntactic_gcn": lambda: SyntacticGcn(VOCAB, DIM, num_layers=2),
    "sa_lstm": lambda: SaLstm(VOCAB, DIM, 4),
    "tree_lstm": lambda: TreeLstm(VOCAB, DIM, 5),
    "span_gcn": lambda: SpanGcn(VOCAB, DIM),
    "dependency_gcn": lambda: DependencyGcn(VOCAB, DIM),
    **{
        f"constituent {inner.__name__}": lambda inner=inner: ConstituentEncoder(
            VOCAB, DIM, Lazy(inner), 2
        )
        for inner in (SyntacticGcn, DependencyGcn, SaLstm, TreeLstm)
    },
}


def build_random_tree_field(rng, length, tree_type):
    if tree_type == "dependency":
        heads = random_heads(rng, length) if rng.random() < 0.8 else (0,) * length
        return DependencyField(DependencyTree(heads, rng.choices("abc", k=length)))
    ranges = random_nested_ranges(rng, 0, length, chance=0.9)
    phrases = (Constituent(rng.choice("ABCD"), *extent) for extent in ranges)
    return ConstituentField(ConstituentTree((Constituent("TOP", 0, length), *phrases)))


def batch_trees(fields):
    batch = Batch([Instance({"trees": field}) for field in fields])
    batch.index_instances(VOCAB)
    return batch.as_tensor_dict()["trees"]


def build_random_batch(rng, lengths, encoder=None):
    """Return inputs with random padding values, a mask, and trees of the type `encoder` reads."""
    torch.manual_seed(rng.randrange(1000))
    mask = torch.arange(max(lengths)) < torch.tensor(lengths).unsqueeze(1)
    tree_type = getattr(encoder, "reads", "dependency")
    trees = batch_trees([build_random_tree_field(rng, length, tree_type) for length in lengths])
    return torch.randn(*mask.shape, DIM), mask, trees


def run_encoder(encoder, inputs, mask, trees):
    if isinstance(encoder, SyntaxEncoder):
        return encoder(inputs, mask, trees)
    return encoder(inputs, mask)


@pytest.fixture(params=ENCODERS)
def encoder(request):
    torch.manual_seed(0)
    return randomized(ENCODERS[request.param]()).eval()


def test_encoder_matches_its_equations_at_any_batch_index(encoder):
    for rng in seeded(20):
        lengths = [rng.randint(1, 8) for _ in range(4)]
        inputs, mask, trees = build_random_batch(rng, lengths, encoder)
        outputs = run_encoder(encoder, inputs, mask, trees)
        assert outputs.size(2) == encoder.get_output_dim()
        assert not outputs[~mask].any()
        for row, length in enumerate(lengths):
            is_node = trees["labels"][row] != 0
            tree = {name: column[row][is_node].tolist() for name, column in trees.items()}
            expected = equations.encode_sentence(encoder, inputs[row, :length], tree)
            torch.testing.assert_close(outputs[row, :length], expected, atol=1e-4, rtol=1e-4)


def test_every_parameter_gets_a_gradient_without_the_default_device(encoder):
    batch = build_random_batch(seeded(1)[0], [9, 3, 8, 9], encoder)
    with torch.device("meta"):
        run_encoder(encoder.train(), *batch).square().sum().backward()
    assert [name for name, p in encoder.named_parameters() if not p.grad.any()] == []


@pytest.mark.gpu
def test_cuda_output_matches_cpu_output(encoder):
    inputs, mask, trees = build_random_batch(seeded(1)[0], [7, 3], encoder)
    cuda_batch = inputs.cuda(), mask.cuda(), {name: t.cuda() for name, t in trees.items()}
    actual = run_encoder(copy.deepcopy(encoder).cuda(), *cuda_batch).cpu()
    torch.testing.assert_close(
        actual, run_encoder(encoder, inputs, mask, trees), atol=2e-3, rtol=2e-3
    )


def test_recurrent_dropout_loop_matches_the_fused_lstm():
    inputs, mask, _ = build_random_batch(seeded(1)[0], [7, 3])
    low_dropout_lstm = BiLstm(DIM, 4, 2, recurrent_dropout=1e-9)
    high_dropout_lstm = BiLstm(DIM, 4, recurrent_dropout=0.5)
    with torch.device("meta"):
        looped = low_dropout_lstm.train()(inputs, mask)
    torch.testing.assert_close(looped, low_dropout_lstm.eval()(inputs, mask))
    dropped, undropped = (
        high_dropout_lstm.train()(inputs, mask),
        high_dropout_lstm.eval()(inputs, mask),
    )
    # The first step has no earlier state to drop.
    torch.testing.assert_close(dropped[:, 0, :4], undropped[:, 0, :4])
    assert not torch.allclose(dropped[0, 1:, :4], undropped[0, 1:, :4])


def test_character_embedder_matches_word_by_word_reference():
    embedder = randomized(CharacterEmbedder(VOCAB, 5, 7, 3))
    words = [[2, 3, 4, 5, 6], [7], [2, 3], [7]]
    batch = torch.tensor([word + [0] * (6 - len(word)) for word in words]).view(2, 2, 6)
    for word, actual in zip(words, embedder(batch).flatten(0, 1), strict=True):
        features = embedder.convolution(embedder.embedding(torch.tensor(word)).T).T.relu()
        states = equations.run_bilstm(embedder.lstm, features)
        torch.testing.assert_close(actual, torch.cat([states[-1, :3], states[0, 3:]]))


@pytest.mark.parametrize("name", ["syntactic_gcn", "dependency_gcn", "sa_lstm", "tree_lstm"])
def test_encoder_matches_its_equations_on_a_very_deep_tree(name):
    torch.manual_seed(0)
    length = 2000
    encoder = randomized(ENCODERS[name]()).eval()
    inputs = torch.randn(1, length, DIM)
    # A chain, in which the head of each word is the previous word.
    labels = seeded(1)[0].choices("abc", k=length)
    trees = batch_trees([DependencyField(DependencyTree(tuple(range(length)), labels))])
    tree = {key: tensor[0].tolist() for key, tensor in trees.items()}
    assert tree["heads"] == list(range(-1, length - 1))
    with torch.no_grad():
        outputs = encoder(inputs, torch.ones(1, length) > 0, trees)
        expected = equations.encode_sentence(encoder, inputs[0], tree)
    torch.testing.assert_close(outputs[0], expected, atol=1e-4, rtol=1e-4)


def test_constituent_field_lists_nodes_depth_first():
    phrases = [("TOP", 0, 3), ("S", 0, 3), ("NP-SBJ=1", 0, 1), ("VP", 1, 3), ("-LRB-", 2, 3)]
    field = ConstituentField(ConstituentTree([Constituent(*phrase) for phrase in phrases]))
    assert field.human_readable_repr() == {
        "labels": ["S", "NP", WORD_LABEL, "VP", WORD_LABEL, "-LRB-", WORD_LABEL],
        "heads": [-1, 0, 1, 0, 3, 3, 5],
        "firsts": [0, 0, 0, 1, 1, 2, 2],
        "lasts": [2, 0, 0, 2, 1, 2, 2],
        "phrases": [1, 1, 0, 1, 0, 1, 0],
    }
