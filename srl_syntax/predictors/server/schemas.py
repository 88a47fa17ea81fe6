"""JSON schemas of the request and response bodies. They document; the labeller validates."""

from collections.abc import Mapping
from typing import Any, get_args, get_origin, is_typeddict

from srl_syntax.labelling.shapes import Request, get_shape_keys

Schema = dict[str, Any]
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def build_array_schema(items: Schema) -> Schema:
    """Return the schema of an array whose elements match `items`."""
    return {"type": "array", "items": items}


def build_object_schema(**properties: Schema) -> Schema:
    """Return the schema of an object in which all `properties` are required."""
    return {"type": "object", "properties": properties, "required": list(properties)}


def build_schema(python_type: Any, description: str | None = None) -> Schema:
    """Return the schema of `python_type`: a scalar, a list, a dict or a typed dict of `shapes`."""
    if description is not None:
        return build_schema(python_type) | {"description": description}
    if get_origin(python_type) is list:
        return build_array_schema(build_schema(get_args(python_type)[0]))
    if get_origin(python_type) is dict:
        return {"type": "object", "additionalProperties": build_schema(get_args(python_type)[1])}
    if not is_typeddict(python_type):
        return {"type": _JSON_TYPES[python_type]}
    keys = list(get_shape_keys(python_type))
    return {
        "type": "object",
        "title": python_type.__name__,
        "description": python_type.__doc__,
        "properties": {key.name: build_schema(key.type_hint, key.description) for key in keys},
        "required": [key.name for key in keys if key.is_required],
    }


def build_events_schema(columns: Mapping[str, type]) -> Schema:
    """Return the response schema of `/events`, given the type of each of the event `columns`."""
    row = build_object_schema(**{name: build_schema(value) for name, value in columns.items()})
    errors = build_schema(list[str], "A message for each skipped sentence")
    return build_object_schema(events=build_array_schema(row), errors=errors)


SENTENCE = build_schema(Request) | {"anyOf": [{"required": ["sentence"]}, {"required": ["words"]}]}
DOCUMENT = build_object_schema(text=build_schema(str, "Raw text of any number of sentences"))
ERROR = build_object_schema(detail=build_schema(str, "The cause, in one line"))
HEALTH = build_object_schema(
    status=build_schema(str, "Always `ok`"),
    waiting=build_schema(int, "The number of unanswered requests"),
)
