"""Storing a parser's output in a small file, so that every machine trains on the same trees.

The file is JSON Lines. The first line lists the layers. Each other line has a digest of a
sentence's words, then a value for each layer. The words themselves are not stored.
"""

import hashlib
import json
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from more_itertools import chunked, unique_everseen

from srl_syntax.common.files.reading import read_lines
from srl_syntax.common.files.writing import write_atomically
from srl_syntax.data import Constituent, ConstituentTree, DependencyTree, Sentence
from srl_syntax.data.escapes import unescape_word
from srl_syntax.errors import FileError
from srl_syntax.parsers.parser import Layers, Parser
from srl_syntax.parsers.storage import store_in_archive


def _compute_digest(words: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(list(words)).encode()).hexdigest()[:16]


def _serialize_layer(value: Any) -> Any:
    if isinstance(value, DependencyTree):
        return value.heads, value.relations
    return value.constituents if isinstance(value, ConstituentTree) else value


def _deserialize_layer(layer: str, value: Any) -> Any:
    if layer == "dependencies":
        return DependencyTree(value[0], value[1], "predicted")
    if layer == "constituents":
        return ConstituentTree(tuple(Constituent(*phrase) for phrase in value), "predicted")
    return {"tags": tuple, "lemmas": tuple}[layer](value)


def record(parser: Parser, sentences: Iterable[Sentence], path: Path) -> None:
    """Write the output of `parser` for each distinct sentence of `sentences` to `path`."""
    word_sequences = (
        tuple(map(unescape_word, sentence.words))
        for sentence in sentences
        if len(sentence) and sentence.has_words
    )
    with write_atomically(path) as file:
        print(json.dumps(parser.layers), file=file)
        for batch in chunked(unique_everseen(word_sequences), 1024):
            parsed = parser.parse([list(map(parser.spelling, words)) for words in batch])
            for words, layers in zip(batch, parsed, strict=True):
                values = (_serialize_layer(layers[name]) for name in parser.layers)
                print(
                    json.dumps([_compute_digest(words), *values], separators=(",", ":")), file=file
                )


@Parser.register("recording")
class Recording(Parser):
    """Replays the parses that `record` wrote, and raises an error for any other sentence.

    Args:
        path: The recording. It is copied into the archive.
        serialization_dir: The directory of the run or unpacked archive. AllenNLP supplies it.
    """

    def __init__(self, path: str, serialization_dir: str | None = None) -> None:
        self._path = path
        archived_path = store_in_archive(
            path, serialization_dir, lambda destination: shutil.copyfile(path, destination)
        )
        lines = (json.loads(line) for _, line in read_lines(archived_path or Path(path)))
        try:
            self.layers = tuple(next(lines))
            self._parses = {
                digest: {
                    layer: _deserialize_layer(layer, value)
                    for layer, value in zip(self.layers, values, strict=True)
                }
                for digest, *values in lines
            }
        except FileError:
            raise
        except (ValueError, TypeError, LookupError, StopIteration):
            raise FileError(path, None, "not a recording of a parser") from None

    def spelling(self, word: str) -> str:
        """Return `word` without Treebank escapes, the form from which digests are computed."""
        return unescape_word(word)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Layers]:
        for words in sentences:
            if _compute_digest(words) not in self._parses:
                raise FileError(self._path, None, f"has no parse of {' '.join(words)[:80]!r}")
        return [self._parses[_compute_digest(words)] for words in sentences]
