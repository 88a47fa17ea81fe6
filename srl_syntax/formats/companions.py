"""Companion files, which supply the trees, tags, lemmas or words that a corpus file lacks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from srl_syntax.common.files.compression import strip_compression_suffix
from srl_syntax.common.files.search import find_sibling
from srl_syntax.data import Sentence, Syntax
from srl_syntax.data.sentence import WORD_LAYERS
from srl_syntax.errors import FileError
from srl_syntax.formats import treebank
from srl_syntax.formats.base import ReadOptions, WarningCounts
from srl_syntax.formats.conllu import records
from srl_syntax.formats.conllu.crfsrl import Crfsrl
from srl_syntax.formats.conllu.finnish_propbank import FinnishPropBank
from srl_syntax.formats.conllu.plain import Conllu
from srl_syntax.formats.conllu.universal_propositions import UniversalPropositions
from srl_syntax.formats.detection import detect_format
from srl_syntax.formats.directories import list_data_files
from srl_syntax.formats.sniffing import read_sample

TreeLayer = Literal["dependencies", "constituents"]
# A CoNLL-2005 row can start with the word `(` too, but then a POS tag follows without brackets.
_TREE_START = re.compile(r"\s*\((\S|\s*(\(\S|$)|\s+\S+\s+\([^*]*$)")
_CONLLU_FORMATS = (Conllu, Crfsrl, FinnishPropBank, UniversalPropositions)
_DEFAULT_PATTERNS: dict[TreeLayer, tuple[str, ...]] = {
    "dependencies": ("{stem}.conllu",),
    "constituents": ("{stem}.trees", "{stem}.mrg", "{stem}.gold_conll"),
}


def expand_pattern(path: Path, pattern: str) -> str:
    """Return `pattern` with `{stem}` and `{name}` replaced by those of the data file `path`."""
    name = strip_compression_suffix(path)
    return pattern.replace("{stem}", Path(name).stem).replace("{name}", name)


def is_pattern(companion: str) -> bool:
    """Return whether `companion` names one file per data file, rather than one for the corpus."""
    return "{stem}" in companion or "{name}" in companion


def find_companion(path: Path, layer: TreeLayer) -> Path | None:
    """Return the sibling of `path` that has a default companion name for `layer`, if any."""
    names = [expand_pattern(path, pattern) for pattern in _DEFAULT_PATTERNS[layer]]
    # Universal Propositions 2.0 names its files after those of Universal Dependencies.
    names += [name.replace("-up-", "-ud-") for name in names]
    return next(filter(None, (find_sibling(path, name) for name in names)), None)


def _read_companion(path: Path) -> Iterator[tuple[Sentence, Syntax | None]]:
    """Read CoNLL-U, Treebank brackets or any corpus format, from a file or a directory.

    Yields:
        Each sentence, and the default origin of its trees if they declare none.
    """
    for file in list_data_files(path):
        lines = (line for block in read_sample(file) for _, line in block if line[0] not in "#*")
        if _TREE_START.match(next(lines, "")):
            for sentence in treebank.read_trees(file):
                yield sentence, None
            continue
        format = detect_format(file)
        if isinstance(format, _CONLLU_FORMATS):
            # Plain CoNLL-U may contain either gold or predicted trees.
            default_syntax: Syntax | None = None if isinstance(format, Conllu | Crfsrl) else "gold"
            for record in records.read_records(file):
                yield records.build_sentence(record, "conllu", default_syntax=None), default_syntax
        else:
            for sentence in format.read(file, ReadOptions(), WarningCounts()):
                yield sentence, None


def _get_sentence_id(sentence: Sentence) -> str | None:
    record = records.get_record(sentence)
    return record.get_comment("sent_id") if record else None


class Companion:
    """Aligns a companion file with a corpus, and merges its layers into the corpus's sentences.

    Args:
        path: The companion file or directory.
        layer: The tree layer that it supplies.
        declared_syntax: The origin of its trees, unless the file declares one.
        options: The options of the corpus, which may request the corpus's gold tags and lemmas.
    """

    def __init__(
        self, path: Path, layer: TreeLayer, declared_syntax: Syntax | None, options: ReadOptions
    ) -> None:
        self.path = path
        self._layer = layer
        self._options = options
        self._sentences = (
            self._set_default_origin(sentence, declared_syntax or default_syntax)
            for sentence, default_syntax in _read_companion(path)
        )
        self._lookahead = next(self._sentences, None)
        self._is_joined_by_id = False
        self._has_matched = False
        self._pending_by_id: dict[str | None, Sentence] = {}

    def attach(self, sentence: Sentence) -> Sentence:
        """Return `sentence` with the tree of its counterpart, and any words, tags and lemmas.

        Call this once for each sentence of the corpus, in order.
        """
        counterpart = self._take_counterpart(sentence)
        if counterpart is None:
            return sentence
        assert counterpart.source is not None
        if difference := sentence.describe_difference(counterpart):
            location = f"{counterpart.source.path}:{counterpart.source.line}"
            raise sentence.build_error(f"does not match its companion at {location}: {difference}")
        tree = getattr(counterpart, self._layer)
        if tree is None and not self._has_matched and sentence.has_words:
            raise counterpart.build_error(f"this companion has no {self._layer}")
        self._has_matched = True
        return self._merge_layers(sentence, counterpart)

    def finish(self) -> None:
        """Raise a `FileError` if an annotated sentence of the companion has not been matched."""
        while self._lookahead is not None and not self._lookahead.annotated:
            self._take_next()
        if self._lookahead is not None and self._lookahead.source and not self._is_joined_by_id:
            source = self._lookahead.source
            message = "this companion has more sentences than its corpus"
            raise FileError(source.path, source.line, message)

    def _set_default_origin(self, sentence: Sentence, syntax: Syntax | None) -> Sentence:
        """Return `sentence` with `syntax` as the origin of its tree, unless the tree has one."""
        tree = getattr(sentence, self._layer)
        if tree is None or tree.syntax:
            return sentence
        return replace(sentence, **{self._layer: replace(tree, syntax=syntax)})

    def _take_next(self) -> Sentence | None:
        """Consume and return the companion's next sentence, or `None` at its end."""
        sentence = self._lookahead
        self._lookahead = next(self._sentences, None)
        return sentence

    def _take_counterpart(self, sentence: Sentence) -> Sentence | None:
        """Consume and return the counterpart of `sentence`. An unannotated one may have none."""
        # Stand-off files are joined by sentence ID, and may omit sentences.
        if not sentence.has_words and (sentence_id := _get_sentence_id(sentence)):
            self._is_joined_by_id = True
            while sentence_id not in self._pending_by_id:
                candidate = self._take_next()
                if candidate is None:
                    message = f"{self.path} has no sentence with the id {sentence_id}"
                    raise sentence.build_error(message)
                self._pending_by_id[_get_sentence_id(candidate)] = candidate
            return self._pending_by_id.pop(sentence_id)
        # Either file may contain unannotated sentences that the other lacks.
        while self._lookahead is not None and sentence.describe_difference(self._lookahead):
            if not sentence.annotated:
                return None
            if self._lookahead.annotated:
                break
            self._take_next()
        if self._lookahead is None and sentence.annotated:
            raise sentence.build_error(f"the companion file {self.path} ends before this sentence")
        return self._take_next()

    def _merge_layers(self, sentence: Sentence, counterpart: Sentence) -> Sentence:
        layers: dict[str, Any] = {self._layer: getattr(counterpart, self._layer)}
        origins = {}
        for name in WORD_LAYERS:
            # Gold tags with predicted trees would leak, so a parser's tags take precedence.
            is_predicted = counterpart.get_origin(name) == "predicted"
            has_precedence = is_predicted and not self._options.is_gold_requested(name)
            provider = counterpart if has_precedence or not getattr(sentence, name) else sentence
            layers[name] = getattr(provider, name)
            origins[name] = provider.get_origin(name)
        assert sentence.source is not None
        source = replace(
            sentence.source,
            has_words=sentence.has_words or counterpart.has_words,
            unmerged_sentence=sentence.source.unmerged_sentence or sentence,
        )
        return replace(
            sentence,
            words=sentence.words if sentence.has_words else counterpart.words,
            document=sentence.document or counterpart.document,
            source=source,
            origins=origins,
            **layers,
        )
