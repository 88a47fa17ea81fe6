"""The documented POST routes. Their example responses come from the served model."""

import json
from dataclasses import dataclass
from typing import Any

from srl_syntax.errors import InputError
from srl_syntax.labelling.labeller import Labeller
from srl_syntax.labelling.shapes import LocatedResult, Result
from srl_syntax.predictors.server import jobs, schemas
from srl_syntax.predictors.server.items import label_items
from srl_syntax.predictors.server.schemas import Schema, build_array_schema, build_schema

_EXAMPLE_TEXT = "The owl caught a vole."


@dataclass(frozen=True)
class Route:
    """A POST route, whose description is the docstring of its `job_class`."""

    path: str
    job_class: type[jobs.Job]
    request_schema: Schema
    request_example: Any
    response_schema: Schema

    def compute_response(self, labeller: Labeller, body: Any) -> tuple[int, Any]:
        """Return the status and the JSON value that this route answers to `body`."""
        try:
            job = self.job_class(labeller, body)
            part = job.encode_slice(label_items(labeller, list(job.items)))
        except InputError as error:
            return 422, {"detail": str(error)}
        return 200, json.loads(b"".join(job.build_response([part])))


def create_routes(labeller: Labeller) -> list[Route]:
    """Return the documented POST routes. The schema of `/events` depends on `labeller`."""
    sentence = {"sentence": _EXAMPLE_TEXT}
    document = {"text": _EXAMPLE_TEXT}
    batch_schema = build_array_schema(schemas.SENTENCE)
    located_schema = build_schema(list[LocatedResult])
    events_schema = schemas.build_events_schema(labeller.event_rows.columns)
    return [
        Route("/predict", jobs.SentenceJob, schemas.SENTENCE, sentence, build_schema(Result)),
        Route(
            "/predict_batch", jobs.BatchJob, batch_schema, [sentence], build_schema(list[Result])
        ),
        Route("/predict_document", jobs.DocumentJob, schemas.DOCUMENT, document, located_schema),
        Route("/events", jobs.EventsJob, schemas.DOCUMENT, document, events_schema),
        Route("/draw", jobs.DrawingJob, schemas.DOCUMENT, document, build_schema(str)),
    ]
