"""The predictor whose output has the corpus format of its input."""

from typing import Any

from allennlp.data import DatasetReader
from allennlp.models import Model
from allennlp.predictors import Predictor

from srl_syntax.data import Sentence
from srl_syntax.formats.writing import CorpusRewriter
from srl_syntax.predictors.json_predictor import SrlPredictor


@Predictor.register("srl_conll")
class CorpusPredictor(SrlPredictor):
    """Rewrites each sentence of a corpus with predicted senses and roles, and no other change.

    Use it with `allennlp predict --use-dataset-reader`. A result is that of `srl_syntax`, plus the
    rewritten part of the file under `text`. The sentences must come in the file's order.

    Args:
        model: The trained model, which must be an `SrlModel`.
        dataset_reader: Its dataset reader, which must be an `SrlReader`.
        frozen: Whether to put the model in evaluation mode, as in AllenNLP. It always is here.
        options: The keyword arguments of `Labeller`.
    """

    def __init__(
        self, model: Model, dataset_reader: DatasetReader, frozen: bool = True, **options: Any
    ) -> None:
        super().__init__(model, dataset_reader, frozen, **options)
        self._rewriter = CorpusRewriter()
        self.pipeline.result_extension = self._render_sentence

    def _render_sentence(self, original: Sentence, labelled: Sentence) -> dict[str, object]:
        return {"text": self._rewriter.render(original, labelled)}

    def dump_line(self, outputs: dict[str, Any]) -> str:
        """Return the rewritten sentence of the result `outputs`."""
        return str(outputs["text"])
