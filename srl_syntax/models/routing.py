"""Assigning sentences to heads."""

from collections.abc import Mapping

from allennlp.common.checks import ConfigurationError

from srl_syntax.dataset_readers.fields import SentenceBatch, SentenceExample
from srl_syntax.models.heads.frames import FrameHead
from srl_syntax.models.heads.head import FRAMES_LAYER, Head


class Router:
    """Routes each sentence to one of a model's SRL heads. Other heads receive every sentence.

    Args:
        frame_heads: The SRL heads by name, in config order.
    """

    def __init__(self, frame_heads: Mapping[str, FrameHead]) -> None:
        self._frame_heads = frame_heads
        self._first_head_by_style = {head.style: head for head in reversed([*frame_heads.values()])}

    def get_head(self, name: str | None) -> FrameHead | None:
        """Return the SRL head called `name`. For `None`, return the first one, if there is any."""
        if name is None:
            return next(iter(self._frame_heads.values()), None)
        if name not in self._frame_heads:
            available = ", ".join(self._frame_heads) or "none"
            raise ConfigurationError(f"the model has no SRL head {name!r}; it has: {available}")
        return self._frame_heads[name]

    def route_example(self, example: SentenceExample) -> FrameHead | None:
        """Return the SRL head that the corpus of `example` names, or else the first in its style.

        The result is `None` if the corpus does not supervise frames.
        """
        if not example.corpus.supervises_layer(FRAMES_LAYER):
            return None
        if example.corpus.head is None and example.gold.style in self._first_head_by_style:
            return self._first_head_by_style[example.gold.style]
        return self.get_head(example.corpus.head)

    def get_supervised_indices(self, head: Head, batch: SentenceBatch) -> list[int]:
        """Return the indices of the sentences in `batch` that `head` trains on.

        Raises:
            InputError: If such a sentence has a label or a style that `head` cannot predict.
        """
        indices = []
        for index, example in enumerate(batch.examples):
            if not len(example.gold) or not head.has_supervision(example.gold):
                continue
            if head.name in self._frame_heads and self.route_example(example) is not head:
                continue
            head.validate_training_sentence(example.gold)
            indices.append(index)
        return indices
