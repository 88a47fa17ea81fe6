"""The service's OpenAPI descriptions, and the page `/docs` that shows them without a script."""

import json
import shlex
from collections.abc import Mapping
from typing import Any

from srl_syntax.data import MAX_CHARACTERS, MAX_WORDS
from srl_syntax.drawing.templates import render_template
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.predictors.server import schemas
from srl_syntax.predictors.server.batcher import QueueFull
from srl_syntax.predictors.server.bodies import BodyTooLarge
from srl_syntax.predictors.server.limits import MAX_BODY_BYTES, Limits
from srl_syntax.predictors.server.routes import Route
from srl_syntax.predictors.server.schemas import Schema
from srl_syntax.predictors.server.timeouts import describe_timeout

_ERROR_DESCRIPTIONS = {
    408: "The upload stalled. The connection is closed",
    413: "The body is too large",
    422: "The input is invalid, past a limit, or in a language that the model lacks",
    503: "The queue is full. Retry after the seconds in the header Retry-After",
}


def describe_route(route: Route, labeller: Labeller, limits: Limits) -> dict[str, Any]:
    """Return FastAPI's options that document `route`. This labels the route's example."""
    # A model that needs syntax in its requests answers the example with 422.
    status, response = route.compute_response(labeller, route.request_example)
    examples = {
        408: {"detail": describe_timeout(limits.timeout)},
        413: {"detail": str(BodyTooLarge())},
        422: route.compute_response(labeller, {})[1],
        503: {"detail": str(QueueFull(limits.max_waiting))},
        status: response,
    }
    responses = {200: _describe_body(route.response_schema, examples.get(200))}
    for code, description in _ERROR_DESCRIPTIONS.items():
        responses[code] = _describe_body(schemas.ERROR, examples[code], description=description)
    request_body = _describe_body(route.request_schema, route.request_example, required=True)
    return {
        "name": route.path.removeprefix("/"),
        "description": route.job_class.__doc__,
        "openapi_extra": {"requestBody": request_body},
        "responses": responses,
    }


def describe_health_route(example: object) -> dict[str, Any]:
    """Return FastAPI's options that document `/health`, with the response `example`."""
    return {"response_model": None, "responses": {200: _describe_body(schemas.HEALTH, example)}}


def _describe_body(schema: Schema, example: object, **fields: object) -> dict[str, Any]:
    if example is not None:
        schema = schema | {"examples": [example]}
    return {"content": {"application/json": {"schema": schema}}, **fields}


def render_api_page(openapi: Mapping[str, Any], limits: Limits, base_url: str) -> str:
    """Render the `openapi` document and `limits` as HTML, with `curl` examples for `base_url`."""

    def format_curl_command(path: str, body: object = None) -> str:
        arguments = ["curl", base_url.removesuffix("/") + path]
        return shlex.join(arguments if body is None else [*arguments, "-d", _format_json(body)])

    return render_template(
        __package__,
        "api_docs.html.jinja",
        paths=openapi["paths"],
        limits=limits,
        max_body_bytes=MAX_BODY_BYTES,
        max_words=MAX_WORDS,
        max_word_characters=MAX_CHARACTERS,
        format_curl_command=format_curl_command,
        format_json=_format_json,
    )


def _format_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
