"""The default predictor: JSON in, JSON out."""

from typing import Any

from allennlp.common.checks import ConfigurationError
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model
from allennlp.predictors import Predictor

from srl_syntax.dataset_readers.srl_reader import SrlReader
from srl_syntax.formats.json_objects import JsonObject
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.labelling.requests import RequestLine
from srl_syntax.models.srl_model import SrlModel


@Predictor.register("srl_syntax")
class SrlPredictor(Labeller, Predictor):  # type: ignore[misc]
    """A `Labeller` that is also an AllenNLP predictor.

    Args:
        model: The trained model, which must be an `SrlModel`.
        dataset_reader: Its dataset reader, which must be an `SrlReader`.
        frozen: Whether to put the model in evaluation mode, as in AllenNLP. It always is here.
        options: The keyword arguments of `Labeller`.
    """

    def __init__(
        self, model: Model, dataset_reader: DatasetReader, frozen: bool = True, **options: Any
    ) -> None:
        if not isinstance(model, SrlModel) or not isinstance(dataset_reader, SrlReader):
            raise ConfigurationError("this predictor needs an archive of an srl_syntax model")
        Predictor.__init__(self, model, dataset_reader, frozen)
        Labeller.__init__(self, model, dataset_reader, **options)
        self._line_count = 0

    def load_line(self, line: str) -> JsonObject:
        """Parse one `line` of the input of `allennlp predict` as a request."""
        self._line_count += 1
        return RequestLine(line, self._line_count)

    def predict_instance(self, instance: Instance) -> JsonObject:
        """Label one instance from the dataset reader."""
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonObject]:
        """Label `instances` from the dataset reader, and return the result of each."""
        return list(map(dict, self.pipeline.predict_instances(instances)))

    def _json_to_instance(self, json_dict: JsonObject) -> Instance:
        return self.pipeline.build_instance(json_dict)
