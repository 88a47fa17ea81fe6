from zlib import crc32

import pytest
import torch
from allennlp.common.checks import ConfigurationError

from srl_syntax.lexicon import Lexicon
from srl_syntax.models.heads.frame_elements import (
    FrameElements,
    get_element_features,
    get_frame_features,
)
from tests.support import build, experiment, randomized

FRAMES = {"Rowing": ["Rower", "Oar", "Far_bank"], "Sinking": ["Far_bank"], "Calm": []}
ROLES = ["Far_bank", "Cook", "Rower"]


@pytest.fixture
def module():
    senses = {frame: {"roles": dict.fromkeys(elements, "")} for frame, elements in FRAMES.items()}
    lexicon = Lexicon("framenet", "free", senses=senses)
    return randomized(FrameElements(lexicon, ROLES, 2, 5, 3, dropout=0, dim=4))


def test_elements_with_the_same_name_share_features():
    rowing_features = set(get_element_features("Rowing", "Far_bank", 2))
    sinking_features = set(get_element_features("Sinking", "Far_bank", 0))
    assert (
        rowing_features & sinking_features == {"=Far_bank", "far", "bank"}
        and len(rowing_features - sinking_features) == 2
    )


def test_scores_match_reference_equation(module):
    frames = ["Sinking", "Unlisted", "Rowing", "Calm"]
    general, arguments, predicates = torch.randn(4, 6, 2), torch.randn(4, 6, 5), torch.randn(4, 3)

    def embed_features(features):
        return module.vectors.weight[[crc32(feature.encode()) % 8192 for feature in features]].sum(
            0
        )

    expected = torch.zeros(4, 6, len(ROLES))
    for row, frame in enumerate(frames):
        elements = FRAMES.get(frame, [])
        pairs = module.general(general[row]) + module.argument(arguments[row])
        pairs = (
            pairs
            + module.predicate(predicates[row])
            + embed_features(get_frame_features(frame, elements))
        )
        for role in set(elements) & set(ROLES):
            element = embed_features(get_element_features(frame, role, elements.index(role)))
            expected[row, :, ROLES.index(role)] = pairs.relu() @ element
    torch.testing.assert_close(module(general, arguments, predicates, frames), expected)


def test_scores_are_zero_if_no_frame_has_elements(module):
    scores = module(torch.randn(1, 6, 2), torch.randn(1, 6, 5), torch.randn(1, 3), ["Calm"])
    assert torch.equal(scores, torch.zeros(1, 6, len(ROLES)))


def test_general_roles_requires_framenet(tmp_path):
    with pytest.raises(ConfigurationError, match="general_roles needs FrameNet"):
        build(experiment({"model.general_roles": 4}, model="graph"), tmp_path)
