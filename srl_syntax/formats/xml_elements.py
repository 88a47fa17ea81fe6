"""Streaming the elements of an XML file, with their line numbers."""

from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from srl_syntax.common.files.reading import MAX_LINE_LENGTH, read_text
from srl_syntax.errors import FileError, InputError

MAX_DEPTH = 100


class _ElementCollector:
    """Builds the root, and the elements whose tag is in `names`, from the events of `parser`.

    Attributes:
        elements: The line number and the element, for those completed so far.
    """

    def __init__(self, parser: expat.XMLParserType, names: Collection[str]) -> None:
        self.elements: list[tuple[int, Element]] = []
        self._parser = parser
        self._names = names
        self._builder = TreeBuilder()
        self._depth = 0
        # The depth and the first line of the element that is being built.
        self._element_depth: int | None = None
        self._element_line_number = 0
        parser.StartElementHandler = self._handle_start_tag
        parser.EndElementHandler = self._handle_end_tag
        parser.CharacterDataHandler = self._handle_text

    def _handle_start_tag(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise InputError(f"XML nested over the limit of {MAX_DEPTH} levels")
        if self._depth == 1:
            self.elements.append((self._parser.CurrentLineNumber, Element(tag, attributes)))
        elif self._element_depth is None and tag in self._names:
            self._element_depth = self._depth
            self._element_line_number = self._parser.CurrentLineNumber
        if self._element_depth:
            self._builder.start(tag, attributes)

    def _handle_end_tag(self, tag: str) -> None:
        if self._element_depth:
            element = self._builder.end(tag.rpartition(":")[2])
            if self._depth == self._element_depth:
                self.elements.append((self._element_line_number, element))
                self._builder = TreeBuilder()
                self._element_depth = None
        self._depth -= 1

    def _handle_text(self, data: str) -> None:
        if self._element_depth:
            self._builder.data(data)


def read_elements(path: Path, names: Collection[str]) -> Iterator[tuple[int, Element]]:
    """Yield `(line_number, element)` for the root, then for each element whose tag is in `names`.

    The root has no children, and tags have no namespace prefix. ElementTree's parser is not used,
    as it does not report line numbers.
    """
    parser = expat.ParserCreate()
    parser.buffer_text = True
    collector = _ElementCollector(parser, names)
    skipped_line_count = 0
    # The number of characters parsed since an element was last completed.
    pending_length = 0
    with closing(read_text(path)) as chunks:
        # XML allows nothing before its declaration, but editors leave blank lines there.
        first_chunk = ""
        for chunk in chunks:
            first_chunk = chunk.lstrip()
            skipped_line_count += chunk.count("\n", 0, len(chunk) - len(first_chunk))
            if first_chunk:
                break
        # The final empty chunk signals the end of the file to the parser.
        for chunk in chain(filter(None, chain([first_chunk], chunks)), [""]):
            pending_length += len(chunk)
            try:
                if pending_length > MAX_LINE_LENGTH:
                    raise InputError(
                        f"an XML element over the limit of {MAX_LINE_LENGTH:,} characters"
                    )
                parser.Parse(chunk, not chunk)
            except expat.ExpatError as error:
                message = f"not well-formed XML: {expat.ErrorString(error.code)}"
                raise FileError(path, error.lineno + skipped_line_count, message) from None
            except InputError as error:
                line_number = parser.CurrentLineNumber + skipped_line_count
                raise FileError(path, line_number, error) from None
            if collector.elements:
                for line_number, element in collector.elements:
                    yield line_number + skipped_line_count, element
                collector.elements = []
                pending_length = 0
