"""Labelling with Ray Data. It needs the extra `ray`; docs/ray.md has the recipe."""

import io
import json
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any, get_args, get_origin, is_typeddict

from srl_syntax.common.files.decoding import decode_text
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.documents.writing import build_unique_names, is_large_cell
from srl_syntax.formats.json.values import parse_json
from srl_syntax.labelling.events.rows import EventRow
from srl_syntax.labelling.shapes import LocatedResult, Result, get_shape_keys
from srl_syntax.predictors.loading import load

RESULT_COLUMN = "srl"
ERROR_COLUMN = "srl_error"


class BatchLabeller:
    """A callable class for `Dataset.map_batches`, which creates one instance for each worker.

    Each row keeps its columns and gains two: `srl`, the predictor's result, and `srl_error`, the
    error message if there is no result. Their types are fixed, so all blocks have one schema.

    Args:
        archive: The model, as for `srl_syntax.load`.
        json_column: The column that holds each request as JSON. By default the row is the request.
        options: Passed to `srl_syntax.load`, such as `cuda_device` and `precision`.
    """

    def __init__(
        self, archive: str | PathLike[str], json_column: str | None = None, **options: Any
    ) -> None:
        self._result_type = _get_arrow_type(Result)
        self._predictor = load(archive, **options)
        self._json_column = json_column

    def __call__(self, batch: Any) -> Any:
        """Label `batch`, in any of Ray's batch formats, and return a `pyarrow.Table`."""
        import pyarrow as pa

        table = _convert_to_table(batch)
        table = table.drop_columns(
            [name for name in (RESULT_COLUMN, ERROR_COLUMN) if name in table.schema.names]
        )
        outcomes = self._predictor.predict_each(list(map(self._build_request, table.to_pylist())))
        results = pa.array(
            [None if _is_error(outcome) else outcome for outcome in outcomes], self._result_type
        )
        errors = pa.array(
            [str(outcome) if _is_error(outcome) else None for outcome in outcomes], pa.string()
        )
        return table.append_column(RESULT_COLUMN, results).append_column(ERROR_COLUMN, errors)

    def _build_request(self, row: dict[str, Any]) -> Any:
        """Return the request in `row`, or the `InputError` of its invalid JSON."""
        if self._json_column is None:
            return {key: value for key, value in row.items() if value is not None}
        try:
            return parse_json(row[self._json_column] or "")
        except InputError as error:
            return error


class BatchEvents:
    """Like `BatchLabeller`, but each input row is a document and each output row is an event.

    An invalid document or a skipped sentence produces a row with `srl_error`.

    Args:
        archive: The model, as for `srl_syntax.load`.
        text_column: The column that holds each document's text. It is omitted from the output.
        options: Passed to `srl_syntax.load`, such as `cuda_device` and `precision`.
    """

    def __init__(
        self, archive: str | PathLike[str] | None = None, text_column: str = "text", **options: Any
    ) -> None:
        self._labeller = load(archive, **options)
        self._text_column = text_column

    def __call__(self, batch: Any) -> Any:
        """Return the events of `batch`, in any of Ray's batch formats, as a `pyarrow.Table`."""
        import pyarrow as pa

        table = _convert_to_table(batch)
        row_builder = self._labeller.event_rows
        if self._text_column not in table.schema.names:
            column_list = ", ".join(table.schema.names)
            raise InputError(
                f"no column {self._text_column!r}; set text_column to one of: {column_list}"
            )
        row_counts = []
        rows = []
        for outcome in self._labeller.predict_documents(table[self._text_column].to_pylist()):
            document_rows = list(self._build_rows(outcome))
            row_counts.append(len(document_rows))
            rows += document_rows
        types = {
            name: _get_arrow_type(python_type)
            for name, python_type in (row_builder.columns | {ERROR_COLUMN: str}).items()
        }
        event_table = pa.Table.from_pylist(rows, pa.schema(types))
        metadata = table.drop_columns([self._text_column])
        names = build_unique_names(metadata.schema.names, types).values()
        repeated = [_repeat_cells(column, row_counts) for column in metadata.columns]
        return pa.table([*repeated, *event_table.columns], [*names, *types])

    def _build_rows(self, outcome: list[LocatedResult] | InputError) -> Iterator[EventRow]:
        if isinstance(outcome, InputError):
            yield {ERROR_COLUMN: str(outcome)}
            return
        for sentence_number, result in enumerate(outcome, start=1):
            if "error" in result:
                location: EventRow = {
                    "sentence_number": sentence_number,
                    "char_start": result["char_start"],
                }
                yield location | {ERROR_COLUMN: result["error"]}
            yield from self._labeller.event_rows.build_sentence_rows(result, sentence_number)


