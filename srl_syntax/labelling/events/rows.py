"""Events as the rows of a table."""

from collections.abc import Iterable, Iterator

from srl_syntax.data import Style
from srl_syntax.data.role_descriptions import ROLE_GLOSSES
from srl_syntax.labelling.events.extraction import Event, extract_events, get_base_role
from srl_syntax.labelling.shapes import LocatedResult

EventRow = dict[str, str | int | float | bool]
# The columns before the role columns, with their types.
_PREDICATE_COLUMNS: dict[str, type] = {
    "sentence_number": int,
    "sentence": str,
    "char_start": int,
    "predicate": str,
    "sense": str,
    "meaning": str,
    "kind": str,
    "score": float,
    "negated": bool,
    "modal": str,
}
_ROLES_WITH_HEAD_COLUMN = ("ARG0", "ARG1", "ARG2")


class EventRowBuilder:
    """Builds one row for each event, or for FrameNet one row for each argument.

    FrameNet has too many roles for a column each.

    Args:
        style: The annotation style of the model's SRL head.
        roles: The head's role labels. A role that PropBank lacks gets a column after the others.

    Attributes:
        columns: The type of each column, by name and in order.
    """

    def __init__(self, style: Style, roles: Iterable[str]) -> None:
        self._has_row_per_argument = style == "framenet"
        if self._has_row_per_argument:
            names = ["role", "argument", "argument_head"]
        else:
            names = [role for role in ROLE_GLOSSES if role != "ARGA"]
            names += [f"{role}_head" for role in _ROLES_WITH_HEAD_COLUMN]
            model_columns = {_get_column_name(role) for label in roles for role in label.split("|")}
            names += sorted(model_columns - {"V"})
        self.columns: dict[str, type] = _PREDICATE_COLUMNS | dict.fromkeys(names, str)

    def build_document_rows(self, results: Iterable[LocatedResult]) -> Iterator[EventRow]:
        """Yield the rows of `results`, the sentences of one document."""
        for sentence_number, result in enumerate(results, start=1):
            yield from self.build_sentence_rows(result, sentence_number)

    def build_sentence_rows(
        self, result: LocatedResult, sentence_number: int
    ) -> Iterator[EventRow]:
        """Extract the events of `result`, and yield their rows. `sentence_number` starts at 1."""
        return self.build_event_rows(extract_events(result), sentence_number)

    def build_event_rows(self, events: Iterable[Event], sentence_number: int) -> Iterator[EventRow]:
        """Yield the rows of `events`, which are those of the sentence `sentence_number`."""
        for event in events:
            row: EventRow = dict.fromkeys(self.columns, "")
            row |= {"sentence_number": sentence_number, **_build_predicate_cells(event)}
            if not self._has_row_per_argument:
                _fill_role_cells(row, event)
                yield row
            elif not event.participants:
                yield row
            else:
                for participant in event.participants:
                    yield row | {
                        "role": participant.role,
                        "argument": participant.text,
                        "argument_head": event.find_head_lemma(participant),
                    }


def _get_column_name(role: str) -> str:
    """Return the base role, with the prefix `role_` if a predicate column has that name."""
    role = get_base_role(role)
    return f"role_{role}" if role in _PREDICATE_COLUMNS else role


def _fill_role_cells(row: EventRow, event: Event) -> None:
    """Write the arguments of `event` into `row`. Those with the same role are joined by `;`."""
    for participant in event.participants:
        cells = {_get_column_name(participant.role): participant.text}
        if participant.role in _ROLES_WITH_HEAD_COLUMN:
            cells[f"{participant.role}_head"] = event.find_head_lemma(participant)
        for column, value in cells.items():
            row[column] = f"{row[column]}; {value}" if row[column] else value


def _build_predicate_cells(event: Event) -> EventRow:
    return {
        "sentence": event.result["sentence"],
        "char_start": event.char_start,
        "predicate": event.predicate,
        "sense": event.verb["sense"],
        "meaning": event.verb.get("meaning", ""),
        "kind": event.kind,
        "score": round(event.verb["score"], 3),
        "negated": event.negated,
        "modal": event.modal,
    }
