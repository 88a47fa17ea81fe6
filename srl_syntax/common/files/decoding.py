"""Detecting the encoding of a byte stream, and decoding it incrementally."""

import codecs
import logging
from collections.abc import Iterator
from io import BufferedIOBase

from srl_syntax.common.files.file_types import validate_input_format
from srl_syntax.errors import FileError

logger = logging.getLogger(__name__)

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK_BYTES = 2**14
_CP1252_ERROR_HANDLER = "srl_syntax.cp1252"


def decode_text(stream: BufferedIOBase, name: object) -> Iterator[str]:
    """Yield a stream's text in chunks, with its line endings unchanged and no byte order mark.

    ASCII is the same in UTF-8 and cp1252, so the encoding is chosen at the first block that holds
    anything else. In UTF-8, an invalid byte is read as cp1252. Errors name the stream as `name`.
    """
    line_number, encoding = 1, "ascii"
    decoder = codecs.getincrementaldecoder(encoding)()
    first_block = None
    while True:
        block = stream.read1(_BLOCK_BYTES)
        first_block = first_block or block
        if encoding in ("ascii", "cp1252") and (not block.isascii() or b"\0" in block):
            if not block.endswith((b"\n", b"\n\0")):
                block += stream.readline(_BLOCK_BYTES)
            encoding = _detect_encoding(block, encoding, name)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            chunk = _decode_block(decoder, block, encoding, name)
        except UnicodeDecodeError as error:
            validate_input_format(name, first_block.decode("latin-1"), binary_only=True)
            line_number += error.object[: error.start].decode(encoding, "replace").count("\n")
            message = "not text in UTF-8, UTF-16 or cp1252; save it as UTF-8"
            raise FileError(name, line_number, message) from None
        if not block:
            return
        line_number += chunk.count("\n")
        yield chunk


def _detect_encoding(block: bytes, current_encoding: str, name: object) -> str:
    """Return the encoding of `block` and of what follows it."""
    import chardet

    encoding: str | None = current_encoding
    if current_encoding == "ascii":
        result = chardet.detect(block, include_encodings=_ENCODINGS, compat_names=False)
        encoding = result["encoding"]
    if encoding is not None and encoding != "cp1252":
        return encoding
    if block.isascii():
        return current_encoding

    import ftfy.bad_codecs  # Registers sloppy-windows-1252.
    import ftfy.badness

    # chardet rules out UTF-8 at the first invalid byte. ftfy recognizes UTF-8 read as cp1252.
    if ftfy.badness.is_bad(block.decode("sloppy-windows-1252")):
        return "utf-8"
    if encoding is None:
        # It is not text. Decoding finds the line to report.
        return "ascii"
    if current_encoding == "ascii":
        logger.warning("%s: read as cp1252 (Windows, Western Europe), as it is not UTF-8", name)
    return "cp1252"


def _decode_block(
    decoder: codecs.IncrementalDecoder, block: bytes, encoding: str, name: object
) -> str:
    """Decode `block`. At the first invalid UTF-8 byte, warn and enable the cp1252 fallback."""
    try:
        return decoder.decode(block, final=not block)
    except UnicodeDecodeError:
        if not encoding.startswith("utf-8") or decoder.errors != "strict":
            raise
    logger.warning("%s: has bytes that are not valid UTF-8; they were read as cp1252", name)
    decoder.errors = _CP1252_ERROR_HANDLER
    return decoder.decode(block, final=not block)


def _decode_as_cp1252(error: UnicodeError) -> tuple[str, int]:
    """Handle a decoding `error` by decoding the invalid bytes as cp1252."""
    assert isinstance(error, UnicodeDecodeError)
    try:
        return error.object[error.start : error.end].decode("cp1252"), error.end
    except UnicodeDecodeError:
        raise error from None


codecs.register_error(_CP1252_ERROR_HANDLER, _decode_as_cp1252)
