"""Well-known file formats, so that an unsupported input or output is refused by name."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from srl_syntax.common.files.compression import strip_compression_suffix
from srl_syntax.errors import FileError

_TO_TEXT = "save it as plain text"
_TO_CSV = "save the table as CSV"
_UNPACK = "unpack it, and give the directory"
_TO_TEXT_OR_RAW = "save it as plain text, or add --raw"
_EXTRACT_TEXT = "extract its text first"
# For each format that no reader supports: its suffixes, and how to convert it.
_UNREADABLE_FORMATS = {
    "a PDF file": (".pdf", _TO_TEXT),
    "an RTF file": (".rtf", _TO_TEXT),
    "a Word document": (".doc .docx .docm .dotx", _TO_TEXT),
    "an OpenDocument text": (".odt", _TO_TEXT),
    "a Pages document": (".pages", _TO_TEXT),
    "a presentation": (".ppt .pptx .odp", _TO_TEXT),
    "an e-book": (".epub .mobi", _TO_TEXT),
    "an HTML page": (".html .htm .xhtml .mht .mhtml", _TO_TEXT_OR_RAW),
    "an email file": (".eml .msg .mbox", _TO_TEXT_OR_RAW),
    "an XML file": (".xml .graphml .gexf", _TO_TEXT_OR_RAW),
    "a LaTeX file": (".tex", _TO_TEXT_OR_RAW),
    "a subtitle file": (".srt .vtt", _TO_TEXT_OR_RAW),
    "a Jupyter notebook": (".ipynb", _EXTRACT_TEXT),
    "a bibliography": (".bib .ris .nbib .enw", "export it as CSV"),
    "an Excel workbook": (".xls .xlsx .xlsm .xlsb .xltx", _TO_CSV),
    "an OpenDocument spreadsheet": (".ods", _TO_CSV),
    "a Numbers spreadsheet": (".numbers", _TO_CSV),
    "a Parquet file": (".parquet .pq", _TO_CSV),
    "an Arrow file": (".arrow .feather", _TO_CSV),
    "an SQLite database": (".sqlite .sqlite3 .db", _TO_CSV),
    "a data file of a statistics program": (".dta .sav .sas7bdat .rds .rdata .h5", _TO_CSV),
    "a pickle file": (".pkl .pickle", _TO_CSV),
    "a spaCy DocBin": (".spacy", _EXTRACT_TEXT),
    "a ZIP archive": (".zip", _UNPACK),
    "an archive": (".tar .tgz .7z .rar .zst", _UNPACK),
    "an image": (".png .jpg .jpeg .gif .tif .tiff .webp .svg", _EXTRACT_TEXT),
    "an audio or video file": (".mp3 .mp4 .m4a .wav", _EXTRACT_TEXT),
}
# Text formats, which an output with such a suffix would be expected to have.
_TEXT_FORMATS = {
    "a CSV table": ".csv",
    "a TSV table": ".tsv",
    "JSON": ".json",
    "JSON Lines": ".jsonl .ndjson",
    "Markdown": ".md .markdown",
    "YAML": ".yaml .yml",
    "a CoNLL corpus": ".conll .conllu .conllup .gold_conll",
}
_FORMAT_BY_SUFFIX = {
    suffix: name
    for name, (suffixes, _) in _UNREADABLE_FORMATS.items()
    for suffix in suffixes.split()
} | {suffix: name for name, suffixes in _TEXT_FORMATS.items() for suffix in suffixes.split()}
# The first characters of a format, in lower case, for a file whose suffix does not show it.
_FORMAT_BY_SIGNATURE = {
    "%pdf-": "a PDF file",
    "{\\rtf": "an RTF file",
    "pk\x03\x04": "a ZIP archive",
    "<!doctype html": "an HTML page",
    "<html": "an HTML page",
    "<?xml": "an XML file",
    "par1\x15": "a Parquet file",
    "sqlite format 3": "an SQLite database",
    "webvtt": "a subtitle file",
}


def get_suffix(path: str | PathLike[str]) -> str:
    """Return the suffix of `path` in lower case, ignoring a compression suffix after it."""
    return Path(strip_compression_suffix(Path(path))).suffix.lower()


def validate_input_format(name: object, prefix: str = "", binary_only: bool = False) -> None:
    """Raise a `FileError` if the suffix of `name`, or its `prefix`, shows an unreadable format.

    Args:
        name: The path or name of the input.
        prefix: The start of its text.
        binary_only: Whether to accept the formats that can be read as plain text, such as XML.
    """
    format_name = _FORMAT_BY_SUFFIX.get(get_suffix(str(name)))
    if format_name not in _UNREADABLE_FORMATS:
        start = prefix[:1000].lstrip().lower()
        matches = (value for key, value in _FORMAT_BY_SIGNATURE.items() if start.startswith(key))
        format_name = next(matches, None)
    if format_name is None:
        return
    _, advice = _UNREADABLE_FORMATS[format_name]
    if not (binary_only and advice == _TO_TEXT_OR_RAW):
        raise FileError(name, None, f"is {format_name}, which cannot be read; {advice}")


def validate_output_format(path: str | PathLike[str], supported_suffixes: Collection[str]) -> None:
    """Raise a `FileError` if `path` has the suffix of a format that will not be written to it.

    A suffix of no well-known format, such as `.txt` or `.system`, is accepted.

    Args:
        path: The path of the output.
        supported_suffixes: The suffixes of the formats that the caller writes, such as `.csv`.
    """
    suffix = get_suffix(path)
    if suffix in _FORMAT_BY_SUFFIX and suffix not in supported_suffixes:
        advice = (
            f"end it with one of {', '.join(supported_suffixes)}"
            if supported_suffixes
            else "rename it"
        )
        message = f"the name implies {_FORMAT_BY_SUFFIX[suffix]}, which this output is not"
        raise FileError(path, None, f"{message}; {advice}")
