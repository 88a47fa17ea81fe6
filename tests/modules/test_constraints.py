"""Constrained decoding, compared with brute-force enumeration."""

import itertools

import numpy as np
import pytest
import torch

from srl_syntax.data import Argument
from srl_syntax.data.roles import get_core_number
from srl_syntax.models.heads.tag_set import TagSet
from srl_syntax.modules.decoders.constrained_tags import decode_constrained_tags
from srl_syntax.modules.decoders.constraints import Constraints
from srl_syntax.modules.decoders.crf import CrfDecoder
from srl_syntax.modules.decoders.spans import decode_spans
from srl_syntax.modules.decoders.viterbi import ViterbiDecoder
from tests.support import randomized, seeded

ROLES = ["ARG0", "C-ARG0", "R-ARG0", "ARGM-TMP"]
ALL_CONSTRAINTS = [Constraints(*flags) for flags in itertools.product([False, True], repeat=3)]


def satisfies_constraints(roles, constraints):
    """Whether arguments with these `roles`, from left to right, satisfy `constraints`."""
    has_valid_continuations = all(
        "ARG0" in roles[:i] for i, role in enumerate(roles) if role == "C-ARG0"
    )
    return (
        (not constraints.unique_core or roles.count("ARG0") <= 1)
        and (not constraints.continuations or has_valid_continuations)
        and (not constraints.references or "R-ARG0" not in roles or "ARG0" in roles)
    )


@pytest.mark.parametrize("constraints", ALL_CONSTRAINTS)
def test_is_satisfied_matches_the_constraint_definitions(constraints):
    for roles in itertools.product(ROLES, repeat=3):
        arguments = [Argument(role, i, i + 1) for i, role in enumerate(roles)]
        assert constraints.is_satisfied(arguments) == satisfies_constraints(roles, constraints)
    assert constraints.is_satisfied([Argument("C-V", 0, 1)])


def test_core_role_numbers_are_parsed():
    roles = ["ARG0", "A1", "C-ARG1-DSP", "R-A2", "ARGA", "arg0-agt", "ARGM-TMP", "AM-ADV", "ACT"]
    assert [get_core_number(role) for role in roles] == [*"0112A0", None, None, None]


@pytest.mark.parametrize("style", ["span", "dependency"])
@pytest.mark.parametrize("decoder_class", [CrfDecoder, ViterbiDecoder])
def test_constrained_tags_match_brute_force(decoder_class, style):
    torch.manual_seed(0)
    tag_set, num_changed_by_constraints = TagSet(ROLES, style), 0
    decoder, num_roles = randomized(decoder_class(len(ROLES), tag_set.bio)), len(ROLES)
    transitions = decoder.get_transition_scores(torch.device("cpu"))[0].double().numpy(force=True)
    learned_transitions = (
        decoder.transitions.tolist() if decoder_class is CrfDecoder else np.zeros_like(transitions)
    )
    begin_roles = [tag_set.get_begin_role(tag) for tag in range(len(tag_set))]
    for seed in range(24):
        scores = np.random.default_rng(seed).normal(0, 2, (1 + seed % 4, len(tag_set)))
        totals = {
            path: sum(scores[word, tag] for word, tag in enumerate(path))
            + sum(learned_transitions[a][b] for a, b in itertools.pairwise((-1, *path, -1)))
            for path in itertools.product(range(len(tag_set)), repeat=len(scores))
            if all(
                t <= num_roles or b in (t, t - num_roles) for b, t in itertools.pairwise((0, *path))
            )
        }
        ranked = sorted(totals, key=totals.get, reverse=True)
        for constraints in ALL_CONSTRAINTS:
            expected = next(
                p
                for p in ranked
                if satisfies_constraints([begin_roles[t] for t in p if begin_roles[t]], constraints)
            )
            assert decode_constrained_tags(scores, transitions, begin_roles, constraints) == list(
                expected
            )
            num_changed_by_constraints += expected != ranked[0]
    assert num_changed_by_constraints > 30


@pytest.mark.parametrize("max_iterations", [0, 10**6], ids=["integer_program", "branch_and_bound"])
def test_constrained_spans_match_brute_force(monkeypatch, max_iterations):
    monkeypatch.setattr("srl_syntax.modules.decoders.spans._MAX_SEARCH_ITERATIONS", max_iterations)
    num_changed_by_constraints = 0
    for rng in seeded(60):
        spans = rng.sample(list(itertools.combinations(range(6), 2)), rng.randint(1, 5))
        scores = np.float32([[rng.gauss(0, 1) for _ in ROLES] for _ in spans])
        scores[np.array([[rng.random() < 0.15 for _ in ROLES] for _ in spans])] = -np.inf
        candidates = []
        for labels in itertools.product([None, *range(len(ROLES))], repeat=len(spans)):
            selected = [(span, role) for span, role in enumerate(labels) if role is not None]
            selected.sort(key=lambda pair: spans[pair[0]])
            if all(spans[a][1] <= spans[b][0] for (a, _), (b, _) in itertools.pairwise(selected)):
                candidates.append(selected)
        candidates.sort(key=lambda selected: -sum(scores[pair] for pair in selected))
        for constraints in ALL_CONSTRAINTS:
            expected = next(
                pairs
                for pairs in candidates
                if satisfies_constraints([ROLES[role] for _, role in pairs], constraints)
            )
            assert decode_spans(spans, scores, ROLES, constraints) == expected
            num_changed_by_constraints += expected != candidates[0]
    assert num_changed_by_constraints > 60


def test_oversized_search_falls_back_to_greedy_conflict_removal():
    rng, constraints = np.random.default_rng(0), Constraints(True, True, True)
    spans, scores = [(i, i + 1) for i in range(1500)], rng.uniform(1, 2, (1500, 4)).astype("f4")
    selected = decode_spans(spans, scores, ROLES, constraints)
    assert (
        satisfies_constraints([ROLES[role] for _, role in selected], constraints)
        and len(selected) > 700
    )
    best_arg0_span = max(
        np.flatnonzero(scores.argmax(axis=1) == 0), key=lambda span: scores[span, 0]
    )
    assert [span for span, role in selected if role == 0] == [best_arg0_span]
    assert (
        decode_constrained_tags(
            np.pad(scores, [(0, 0), (1, 0)]), np.zeros((6, 6)), [None, *ROLES], constraints
        )
        is None
    )
