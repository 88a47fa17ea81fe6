"""The FastAPI application of the service."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Iterable
from contextlib import aclosing
from functools import partial
from importlib.resources import files
from typing import Any, TypeVar

from srl_syntax.common.version import __version__
from srl_syntax.errors import InputError
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.predictors.server.api_docs import (
    describe_health_route,
    describe_route,
    render_api_page,
)
from srl_syntax.predictors.server.batcher import Batcher, QueueFull
from srl_syntax.predictors.server.bodies import BodyTooLarge, ClientDisconnected, read_json_body
from srl_syntax.predictors.server.items import estimate_size, label_items
from srl_syntax.predictors.server.jobs import Job, PageJob
from srl_syntax.predictors.server.limits import Limits
from srl_syntax.predictors.server.routes import Route, create_routes

# If input text were ever rendered as HTML, it could neither run a script nor load a resource.
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'"
)
_STATIC_FILES = {"page.js": "text/javascript", "page.css": "text/css"}
_STATUS_CODES = {InputError: 422, BodyTooLarge: 413, ClientDisconnected: 400, QueueFull: 503}
T = TypeVar("T")


async def _cancel_on_disconnect(request: Any, work: Awaitable[T]) -> T:
    """Await `work`. After the body, the only message that `request` can get is a disconnect."""
    task = asyncio.ensure_future(work)
    disconnect = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, disconnect], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise ClientDisconnected
        return task.result()
    finally:
        task.cancel()
        disconnect.cancel()


async def _collect_slices(slices: AsyncGenerator[bytes, None]) -> list[bytes]:
    async with aclosing(slices):
        return [part async for part in slices]


async def _stream_chunks(chunks: Iterable[bytes]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk


def create_app(labeller: Labeller, limits: Limits | None = None) -> Any:
    """Return a FastAPI application. The server, not the application, enforces `limits.timeout`."""
    from fastapi import FastAPI, Request, Response
    from fastapi.responses import HTMLResponse, StreamingResponse

    limits = limits or Limits()
    # FastAPI's own documentation pages load scripts from another host.
    app = FastAPI(title="srl-syntax", version=__version__, docs_url=None, redoc_url=None)
    batcher = Batcher(partial(label_items, labeller), estimate_size, limits.max_waiting)

    async def handle_error(_: Request, error: Exception) -> Response:
        headers = {"Retry-After": "1"} if isinstance(error, QueueFull) else None
        status = _STATUS_CODES.get(type(error), 422)
        # The message may quote a lone surrogate, which only an ASCII escape can encode.
        return Response(json.dumps({"detail": str(error)}), status, headers, "application/json")

    for error_class in _STATUS_CODES:
        app.add_exception_handler(error_class, handle_error)

    async def create_job(request: Request, job_class: type[Job]) -> Job:
        batcher.check_capacity()
        return await batcher.run_in_thread(job_class, labeller, await read_json_body(request))

    def add_post_route(route: Route) -> None:
        @app.post(route.path, **describe_route(route, labeller, limits))
        async def answer_request(request: Request) -> Response:
            job = await create_job(request, route.job_class)
            slices = batcher.label_slices(job.items, job.encode_slice)
            parts = await _cancel_on_disconnect(request, _collect_slices(slices))
            # The chunks may total hundreds of megabytes, so joining them would block the loop.
            chunks = job.build_response(parts)
            headers = {"Content-Length": str(sum(map(len, chunks)))}
            return StreamingResponse(_stream_chunks(chunks), 200, headers, "application/json")

    for route in create_routes(labeller):
        add_post_route(route)

    @app.post("/page", include_in_schema=False)
    async def stream_page_results(request: Request) -> Response:
        job = await create_job(request, PageJob)
        slices = batcher.label_slices(job.items, job.encode_slice)
        # Until the first slice is sent, an error can still set the status.
        first_part = await _cancel_on_disconnect(request, anext(slices))

        async def stream_lines() -> AsyncIterator[bytes]:
            async with aclosing(slices):
                yield first_part
                async for part in slices:
                    yield part
            yield b"null\n"

        return StreamingResponse(stream_lines(), media_type="application/x-ndjson")

    def get_health() -> dict[str, Any]:
        return {"status": "ok", "waiting": batcher.waiting}

    @app.get("/health", **describe_health_route(get_health()))
    async def health() -> dict[str, Any]:
        """Check that the model is loaded, and count the requests that wait for it."""
        return get_health()

    def create_html_response(html: str | bytes) -> Response:
        return HTMLResponse(html, headers={"Content-Security-Policy": _CONTENT_SECURITY_POLICY})

    @app.get("/", include_in_schema=False)
    async def get_page() -> Response:
        return create_html_response(files(__package__).joinpath("page.html").read_bytes())

    @app.get("/docs", include_in_schema=False)
    async def get_api_page(request: Request) -> Response:
        return create_html_response(render_api_page(app.openapi(), limits, str(request.base_url)))

    for name, media_type in _STATIC_FILES.items():
        response = Response(files(__package__).joinpath(name).read_bytes(), media_type=media_type)
        app.add_route(f"/{name}", response, ["GET"], include_in_schema=False)  # type: ignore[arg-type]

    return app
