"""Updating the SRL metrics from a labelled sentence."""

from collections.abc import Mapping

from srl_syntax.data import Frame, Sentence
from srl_syntax.dataset_readers.fields import SentenceExample
from srl_syntax.dataset_readers.tree_fields import get_tree_origin
from srl_syntax.models.heads.frames import FrameHead
from srl_syntax.models.heads.head import Head
from srl_syntax.models.metrics.accumulators import KNOWN_ROLES, Metrics, Ratios, get_metric_prefix


def describe_syntax_source(
    head: Head, sentence: Sentence, inputs: Mapping[str, str] | None = None
) -> str:
    """Return the origin of the trees that `head` reads, such as `gold`, `predicted` or `none`.

    Args:
        head: The head.
        sentence: The sentence with its trees.
        inputs: The layers that the dataset reader supplies; by default all. The model predicts the
            other layers.
    """
    origins = set()
    for layer in head.reads:
        if inputs is None or layer in inputs:
            origins.add(get_tree_origin(getattr(sentence, layer)))
        else:
            origins.add("predicted")
    return "-and-".join(sorted(origins)) or "none"


def update_frame_metrics(
    metrics: Metrics, head: FrameHead, example: SentenceExample, predicted: Sentence
) -> None:
    """Score the frames of `predicted`, which `head` labelled, against those of `example.gold`."""
    metrics.add_frames(example.corpus.name, example.gold, predicted)
    ratios = Ratios()
    syntax = describe_syntax_source(head, example.sentence, example.inputs)
    if example.has_gold_features and syntax == "predicted":
        syntax = "gold-and-predicted"
    ratios.count_category("syntax", syntax)
    if tree_sources := sorted({example.inputs.get(layer, "head") for layer in head.reads}):
        ratios.count_category("trees-from", "-and-".join(tree_sources))

    predicted_senses = {frame.index: frame.sense for frame in predicted.frames}
    has_numbered_senses = head.lexicon.naming == "numbered"
    for frame in example.gold.frames:
        roles = [argument.role for argument in frame.arguments]
        ratios.add(KNOWN_ROLES, sum(map(head.has_label, roles)), len(roles))
        if head.constraints.sense_roles or head.constraints.has_pairwise_constraints:
            ratios.add("constraints-coverage", int(_satisfies_constraints(head, frame)), 1)
        if has_numbered_senses and frame.is_phrasal and frame.index in predicted_senses:
            is_correct = predicted_senses[frame.index] == frame.sense
            ratios.add("sense-accuracy-phrasal", int(is_correct), 1)
    metrics.ratios.update(ratios, get_metric_prefix(example.corpus.name))


def _satisfies_constraints(head: FrameHead, frame: Frame) -> bool:
    """Return whether the decoding constraints of `head` allow `frame`."""
    if not head.constraints.is_satisfied(frame.arguments):
        return False
    return not head.constraints.sense_roles or all(
        head.lexicon.is_role_allowed(frame.sense, argument.role) for argument in frame.arguments
    )
