from zlib import crc32

import pytest
import torch

from srl_syntax.lexicon import Candidate, Lexicon
from srl_syntax.models.heads.role_features import RoleCues, get_role_features
from srl_syntax.models.heads.senses import SenseScores
from tests.support import randomized

LEXICON = Lexicon(
    "span",
    senses={
        "ferry.01": {"roles": {"0": "boat owner", "2": "far bank"}, "cues": "row 2:GOL 2>to shore"},
        "ferry.02": {"roles": {"1": "Cargo"}, "cues": "1:PPT"},
        "ferry.03": {},
    },
)


def test_role_features_exclude_those_of_other_roles():
    assert get_role_features(LEXICON, "ferry.01", "2") == ["2", ":GOL", ">to", "far", "bank"]
    assert get_role_features(LEXICON, "ferry.01", "0") == ["0", "boat", "owner"]
    assert get_role_features(LEXICON, "ferry.01", "1") == ["1!"]


@pytest.mark.parametrize("name", ["ferry.03", "zorp.01"])
def test_unknown_roleset_gets_default_features(name):
    features = [get_role_features(LEXICON, name, number) for number in "0123"]
    assert features == [["0", "agent"], ["1", "thing"], ["2"], ["3!"]]


def test_scores_match_reference_equation():
    roles = {"ARG0": "0", "ARGM-TMP": None, "C-ARG2": "2", "A1": "1"}
    module = randomized(RoleCues(LEXICON, list(roles), argument_dim=5, predicate_dim=3, dim=4))
    names = [["ferry.01", "ferry.02", "ferry.01"], ["zorp.01"]]
    probabilities = torch.tensor([[0.5, 0.3, 0.2], [1, 0, 0]])
    candidates = [list(map(Candidate, sense_names)) for sense_names in names]
    senses = SenseScores(candidates, torch.ones(2, 3, dtype=torch.long), probabilities.log(), None)
    arguments, predicates = torch.randn(2, 6, 5), torch.randn(2, 3)

    def embed_role(name, number):
        ids = [
            crc32(feature.encode()) % 4096 for feature in get_role_features(LEXICON, name, number)
        ]
        return module.vectors.weight[ids].sum(0) / len(ids) ** 0.5

    expected = torch.zeros(2, 6, len(roles))
    for row, sense_names in enumerate(names):
        pair = module.argument(arguments[row]) * module.predicate(predicates[row])
        for column, number in enumerate(roles.values()):
            if number is None:
                continue
            for name, probability in zip(sense_names, probabilities[row], strict=False):
                expected[row, :, column] += probability * pair @ embed_role(name, number)
    torch.testing.assert_close(module(arguments, predicates, senses), expected)
