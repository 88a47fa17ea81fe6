"""`nlp.add_pipe("srl")`. spaCy finds it through an entry point, so it needs no import."""

import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from more_itertools import chunked

from srl_syntax.data.tokenizers.sentences import Located, Refused, split_leniently
from srl_syntax.data.tokenizers.words import tokenize
from srl_syntax.errors import InputError, LanguageError
from srl_syntax.labelling.requests import catch_input_error
from srl_syntax.labelling.results import build_error_result, locate_result_words
from srl_syntax.labelling.shapes import LocatedResult
from srl_syntax.predictors.loading import load
from srl_syntax.predictors.spacy_frames import (
    PREDICATE_LABEL,
    CharacterSpan,
    get_frames,
    store_frames,
)

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

    from srl_syntax.labelling.labeller import Labeller

ErrorHandler = Callable[[str, Any, list["Doc"], Exception], Any]
_ARCHIVE_NAME = "model.tar.gz"
# A sentence from spaCy with at least this many tokens is split again by `split_leniently`.
_LONG_SENTENCE_TOKENS = 80
_UNPUNCTUATED_SENTENCE_TOKENS = 20


class SrlComponent:
    """A spaCy component that stores frames in `doc.spans["srl"]`, read through `doc._.frames`.

    It tokenizes `doc.text` with this package's tokenizer, and widens each span to spaCy's tokens.

    Args:
        name: The component's name in the pipeline.
        model: The name of a bundled model, or the path of an archive. It is loaded on first use.
        error_handler: spaCy's callback for documents that cannot be labelled.
        options: Passed to `srl_syntax.load`.
    """

    def __init__(self, name: str, model: str, error_handler: ErrorHandler, **options: Any) -> None:
        self.name = name
        self._model = model
        self._options = options
        self._error_handler = error_handler

    @cached_property
    def _labeller(self) -> "Labeller":
        return load(self._model, **self._options)

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the model, which each process loads on first use."""
        return {key: value for key, value in vars(self).items() if key != "_labeller"}

    def set_error_handler(self, error_handler: ErrorHandler) -> None:
        self._error_handler = error_handler

    def get_error_handler(self) -> ErrorHandler:
        return self._error_handler

    def __call__(self, doc: "Doc") -> "Doc":
        """Label `doc`. `Language.__call__` passes an error to the error handler."""
        (error,) = self._label_documents([doc])
        if error:
            raise error
        return doc

    def pipe(self, docs: Iterable["Doc"], batch_size: int = 256) -> Iterator["Doc"]:
        """Label `docs` in batches. As in spaCy, one that goes to the error handler is dropped."""
        for batch in chunked(docs, batch_size):
            try:
                errors = self._label_documents(batch)
            except Exception as batch_error:
                self._error_handler(self.name, self, batch, batch_error)
                continue
            for doc, error in zip(batch, errors, strict=True):
                if error:
                    self._error_handler(self.name, self, [doc], error)
                else:
                    yield doc

    def _label_documents(self, docs: Sequence["Doc"]) -> list[InputError | None]:
        """Store the frames of `docs`, and return each one's error for the error handler, if any."""
        from spacy.util import raise_error

        labeller = self._labeller
        outcomes = [catch_input_error(self._split_document, doc) for doc in docs]
        sentences = [item for outcome in outcomes if isinstance(outcome, list) for item in outcome]
        all_results = iter(labeller.predict_located(sentences))
        errors: list[InputError | None] = []
        for doc, outcome in zip(docs, outcomes, strict=True):
            error = outcome if isinstance(outcome, InputError) else None
            results = list(islice(all_results, len(outcome))) if isinstance(outcome, list) else []
            store_frames(doc, list(_extract_spans(results)))
            for result in results:
                if "error" in result:
                    _warn_about_document(doc, f"has a skipped sentence {result['error']}")
            # spaCy's default handler would end the stream at one bad document.
            if error and self._error_handler is raise_error:
                _warn_about_document(doc, f"has no frames: {error}")
                error = None
            errors.append(error)
        return errors

    def _split_document(self, doc: "Doc") -> list[Located | Refused]:
        """Return the sentences of `doc`. Raise an `InputError` if none can be labelled."""
        if doc.has_annotation("SENT_START"):
            self._labeller.validate_language(doc.text)
            sentences = [item for sentence in doc.sents for item in self._split_sentence(sentence)]
        else:
            sentences = list(self._labeller.split_leniently(doc.text))
        refused = [item for item in sentences if isinstance(item, Refused)]
        if refused and len(refused) == len(sentences):
            raise InputError(build_error_result(refused[0])["error"])
        return sentences

    def _split_sentence(self, sentence: "Span") -> Iterator[Located | Refused]:
        """Yield `sentence`, or the sentences within it if it is long or unpunctuated."""
        text = sentence.text
        offset = sentence.start_char
        language = self._labeller.language
        try:
            self._labeller.validate_language(text, strict=True)
        except LanguageError as error:
            yield Refused(offset, sentence.end_char, line=None, message=str(error), text=text)
            return
        is_punctuated = any(token.text.endswith((".", "?", "!", "…")) for token in sentence)
        token_limit = _LONG_SENTENCE_TOKENS if is_punctuated else _UNPUNCTUATED_SENTENCE_TOKENS
        if len(sentence) < token_limit:
            tokenized = catch_input_error(lambda text: tokenize(text, language), text)
            if not isinstance(tokenized, InputError):
                yield Located(offset, tokenized)
                return
        for item in split_leniently([text], language):
            if isinstance(item, Refused):
                yield item._replace(start=offset + item.start, end=offset + item.end)
            else:
                yield item._replace(start=offset + item.start)

    def to_disk(self, path: str | PathLike[str], exclude: Sequence[str] = ()) -> None:
        """Copy the model's archive into the directory `path`, unless the model is bundled."""
        from srl_syntax.common.archival.bundled_models import BUNDLED_MODELS

        source = Path(self._model)
        destination = Path(path, _ARCHIVE_NAME)
        source = source / _ARCHIVE_NAME if source.is_dir() else source
        destination.parent.mkdir(parents=True, exist_ok=True)
        if self._model in BUNDLED_MODELS or not source.is_file():
            destination.unlink(missing_ok=True)
        elif not (destination.exists() and destination.samefile(source)):
            shutil.copyfile(source, destination)

    def from_disk(self, path: str | PathLike[str], exclude: Sequence[str] = ()) -> "SrlComponent":
        """Use the archive that `to_disk` stored in the directory `path`, if there is one."""
        if Path(path, _ARCHIVE_NAME).is_file():
            self._model = str(Path(path, _ARCHIVE_NAME).absolute())
            vars(self).pop("_labeller", None)
        return self


