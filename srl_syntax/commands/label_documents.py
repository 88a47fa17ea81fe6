"""Labelling a collection of documents, with per-document errors and resumable output."""

import argparse
import hashlib
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

from srl_syntax.commands.label_outputs import Renderer, is_terminal_output, print_message
from srl_syntax.commands.model_options import LABELLER_OPTIONS
from srl_syntax.common.archival.bundled_models import resolve_archive_name
from srl_syntax.common.files.resumable_output import ResumableOutput, open_resumable_output
from srl_syntax.common.files.writing import is_replaceable, write_atomically
from srl_syntax.common.version import __version__
from srl_syntax.errors import InputError, PartialFailureError, format_error
from srl_syntax.formats.documents.collections import Collection, Document
from srl_syntax.labelling.shapes import LocatedResult

if TYPE_CHECKING:
    from srl_syntax.labelling.labeller import Labeller

logger = logging.getLogger(__name__)

_SAVE_EVERY_SECONDS = 2


class _NothingLabelledError(PartialFailureError):
    """The run ended without one labelled sentence."""


class _CollectionRun:
    """One run over a collection.

    A digest of the settings and the completed documents decides whether a partial output can be
    resumed.
    """

    def __init__(
        self, labeller: "Labeller", collection: Collection, options: argparse.Namespace
    ) -> None:
        self._labeller = labeller
        self._collection = collection
        self._options = options
        self._renderer = Renderer(labeller, options.output, collection.columns)
        self._reset()

    def _reset(self) -> None:
        """Restart from the first document, with a digest of the settings alone."""
        model_path = Path(resolve_archive_name(self._options.model))
        modification_times = [
            file.stat().st_mtime for file in (model_path, model_path / "best.th") if file.is_file()
        ]
        settings = [getattr(self._options, name) for name in (*LABELLER_OPTIONS, "lines")]
        identity = (
            __version__,
            self._options.model,
            modification_times,
            settings,
            self._collection.columns,
        )
        self._digest = hashlib.sha256(ascii(identity).encode())
        self._documents = self._collection.read()
        self._done_count = 0
        self._errors: list[str] = []
        self._counts = Counter[str]()

    def _mark_done(self, document: Document) -> None:
        self._digest.update(ascii((document.text, document.metadata)).encode())
        self._done_count += 1

    def _get_state(self) -> dict[str, Any]:
        """Return a snapshot. Its list of errors may grow, so `error_count` says where it ends."""
        return {
            "done": self._done_count,
            "digest": self._digest.hexdigest(),
            "errors": self._errors,
            "error_count": len(self._errors),
            "counts": dict(self._counts),
        }

    def _report_error(self, document: Document, error: InputError, counter_name: str) -> None:
        """Print and store `error` with the location of `document`, and increment `counter_name`."""
        self._errors.append(format_error(document.add_error_location(error)))
        self._counts[counter_name] += 1
        print_message(self._errors[-1])

    def _render_document(
        self, document: Document, outcome: list[LocatedResult] | InputError
    ) -> str:
        """Return the output for `document`, and report the errors in `outcome`."""
        if isinstance(outcome, InputError):
            self._report_error(document, outcome, "failed_documents")
            return ""
        for result in outcome:
            if "error" in result:
                self._report_error(document, InputError(result["error"]), "skipped_sentences")
            else:
                self._counts["labelled_sentences"] += 1
        text = self._renderer.render(outcome, document.metadata)
        if not text:
            self._counts["documents_without_output"] += 1
        return text

    def _generate_output(self) -> Iterator[str]:
        """Yield the output of each remaining document, which then counts as done."""
        from tqdm import tqdm

        documents, lookahead = tee(self._documents)
        texts = (document.text for document in lookahead)
        outcomes = self._labeller.predict_documents(texts, self._options.lines)
        for document, outcome in tqdm(
            zip(documents, outcomes, strict=True),
            total=self._collection.document_count,
            initial=self._done_count,
            unit=" documents",
            smoothing=0,
            disable=is_terminal_output(self._options.output) or None,
        ):
            text = self._render_document(document, outcome)
            self._mark_done(document)
            yield text

    def write_stream(self, write: Callable[[str], object]) -> None:
        """Pass the header, then the output of each document, to `write`."""
        write(self._renderer.header)
        for text in self._generate_output():
            write(text)

    def _resume(self, output: ResumableOutput) -> bool:
        """Skip the documents that `output` holds, and return whether it can be continued."""
        state = output.state
        if state is None:
            return False
        for document in islice(self._documents, state["done"]):
            self._mark_done(document)
        if self._digest.hexdigest() != state["digest"]:
            reason = "is from another input, model or setting"
            print_message(f"{output.path} {reason}, so the run starts again")
            self._reset()
            return False
        self._errors = state["errors"][: state["error_count"]]
        self._counts = Counter(state["counts"])
        print_message(f"Going on after document {self._done_count:,}, from {output.path}")
        for error in self._errors:
            print_message(error)
        return True

    def write_resumable(self, output: ResumableOutput) -> None:
        """Write to `output`, resuming it if possible. Save the state periodically and on Ctrl+C."""
        if not self._resume(output):
            output.restart()
            output.write(self._renderer.header)
        save_time = time.monotonic()
        # The state after the last complete document, or `None` while one is being written.
        state: dict[str, Any] | None = self._get_state()
        try:
            for text in self._generate_output():
                state = None
                output.write(text)
                state = self._get_state()
                if time.monotonic() > save_time + _SAVE_EVERY_SECONDS:
                    output.save(state)
                    save_time = time.monotonic()
            output.save(state)
        except KeyboardInterrupt:
            if state is not None:
                output.save(state)
            print_message(f"The work so far is in {output.path}. Run the same command to go on.")
            raise

    def validate_any_labelled(self) -> None:
        """Raise a `_NothingLabelledError` if no sentence was labelled."""
        if not self._counts["labelled_sentences"]:
            reason = "nothing could be labelled" if self._errors else "every text is empty"
            raise _NothingLabelledError(
                f"{self._collection.name}: {reason}, so no output is written"
            )

    def report_outcome(self) -> None:
        """Raise an error that sums up what could not be labelled, if anything."""
        name = self._collection.name
        document_count = self._collection.document_count
        if count := self._counts["documents_without_output"]:
            logger.warning("%s: %d of %d documents give no output", name, count, document_count)
        failures = []
        if count := self._counts["failed_documents"]:
            failures.append(f"{count:,} of {document_count:,} documents")
        if count := self._counts["skipped_sentences"]:
            failures.append(f"{count:,} {'sentence' if count == 1 else 'sentences'}")
        if failures:
            summary = " and ".join(failures)
            raise PartialFailureError(
                f"{summary} could not be labelled, as named above; the rest is written"
            )


def label_documents(
    labeller: "Labeller", collection: Collection, options: argparse.Namespace
) -> None:
    """Label `collection`. If no sentence is labelled, an earlier output is left as it is."""
    run = _CollectionRun(labeller, collection, options)
    output_name = options.output or "-"
    if output_name != "-" and is_replaceable(Path(output_name)):
        try:
            with open_resumable_output(Path(output_name)) as output:
                run.write_resumable(output)
                run.validate_any_labelled()
        except _NothingLabelledError:
            for partial_path in (output.path, Path(f"{output.path}.json")):
                partial_path.unlink(missing_ok=True)
            raise
    else:
        with write_atomically(output_name) as file:
            run.write_stream(file.write)
            run.validate_any_labelled()
    run.report_outcome()
