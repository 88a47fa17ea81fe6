import gzip
import io
import tracemalloc

import pytest

from srl_syntax.common.files import reading
from srl_syntax.common.files.decoding import decode_text
from srl_syntax.common.files.reading import read_lines, split_lines
from srl_syntax.errors import FileError
from srl_syntax.formats import read_corpus
from tests.support import seeded

WORDS = ["the", "Zoë", "naïve", "“so”", "café’s", "€5", "Straße", "mill", "–", "señor"]  # noqa: RUF001
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def decode_bytes(content):
    return "".join(decode_text(io.BytesIO(content), "name"))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_same_text(encoding):
    for rng in seeded(40):
        lines = (
            " ".join(rng.choices(WORDS, k=rng.randint(4, 9))) for _ in range(rng.randint(1, 4))
        )
        text = "An owl hunts.\n" * rng.choice([0, 1, 3000]) + "\r\n".join(lines)
        assert decode_bytes(text.encode(encoding)) == text


def test_multibyte_character_across_a_block_boundary():
    for offset in range(2**14 - 3, 2**14 + 1):
        text = "a" * offset + "€ and 猫"
        assert decode_bytes(text.encode()) == text


@pytest.mark.parametrize("line_count", [1, 3000])
@pytest.mark.parametrize("line", ["Zoë’s mill", "Łódź i Kraków", "猫が寝た。", "Москва"])  # noqa: RUF001
def test_utf8_with_some_cp1252_bytes_is_decoded(caplog, line, line_count):
    valid = f"{line}\n" * line_count
    for before, after in ((valid, ""), ("", valid), (valid[:-1], valid)):
        content = before.encode() + " naïve\n".encode("cp1252") + after.encode()
        assert decode_bytes(content) == f"{before} naïve\n{after}"
    assert "not valid UTF-8" in caplog.text


def test_utf8_after_a_block_of_cp1252():
    start, end = "a naïve owl\n" + "An owl hunts.\n" * 3000, "Zoë’s mill\n"  # noqa: RUF001
    assert decode_bytes(start.encode("cp1252") + end.encode()) == start + end


def test_cp1252_that_is_partly_valid_utf8_is_unchanged():
    text = "JOSÉ’S café sagte „Fuß“ und ging.\n"  # noqa: RUF001
    assert decode_bytes(text.encode("cp1252")) == text


def test_cp1252_logs_a_warning(caplog):
    assert decode_bytes(b"Zo\xeb sold it.") == "Zoë sold it."
    assert "name: read as cp1252" in caplog.text


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (b"fine\nstill \x81", 2),
        ("Zoë\n".encode() * 9000 + b"caf\x81\n", 9001),
        ("Owls hunt.\n".encode("utf-32"), 1),
        ("Owls hunt.\nVoles hide.".encode("utf-16")[:-1], 2),
    ],
    ids=["undefined", "mixed", "utf-32", "truncated"],
)
def test_decoding_error_names_the_line(content, line):
    with pytest.raises(FileError, match=f"name:{line}: not text in UTF-8, UTF-16 or cp1252"):
        decode_bytes(content)


def test_split_lines_is_independent_of_chunk_boundaries():
    for rng in seeded(200):
        text = "".join(rng.choices(["a", "b ", "\n", "\r", "\r\n"], k=12)) + "z"
        split_offset = rng.randint(0, len(text))
        expected = [line.rstrip(" \n") for line in io.StringIO(text, newline=None)]
        assert list(split_lines([text[:split_offset], text[split_offset:]], "name")) == list(
            enumerate(expected, 1)
        )


def test_ansi_codes_and_trailing_nul_bytes_are_stripped(write, caplog):
    path = write("a", b"\x1b[1mone\x1b[0m\ntwo\n" + b"\0" * 40)
    assert [line for _, line in read_lines(path) if line] == ["one", "two"]
    assert "colour codes" in caplog.text
    with pytest.raises(FileError, match=":2: not text: it contains a NUL"):
        list(read_lines(write("b", b"one two three four five\ntw\0o\nthree\n")))


@pytest.mark.parametrize("start", ['{"words": ["', "", "<fullTextAnnotation><sentence><text>"])
def test_overlong_line_is_rejected_with_bounded_memory(write, monkeypatch, start):
    for module in ("common.files.reading", "formats.xml_elements"):
        monkeypatch.setattr(f"srl_syntax.{module}.MAX_LINE_LENGTH", 2_000_000)
    path = write("a.gz", gzip.compress(start.encode() + b"a" * 40_000_000, 1))
    tracemalloc.start()
    with pytest.raises(FileError, match=r"over the limit of 2,000,000|one of these formats"):
        list(read_corpus(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * reading.MAX_LINE_LENGTH
