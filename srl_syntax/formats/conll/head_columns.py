"""Columns of dependency-based SRL: one per predicate, with each role on its head word's row."""

from collections.abc import Iterable, Sequence

from srl_syntax.data import Argument, Frame, Sentence
from srl_syntax.data.frame import intern_argument
from srl_syntax.errors import InputError


def parse_roles(
    cells: Sequence[str], blank_cells: Sequence[str], allow_multiple_roles: bool
) -> list[Argument]:
    """Return the arguments in one predicate's column.

    Args:
        cells: The column, with one cell per word.
        blank_cells: The values that mean "no role".
        allow_multiple_roles: Whether `ACT|PAT` is two roles. A repeated role counts once.
    """
    return [
        intern_argument(role, index, index + 1)
        for index, cell in enumerate(cells)
        if cell not in blank_cells
        for role in (dict.fromkeys(cell.split("|")) if allow_multiple_roles else (cell,))
        if role
    ]


def get_head_arguments(frame: Frame) -> list[Argument]:
    """Return the arguments of `frame`, each reduced to its head word.

    Raises:
        InputError: If an argument has several words and no `head`.
    """
    arguments = []
    for argument in frame.arguments:
        if argument.head is None and argument.end - argument.start > 1:
            raise InputError(f"{argument.role}, a span of several words (see --to-style)")
        head = argument.start if argument.head is None else argument.head
        arguments.append(intern_argument(argument.role, head, head + 1))
    return arguments


def render_roles(
    arguments: Iterable[Argument], length: int, allow_multiple_roles: bool
) -> list[str]:
    """Return a column of `length` cells for the one-word `arguments` of a predicate.

    Several roles on one word are joined with `|` if `allow_multiple_roles`, and else are an error.
    """
    cells = ["_"] * length
    for argument in arguments:
        index = argument.start
        if cells[index] == "_":
            cells[index] = argument.role
        elif allow_multiple_roles:
            cells[index] += f"|{argument.role}"
        else:
            raise InputError("two roles of one predicate on one word")
    return cells


def render_dependency_columns(
    sentence: Sentence,
) -> tuple[Sequence[str] | None, Sequence[str] | None]:
    """Return the HEAD and DEPREL columns of `sentence`, or two `None`s if it has no tree."""
    tree = sentence.dependencies
    if tree is None:
        return None, None
    return [str(head) for head in tree.heads], tree.relations
