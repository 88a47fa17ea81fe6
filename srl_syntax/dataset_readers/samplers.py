"""A batch sampler that bounds the cost of a batch: its padded length times its predicate count."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

from allennlp.common.checks import ConfigurationError
from allennlp.data import BatchSampler, Instance

from srl_syntax.dataset_readers.fields import SentenceExample, get_example

# The maximum relative noise on the sentence lengths by which a shuffled epoch is sorted.
_LENGTH_NOISE = 0.1


def _sample_indices(examples: Sequence[SentenceExample], is_random: bool) -> list[int]:
    """Return the example indices of one epoch, each repeated according to its corpus's weight.

    The fractional part of a weight selects a random sample if `is_random`, and otherwise evenly
    spaced examples.
    """
    indices_by_group = defaultdict(list)
    for index, example in enumerate(examples):
        indices_by_group[example.corpus.name, example.corpus.get_weight(example.gold)].append(index)
    sampled_indices = []
    for (_, weight), indices in indices_by_group.items():
        sample_size = max(round(weight * len(indices)), 1)
        repeat_count, remainder = divmod(sample_size, len(indices))
        sampled_indices += indices * repeat_count
        if is_random:
            sampled_indices += random.sample(indices, remainder)
        else:
            sampled_indices += [
                indices[step * len(indices) // remainder] for step in range(remainder)
            ]
    return sampled_indices


@BatchSampler.register("srl_cost")
class CostBatchSampler(BatchSampler):
    """Groups sentences of similar length into batches of bounded size and cost.

    Args:
        batch_size: The maximum number of sentences in a batch.
        max_cost: The maximum product of a batch's longest sentence length and its predicate count.
            A sentence without predicates counts as one predicate. A sentence that alone exceeds the
            maximum forms its own batch.
        shuffle: Whether to randomize the batches and their order in each epoch.
        least_batches: The minimum number of batches in an epoch. A small corpus is repeated until
            the epoch has this many.
    """

    def __init__(
        self,
        batch_size: int = 64,
        max_cost: int = 8000,
        shuffle: bool = True,
        least_batches: int = 0,
    ) -> None:
        if batch_size < 1:
            raise ConfigurationError(f"batch_size must be at least 1, got {batch_size}")
        if max_cost < 1:
            raise ConfigurationError(f"max_cost must be at least 1, got {max_cost}")
        self.batch_size = batch_size
        self._max_cost = max_cost
        self._shuffle = shuffle
        self._min_batch_count = max(least_batches, 1)

    def _build_epoch(self, instances: Sequence[Instance], is_random: bool) -> list[list[int]]:
        """Return the batches of one epoch, as lists of indices into `instances`."""
        examples = list(map(get_example, instances))
        noise = _LENGTH_NOISE if is_random else 0.0
        batches: list[list[int]] = []
        while examples and len(batches) < self._min_batch_count:
            batches += self._build_batches(examples, _sample_indices(examples, is_random), noise)
        return batches

    def _build_batches(
        self, examples: Sequence[SentenceExample], indices: Sequence[int], noise: float
    ) -> list[list[int]]:
        """Sort `indices` by sentence length with relative `noise`, and fill batches greedily."""

        def get_noisy_length(index: int) -> float:
            length = len(examples[index].sentence)
            return length * (1 + random.uniform(-noise, noise)) if noise else length

        batches: list[list[int]] = []
        batch_predicate_count = max_length = 0
        for index in sorted(indices, key=get_noisy_length):
            gold = examples[index].gold
            predicate_count = max(len(gold.frames), 1)
            batch_predicate_count += predicate_count
            max_length = max(max_length, len(gold))
            if (
                not batches
                or len(batches[-1]) == self.batch_size
                or batch_predicate_count * max_length > self._max_cost
            ):
                batches.append([])
                batch_predicate_count = predicate_count
                max_length = len(gold)
            batches[-1].append(index)
        return batches

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterable[list[int]]:
        batches = self._build_epoch(instances, self._shuffle)
        if self._shuffle:
            random.shuffle(batches)
        return batches

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        """Return the batch count without shuffling. A shuffled epoch may have a few more."""
        return len(self._build_epoch(instances, is_random=False))

    def get_batch_size(self) -> int:
        return self.batch_size
