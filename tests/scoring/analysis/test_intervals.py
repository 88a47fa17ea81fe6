"""Tests of the confidence intervals, by simulation."""

import math

import numpy as np
import pytest

from srl_syntax.scoring.analysis import intervals
from srl_syntax.scoring.analysis.intervals import VarianceEstimate, estimate_contrast


def simulate_system(rng, sizes, difficulty, seed_count, seed_deviation, gain=0.0):
    """Return counts of shape (seed_count, num_documents, 3), with document and seed effects.

    The effect `difficulty` is shared by all systems. A further one is drawn for this system.
    """
    accuracies = difficulty + gain + rng.normal(0, 0.02, len(sizes))
    probabilities = (accuracies + rng.normal(0, seed_deviation, (seed_count, 1))).clip(0, 1)
    return np.stack(np.broadcast_arrays(rng.binomial(sizes, probabilities), sizes, sizes), axis=2)


def measure_significance_rates(
    sizes, seed_count, seed_deviation, comparison_count, gain, trial_count
):
    """Return the fractions of trials with any difference significantly above 0, and below 0."""
    rng = np.random.default_rng(0)
    positive_count = 0
    negative_count = 0
    for _ in range(trial_count):
        difficulty = rng.normal(0.75, 0.05, len(sizes))
        baseline = simulate_system(rng, sizes, difficulty, 3, seed_deviation)
        seed_variance = intervals.pool_seed_variance(
            [list(100 * baseline[..., 0].sum(1) / sizes.sum())]
        )
        others = (
            simulate_system(rng, sizes, difficulty, seed_count, seed_deviation, gain)
            for _ in range(comparison_count)
        )
        estimates = [
            estimate_contrast([(1, other), (-1, baseline)], comparison_count, seed_variance)
            for other in others
        ]
        if any(value > margin for value, margin in estimates):
            positive_count += 1
        if any(value < -margin for value, margin in estimates):
            negative_count += 1
    return positive_count / trial_count, negative_count / trial_count


EQUAL_SIZES = np.full(40, 100)
SKEWED_SIZES = np.array([6000, 1500, 1500, *[100] * 30])


@pytest.mark.parametrize(
    ("sizes", "seed_count", "seed_deviation", "comparison_count"),
    [
        (EQUAL_SIZES, 3, 0, 1),
        (EQUAL_SIZES, 3, 0.02, 1),
        (SKEWED_SIZES, 3, 0.003, 1),
        (EQUAL_SIZES, 1, 0.02, 1),
        (EQUAL_SIZES, 3, 0.005, 4),
    ],
)
def test_false_positive_rate_is_at_most_five_percent(
    monkeypatch, sizes, seed_count, seed_deviation, comparison_count
):
    monkeypatch.setattr(intervals, "_BOOTSTRAP_SAMPLE_COUNT", 200)
    assert (
        max(
            measure_significance_rates(
                sizes, seed_count, seed_deviation, comparison_count, 0, trial_count=500
            )
        )
        <= 0.05
    )


def test_true_difference_is_detected():
    assert measure_significance_rates(EQUAL_SIZES, 3, 0.003, 1, 0.04, trial_count=40)[0] > 0.9


def test_the_interval_is_paired():
    correct, incorrect = (1, 1, 1), (0, 1, 1)
    first, second = [correct] * 200 + [incorrect] * 200, [correct] * 240 + [incorrect] * 160
    assert estimate_contrast([(1, [first]), (-1, [first])]) == (0, 0)
    # A tenth of 400 documents are corrected: 10 within 196 * sqrt(0.1 * 0.9 / 400).
    assert estimate_contrast([(1, [second]), (-1, [first])]) == pytest.approx((10, 2.95), abs=0.15)
    assert estimate_contrast([(1, [second]), (-1, [first])], 5).margin == pytest.approx(
        3.88, abs=0.2
    )


def test_margin_is_infinite_for_one_document_or_unknown_seed_variance():
    assert estimate_contrast([(1, [[(9, 9, 9)]]), (-1, [[(1, 9, 9)]])]).margin == math.inf
    terms = [(1, [[(9, 9, 9)] * 9]), (-1, [[(1, 9, 9)] * 9])]
    assert estimate_contrast(terms, seed_variance=VarianceEstimate(math.inf, 0)).margin == math.inf
