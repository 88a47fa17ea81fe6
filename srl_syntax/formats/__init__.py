"""File formats: readers and writers of `Sentence` objects."""

from srl_syntax.formats.base import Format, ReadOptions, Writer
from srl_syntax.formats.detection import FORMATS, detect_format
from srl_syntax.formats.reading import read_corpus
from srl_syntax.formats.writing import write_corpus

__all__ = [
    "FORMATS",
    "Format",
    "ReadOptions",
    "Writer",
    "detect_format",
    "read_corpus",
    "write_corpus",
]
