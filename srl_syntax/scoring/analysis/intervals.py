"""Confidence intervals for F1 differences, from the variance over seeds and documents."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

_BOOTSTRAP_SAMPLE_COUNT = 2000


class Estimate(NamedTuple):
    """A difference in F1 points, and its margin of error: infinite if the data is insufficient."""

    value: float
    margin: float


class VarianceEstimate(NamedTuple):
    """An estimated variance of F1, such as that between seeds, and its degrees of freedom."""

    variance: float
    degrees_of_freedom: float


def pool_seed_variance(systems: Sequence[Sequence[float]]) -> VarianceEstimate:
    """Return the pooled variance between seeds. It is infinite if no system has two seeds.

    Args:
        systems: For each system, the score of each of its seeds.
    """
    degrees_of_freedom = sum(len(scores) - 1 for scores in systems if scores)
    sum_of_squares = sum(float(np.var(scores)) * len(scores) for scores in systems if scores)
    variance = sum_of_squares / degrees_of_freedom if degrees_of_freedom else math.inf
    return VarianceEstimate(variance, degrees_of_freedom)


def compute_margin_of_error(
    variance: float, degrees_of_freedom: float, comparison_count: int
) -> float:
    """Return the half-width of a 95% t interval, Bonferroni-corrected for `comparison_count`."""
    from scipy.stats import t

    if not degrees_of_freedom or math.isinf(variance):
        return math.inf
    return float(t.ppf(1 - 0.025 / comparison_count, degrees_of_freedom)) * math.sqrt(variance)


def _compute_f1(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return F1 in percent, from `counts` whose last axis is (correct, predicted, gold)."""
    return 200 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1e-9)


def estimate_contrast(
    terms: Sequence[tuple[float, ArrayLike]],
    comparison_count: int = 1,
    seed_variance: VarianceEstimate | None = None,
) -> Estimate:
    """Estimate a weighted sum of systems' F1 scores, each averaged over its seeds.

    The variance comes from a paired bootstrap: each sample draws documents once for all systems,
    and seeds for each system. As seeds are few, and a few documents may make up most of a corpus,
    the interval is Student's t, with the Welch-Satterthwaite degrees of freedom.

    Args:
        terms: For each system, its weight, and its counts of correct, predicted and gold arguments
            with the shape (num_seeds, num_documents, 3).
        comparison_count: The number of simultaneous intervals, for the Bonferroni correction.
        seed_variance: The variance between seeds to assume for a system with one seed. If `None`,
            the interval does not cover that variance.
    """
    systems = [(weight, np.asarray(counts, dtype=float)) for weight, counts in terms]
    document_sizes = sum(counts[..., 1:].sum(axis=(0, 2)) for _, counts in systems)
    document_count = np.size(document_sizes)
    rng = np.random.default_rng(0)
    # Shape: (num_samples, num_documents). The number of times that each document is drawn.
    draw_counts = rng.multinomial(
        document_count, np.full(document_count, 1 / document_count), _BOOTSTRAP_SAMPLE_COUNT
    ).astype(float)
    value = 0.0
    samples = np.zeros(_BOOTSTRAP_SAMPLE_COUNT)
    assumed_variance = 0.0
    components: list[VarianceEstimate] = []
    for weight, counts in systems:
        seed_count = len(counts)
        f1_by_seed = _compute_f1(counts.sum(axis=1))
        value += weight * float(f1_by_seed.mean())
        # Drawing `seed_count - 1` seeds makes the variance of their mean unbiased.
        seed_indices = rng.integers(
            seed_count, size=(_BOOTSTRAP_SAMPLE_COUNT, max(seed_count - 1, 1))
        )
        # Shape: (num_samples, num_seeds)
        resampled_f1 = _compute_f1(draw_counts @ counts).T
        samples += weight * np.take_along_axis(resampled_f1, seed_indices, axis=1).mean(axis=1)
        if seed_count > 1:
            variance_of_mean = weight**2 * float(f1_by_seed.var(ddof=1)) / seed_count
            components.append(VarianceEstimate(variance_of_mean, seed_count - 1))
        elif seed_variance is not None:
            assumed_variance += weight**2 * seed_variance.variance
    # Kish's effective sample size: the equivalent number of documents of equal size.
    effective_count = float(
        np.sum(document_sizes) ** 2 / max(np.sum(np.square(document_sizes)), 1e-9)
    )
    if effective_count < 1.5 or math.isinf(assumed_variance):
        return Estimate(value, math.inf)
    measured_seed_variance = sum(component.variance for component in components)
    residual_variance = max(float(samples.var()) - measured_seed_variance, 0)
    document_variance = residual_variance * effective_count / (effective_count - 1)
    assumed_degrees_of_freedom = seed_variance.degrees_of_freedom if seed_variance else 1
    components.append(VarianceEstimate(document_variance, effective_count - 1))
    components.append(VarianceEstimate(assumed_variance, assumed_degrees_of_freedom))
    variance = sum(component.variance for component in components)
    if variance < 1e-12:
        return Estimate(value, 0.0)
    degrees_of_freedom = variance**2 / sum(
        component.variance**2 / component.degrees_of_freedom
        for component in components
        if component.variance
    )
    return Estimate(value, compute_margin_of_error(variance, degrees_of_freedom, comparison_count))
