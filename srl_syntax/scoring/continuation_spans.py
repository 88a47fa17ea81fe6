"""Joining a predicate's spans into the arguments that srl-eval.pl compares."""

from dataclasses import dataclass, field

from srl_syntax.data import Frame


@dataclass(slots=True)
class JoinedArgument:
    """An argument from its first word to its last, including its continuations (`C-X`).

    Attributes:
        subspans: The spans inside it, which must match too. The script stores continuations and
            nested spans in one list, so an argument that contains another is correct only if the
            inner one's extent is correct as well.
        segments: The word ranges of a discontinuous argument. Empty if it has no continuation.
    """

    role: str
    start: int
    end: int
    subspans: list["JoinedArgument"] = field(default_factory=list)
    segments: tuple[tuple[int, int], ...] = ()

    def get_extent(self, is_gold: bool) -> tuple[object, ...]:
        """Return the offsets to compare. The script ignores a repeated subspan in the gold only."""
        if not self.subspans:
            return self.start, self.end
        ranges = [(subspan.start, subspan.end) for subspan in self.subspans]
        return self.start, self.end, *sorted(set(ranges) if is_gold else ranges)

    def add_continuation(self, continuation: "JoinedArgument") -> None:
        """Extend this argument to the end of `continuation`."""
        subspans = self.subspans or [JoinedArgument(self.role, self.start, self.end)]
        segments = self.segments or ((self.start, self.end),)
        self.subspans = [*subspans, continuation]
        self.segments = (*segments, (continuation.start, continuation.end))
        self.end = continuation.end


def join_spans(frame: Frame) -> list[JoinedArgument]:
    """Return the arguments and the `V` span of `frame`, with continuations joined.

    A `C-X` span joins the latest `X`. If there is none, it becomes an `X`.
    """
    spans_by_range: dict[tuple[int, int], JoinedArgument] = {}
    enclosing_spans: list[JoinedArgument] = []
    for span in frame.spans:
        argument = JoinedArgument(span.role, span.start, span.end)
        # Of the spans with equal ranges, only the innermost is kept.
        spans_by_range[span.start, span.end] = argument
        while enclosing_spans and enclosing_spans[-1].end < span.end:
            enclosing_spans.pop()
        if enclosing_spans:
            enclosing_spans[-1].subspans.append(argument)
        enclosing_spans.append(argument)

    arguments: list[JoinedArgument] = []
    latest_by_role: dict[str, JoinedArgument] = {}
    for argument in spans_by_range.values():
        role = argument.role.removeprefix("C-")
        if role != argument.role and role in latest_by_role:
            latest_by_role[role].add_continuation(argument)
        else:
            argument.role = role
            latest_by_role[role] = argument
            arguments.append(argument)
    return arguments
