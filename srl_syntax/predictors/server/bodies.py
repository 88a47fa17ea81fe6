"""Reading the JSON body of a request, within the size limit."""

import json
from typing import Any

from srl_syntax.errors import InputError
from srl_syntax.predictors.server.limits import MAX_BODY_BYTES


class BodyTooLarge(InputError):
    """The request body exceeds `MAX_BODY_BYTES`."""

    def __init__(self) -> None:
        super().__init__(f"the body is over the limit of {MAX_BODY_BYTES:,} bytes")


class ClientDisconnected(Exception):
    """The client closed the connection before it had its response."""


async def read_json_body(request: Any) -> Any:
    """Read and parse the body of a Starlette `request`. Stop reading at `MAX_BODY_BYTES`."""
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise BodyTooLarge
    body = bytearray()
    has_more = True
    while has_more:
        if (message := await request.receive())["type"] == "http.disconnect":
            raise ClientDisconnected
        body += message.get("body", b"")
        has_more = message.get("more_body", False)
        if len(body) > MAX_BODY_BYTES:
            raise BodyTooLarge
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the body is not JSON in UTF-8: {error}") from None
