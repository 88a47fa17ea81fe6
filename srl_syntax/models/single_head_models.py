"""The model types that imply the type of their first head. Each accepts more `heads`."""

from allennlp.models import Model

from srl_syntax.models.configs import FIRST_HEAD_TYPES
from srl_syntax.models.srl_model import SrlModel


@Model.register("srl_sequence")
class SequenceModel(SrlModel):
    """An `SrlModel` whose first head is `sequence`."""

    first_head_type = FIRST_HEAD_TYPES["srl_sequence"]


@Model.register("srl_tree")
class TreeModel(SrlModel):
    """An `SrlModel` whose first head is `tree`."""

    first_head_type = FIRST_HEAD_TYPES["srl_tree"]


@Model.register("srl_graph")
class GraphModel(SrlModel):
    """An `SrlModel` whose first head is `graph`."""

    first_head_type = FIRST_HEAD_TYPES["srl_graph"]


@Model.register("srl_tagger")
class Tagger(SrlModel):
    """An `SrlModel` whose first head is `tags`."""

    first_head_type = FIRST_HEAD_TYPES["srl_tagger"]


@Model.register("srl_biaffine_parser")
class DependencyParser(SrlModel):
    """An `SrlModel` whose first head is `dependencies`."""

    first_head_type = FIRST_HEAD_TYPES["srl_biaffine_parser"]


@Model.register("srl_constituency_parser")
class ConstituencyParser(SrlModel):
    """An `SrlModel` whose first head is `constituents`."""

    first_head_type = FIRST_HEAD_TYPES["srl_constituency_parser"]