def _repeat_cells(column: Any, row_counts: Sequence[int]) -> Any:
    """Repeat each cell by its count in `row_counts`. A large cell's repetitions are null."""
    import pyarrow as pa

    indices: list[int | None] = []
    for index, (cell, count) in enumerate(zip(column.to_pylist(), row_counts, strict=True)):
        if count:
            repeated_index = None if is_large_cell(cell) else index
            indices.append(index)
            indices += [repeated_index] * (count - 1)
    return column.take(pa.array(indices, pa.int64()))


def _convert_to_table(batch: Any) -> Any:
    """Convert a NumPy, pandas or Arrow `batch` to a `pyarrow.Table` without view types."""
    import pyarrow as pa

    if isinstance(batch, dict):
        # NumPy holds lists of one length as a matrix, which Arrow does not take.
        batch = {name: list(cells) if cells.ndim > 1 else cells for name, cells in batch.items()}
    table = pa.table(batch)
    return table.cast(pa.schema(map(_replace_view_types, table.schema), table.schema.metadata))


def _replace_view_types(field: Any) -> Any:
    """Return `field` with large types for `string_view` and `binary_view`, which `take` lacks."""
    import pyarrow as pa

    if pa.types.is_string_view(field.type):
        return field.with_type(pa.large_string())
    if pa.types.is_binary_view(field.type):
        return field.with_type(pa.large_binary())
    if pa.types.is_list(field.type):
        return field.with_type(pa.list_(_replace_view_types(field.type.value_field)))
    if pa.types.is_large_list(field.type):
        return field.with_type(pa.large_list(_replace_view_types(field.type.value_field)))
    if pa.types.is_struct(field.type):
        return field.with_type(pa.struct(map(_replace_view_types, field.type)))
    return field


def read_json_lines(paths: str | list[str]) -> Any:
    """Return a Ray dataset with the `path`, `line` number and `json` text of each non-blank line.

    Unlike Ray's readers, this does not fail the job on a line that is not JSON or not UTF-8.
    """
    import ray.data

    return ray.data.read_binary_files(paths, include_paths=True).flat_map(_read_lines)


def _read_lines(file: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a row for each non-blank line of `file`, a row of `read_binary_files`."""
    content = file["bytes"]
    if not (encoding := json.detect_encoding(content)).startswith("utf-8"):
        # UTF-16 and UTF-32 cannot be split into lines as bytes. A damaged character becomes an
        # escape that JSON does not allow, so it gives an error row.
        content = content.decode(encoding, "backslashreplace").encode()
    for line_number, line in enumerate(content.splitlines(), 1):
        # Each line is decoded alone, so that a damaged line does not affect the others.
        try:
            text = "".join(decode_text(io.BytesIO(line), file["path"])).strip()
        except FileError:
            # A NUL is never valid JSON, so this line produces an error row.
            text = "\0"
        if text:
            yield {"path": file["path"], "line": line_number, "json": text}


def _is_error(outcome: object) -> bool:
    return isinstance(outcome, InputError)


def _get_arrow_type(python_type: Any) -> Any:
    """Return the Arrow type for `python_type`: a typed dict, a list, a role map or a scalar."""
    try:
        import pyarrow as pa
    except ImportError as error:
        raise InputError("Ray Data is missing: install srl-syntax with its extra `ray`") from error

    if is_typeddict(python_type):
        return pa.struct(
            {key.name: _get_arrow_type(key.type_hint) for key in get_shape_keys(python_type)}
        )
    if get_origin(python_type) is list:
        return pa.list_(_get_arrow_type(get_args(python_type)[0]))
    if get_origin(python_type) is dict:
        return pa.struct({f"ARG{number}": pa.string() for number in "0123456789A"})
    return {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}[python_type]
