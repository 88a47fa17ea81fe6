"""Evaluate the best weights on several test sets, such as WSJ and Brown, after training."""

import logging
from typing import Any

from allennlp.nn.util import dist_reduce_sum
from allennlp.training import GradientDescentTrainer, TrainerCallback
from allennlp.training.util import evaluate

from srl_syntax.dataset_readers.data_loader import SrlDataLoader
from srl_syntax.dataset_readers.samplers import CostBatchSampler
from srl_syntax.errors import InputError

logger = logging.getLogger(__name__)


@TrainerCallback.register("srl_test_sets")
class ScoreTestSets(TrainerCallback):
    """Adds `test_NAME_METRIC` to the run's metrics, for each name in `paths`.

    A test set that is missing or unreadable is logged and skipped, so that the archive is still
    written.

    Args:
        serialization_dir: The run's output directory. The trainer supplies it.
        paths: The path of each test set, by name.
    """

    def __init__(self, serialization_dir: str, paths: dict[str, str]) -> None:
        super().__init__(serialization_dir)
        self._paths = paths

    def on_start(self, trainer: GradientDescentTrainer, *args: Any, **kwargs: Any) -> None:
        """Read each test set early, so that an error can be fixed while training runs."""
        for name in self._paths:
            self._create_data_loader(trainer, name)

    def on_end(
        self,
        trainer: GradientDescentTrainer,
        metrics: dict[str, Any] | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        """Evaluate the model on each test set, and add the results to `metrics`."""
        # `metrics` is None if training failed.
        if metrics is None:
            return
        for name in self._paths:
            loader = self._create_data_loader(trainer, name)
            if loader is None:
                continue
            try:
                scores = evaluate(trainer.model, loader, trainer.cuda_device)
            except InputError as error:
                logger.error("The test set %s cannot be scored: %s", name, error)
                trainer.model.get_metrics(reset=True)
            else:
                metrics.update({f"test_{name}_{key}": value for key, value in scores.items()})

    def _create_data_loader(self, trainer: Any, name: str) -> SrlDataLoader | None:
        """Return a loader for the test set `name`, or `None` if any worker cannot read it."""
        reader = (trainer._validation_data_loader or trainer.data_loader).reader
        loader = None
        try:
            sampler = CostBatchSampler(shuffle=False)
            loader = SrlDataLoader(reader, self._paths[name], batch_sampler=sampler)
            loader.index_with(trainer.model.vocab)
        except InputError as error:
            logger.error("The test set %s cannot be scored: %s", name, error)
        failure_count = dist_reduce_sum(1 if loader is None else 0)
        return loader if failure_count == 0 else None
