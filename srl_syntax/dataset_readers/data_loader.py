"""The data loader for training and evaluation."""

from collections.abc import Iterator
from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import BatchSampler, DataLoader, DatasetReader, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader, TensorDict
from allennlp.data.data_loaders.data_collator import DataCollator
from allennlp.nn.util import dist_reduce_sum

from srl_syntax.data import Sentence
from srl_syntax.dataset_readers.samplers import CostBatchSampler
from srl_syntax.dataset_readers.srl_reader import SrlReader


@DataLoader.register("srl")
class SrlDataLoader(MultiProcessDataLoader):
    """AllenNLP's multiprocess data loader, with batches bounded by cost.

    Args:
        reader: The dataset reader.
        data_path: A path, a `Corpus` config, or a list of these.
        batch_size: If set, overrides the sampler's `batch_size`, whereas AllenNLP's loader rejects
            the two together. `allennlp evaluate --batch-size` sets it.
        batch_sampler: Groups instances into batches. The default is `srl_cost`.
    """

    reader: DatasetReader
    collate_fn: DataCollator

    def __init__(
        self,
        reader: DatasetReader,
        data_path: Any,
        batch_size: int | None = None,
        batch_sampler: BatchSampler | None = None,
        **kwargs: Any,
    ) -> None:
        batch_sampler = batch_sampler or CostBatchSampler()
        if batch_size is not None:
            if batch_size < 1:
                raise ConfigurationError(f"batch_size must be at least 1, got {batch_size}")
            if not hasattr(batch_sampler, "batch_size"):
                raise ConfigurationError(
                    f"batch_size is {batch_size}, but the batch_sampler "
                    f"{type(batch_sampler).__name__} has no batch_size to override"
                )
            batch_sampler.batch_size = batch_size
        super().__init__(reader, data_path, batch_sampler=batch_sampler, **kwargs)

    def index_with(self, vocab: Vocabulary) -> None:
        """Validate the label schemes of the reader's parsers against `vocab`, then index."""
        if isinstance(self.reader, SrlReader):
            self.reader.validate_parsers(vocab)
        super().index_with(vocab)

    def __iter__(self) -> Iterator[TensorDict]:
        """Yield the batches. A distributed worker pads with empty ones until all workers finish.

        AllenNLP would end the epoch when the first worker finishes, and leave the remaining
        sentences of the other workers unscored.
        """
        batches = super().__iter__()
        if not is_distributed():
            yield from batches
            return
        while True:
            batch = next(batches, None)
            active_worker_count = dist_reduce_sum(0 if batch is None else 1)
            if active_worker_count == 0:
                return
            yield batch or self._build_empty_batch()

    def _build_empty_batch(self) -> TensorDict:
        instance = self.reader.text_to_instance(Sentence((), annotated=False))
        return self.collate_fn([self._index_instance(instance)])