def _warn_about_document(doc: "Doc", message: str) -> None:
    warnings.warn(f"the document that starts with {doc.text[:40]!r} {message}", stacklevel=2)


def _extract_spans(results: Iterable[LocatedResult]) -> Iterator[CharacterSpan]:
    """Yield the span of each predicate in `results`, followed by those of its arguments."""
    for result in results:
        ranges = locate_result_words(result)
        for verb in result["verbs"]:
            start, end = ranges[verb["index"]]
            yield CharacterSpan(start, end, PREDICATE_LABEL, verb.get("meaning", ""), verb["sense"])
            for argument in verb["arguments"]:
                start, end = argument["char_start"], argument["char_end"]
                yield CharacterSpan(start, end, argument["role"], argument.get("meaning", ""))


def _create_component(
    nlp: Any,
    name: str,
    model: str,
    precision: str,
    cuda_device: int,
    skip_empty: bool,
    language: str | None,
) -> SrlComponent:
    options = {"precision": precision, "cuda_device": cuda_device, "skip_empty": skip_empty}
    return SrlComponent(name, model, nlp.default_error_handler, language=language, **options)


@cache
def _register_factory() -> Any:
    """Register the extension `doc._.frames` and the component factory `srl` with spaCy."""
    from spacy.language import Language
    from spacy.tokens import Doc

    if not Doc.has_extension("frames"):
        Doc.set_extension("frames", getter=get_frames)
    defaults = {
        "model": "en",
        "precision": "auto",
        "cuda_device": -1,
        "skip_empty": False,
        "language": None,
    }
    return Language.factory(
        "srl", default_config=defaults, assigns=["doc.spans"], func=_create_component
    )


def __getattr__(name: str) -> Any:
    """Create `factory` on first access. AllenNLP imports this module, and must not import spaCy."""
    if name != "factory":
        raise AttributeError(name)
    return _register_factory()
