"""Attaching the particles of a phrasal verb to its predicate."""

from collections.abc import Collection
from dataclasses import replace

from more_itertools import consecutive_groups

from srl_syntax.data.frame import Argument, Frame


def attach_particles(
    frame: Frame, particle_indices: Collection[int], separated_role: str = "C-V"
) -> Frame:
    """Return a copy of `frame` whose marks include the words at `particle_indices`.

    A particle that is contiguous with the predicate joins its `V` span. Any other gets a mark with
    `separated_role`. A particle at the edge of an argument is removed from that argument. One in
    the interior of an argument stays there, and gets no mark.
    """
    arguments = []
    for argument in frame.arguments:
        start, end = argument.start, argument.end
        while start < end and start in particle_indices:
            start += 1
        while start < end and end - 1 in particle_indices:
            end -= 1
        if start < end:
            arguments.append(replace(argument, start=start, end=end))
    marked_indices = set(particle_indices)
    for mark in frame.marks:
        marked_indices.update(range(mark.start, mark.end))
    for argument in arguments:
        marked_indices.difference_update(range(argument.start, argument.end))
    marks = [
        Argument("V" if frame.index in run else separated_role, run[0], run[-1] + 1)
        for run in map(list, consecutive_groups(sorted(marked_indices)))
    ]
    return replace(frame, arguments=tuple(arguments), marks=tuple(marks))
