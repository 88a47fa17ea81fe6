"""Building a `Frame` from a predicate's decoded sense and arguments."""

from dataclasses import replace

from srl_syntax.data import Argument, Frame, Style
from srl_syntax.data.particles import attach_particles
from srl_syntax.data.role_labels import split_roles
from srl_syntax.models.heads.predicates import get_probability
from srl_syntax.models.heads.senses import SensePrediction


def build_frame(
    predicate: Frame, is_given: bool, sense: SensePrediction, spans: list[Argument], style: Style
) -> Frame:
    """Return the predicted frame.

    Args:
        predicate: The input's frame if `is_given`, or else the output of predicate identification.
        is_given: Whether the predicate was given. If not, its probability multiplies the score.
        sense: The decoded sense.
        spans: The decoded arguments.
        style: The annotation style of the result.
    """
    index = predicate.index
    score = sense.probability * (1.0 if is_given else get_probability(predicate))
    if style == "dependency":
        return Frame(index, sense.name, tuple(split_roles(spans)), score=score)
    if style == "span":
        # A V span that does not cover `index` would mark another word as the predicate.
        spans = [span for span in spans if span.role != "V" or span.start <= index < span.end]
        frame = Frame.from_spans(index, sense.name, spans, score=score)
        return attach_particles(frame, sense.particles) if sense.particles else frame
    # FrameNet's task gives the complete target span, which is copied and is not a model input.
    # Frame elements may overlap it.
    frame = Frame(index, sense.name, tuple(spans), predicate.marks, score=score)
    if not is_given and sense.particles:
        return replace(frame, marks=attach_particles(Frame(index), sense.particles, "V").marks)
    return frame
