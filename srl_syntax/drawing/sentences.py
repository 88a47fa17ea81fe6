"""A sentence as a grid: a row for each predicate, then the words, then their trees.

The first column names the rows. Each word has two columns, so that an arc can end at its middle.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from srl_syntax.data import ConstituentTree, DependencyTree, Frame, Sentence
from srl_syntax.data.description_filter import describe_role, simplify_sense_description
from srl_syntax.data.roles import get_core_number
from srl_syntax.drawing.templates import render_template
from srl_syntax.formats.json.parsing import from_json
from srl_syntax.formats.json_objects import to_json

Result = Mapping[str, Any]


class Drawing(str):
    """HTML that needs no script and no outside asset. Jupyter shows it."""

    def _repr_html_(self) -> str:
        return str(self)


class _Cell(NamedTuple):
    """A cell of the grid, with CSS `classes` and a small `caption`. Indices are 0-based."""

    classes: str
    rows: range
    columns: range
    text: str
    caption: str | None = None


def render_stylesheet() -> str:
    """Return the `<style>` element that drawings need."""
    return str(draw([]))


def draw(
    results: Result | Sentence | Iterable[Result | Sentence],
    styled: bool = True,
    language: str = "en",
) -> Drawing:
    """Draw one or more results of a predictor, stored JSON objects or `Sentence`s.

    Args:
        results: A result with an `error` is drawn as that message.
        styled: Whether to include `render_stylesheet()`, which a page needs only once.
        language: The language of the results' `meaning` values.
    """
    items = [results] if isinstance(results, Mapping | Sentence) else results
    objects = (to_json(item) if isinstance(item, Sentence) else item for item in items)
    sentences = (
        (item["error"], []) if item.get("error") else (None, _layout_sentence(item, language))
        for item in objects
    )
    html = render_template(__package__, "sentences.html.jinja", styled=styled, sentences=sentences)
    return Drawing(html)


def _layout_sentence(item: Result, language: str) -> list[_Cell]:
    """Return the cells of one result: its frames, then its words, then its trees."""
    sentence = from_json(dict(item))
    verbs = {verb["index"]: verb for verb in item.get("verbs") or ()}
    cells: list[_Cell] = []
    first_row = 0
    for frame in sentence.frames:
        name = frame.sense or sentence.words[frame.index]
        frame_cells = list(
            _layout_frame(frame, name, verbs.get(frame.index, {}), first_row, language)
        )
        cells += frame_cells
        first_row = _find_next_row(frame_cells)
    tags = sentence.tags or [None] * len(sentence)
    for index, (word, tag) in enumerate(zip(sentence.words, tags, strict=True)):
        columns = _get_word_columns(index, index + 1)
        cells.append(_Cell("srl-word", range(first_row, first_row + 1), columns, word, tag))
    if sentence.dependencies:
        cells += _layout_arcs(sentence.dependencies, _find_next_row(cells))
    if sentence.constituents:
        cells += _layout_phrases(sentence.constituents, _find_next_row(cells))
    return cells


def _layout_frame(
    frame: Frame, name: str, verb: Result, first_row: int, language: str
) -> Iterator[_Cell]:
    """Yield a cell with the frame's `name` and one for each span, starting at `first_row`."""
    meanings = {item["role"]: item.get("meaning") for item in verb.get("arguments") or ()}
    spans = frame.spans
    extents = [_get_word_columns(span.start, span.end) for span in spans]
    levels = _assign_levels(extents)
    rows = range(first_row, first_row + 1 + max(levels))
    sense_caption = simplify_sense_description(verb.get("meaning"), language)
    yield _Cell("srl-sense", rows, range(1), name, sense_caption)
    for span, extent, level in zip(spans, extents, levels, strict=True):
        colour = "V" if span in frame.marks else get_core_number(span.role) or "M"
        row = rows[-1 - level]
        caption = describe_role(span.role, meanings.get(span.role), language)
        yield _Cell(f"srl-role srl-{colour}", range(row, row + 1), extent, span.role, caption)


def _layout_arcs(tree: DependencyTree, first_row: int) -> Iterator[_Cell]:
    """Yield a cell for each dependency arc, except the root arc."""
    pairs = [(word, head - 1) for word, head in enumerate(tree.heads) if head]
    extents = [range(2 + 2 * min(pair), 2 + 2 * max(pair)) for pair in pairs]
    for (word, head), extent, level in zip(pairs, extents, _assign_levels(extents), strict=True):
        classes = "srl-arc srl-left" if word < head else "srl-arc srl-right"
        yield _Cell(classes, range(first_row, first_row + 1 + level), extent, tree.relations[word])


def _layout_phrases(tree: ConstituentTree, first_row: int) -> Iterator[_Cell]:
    """Yield a cell for each constituent, with a parent below its children."""
    phrases = tree.constituents
    extents = [_get_word_columns(phrase.start, phrase.end) for phrase in phrases]
    for phrase, extent, level in zip(phrases, extents, _assign_levels(extents), strict=True):
        yield _Cell(
            "srl-phrase", range(first_row + level, first_row + level + 1), extent, phrase.label
        )


def _find_next_row(cells: Iterable[_Cell]) -> int:
    return max((cell.rows.stop for cell in cells), default=0)


def _get_word_columns(start: int, end: int) -> range:
    return range(1 + 2 * start, 1 + 2 * end)


def _assign_levels(ranges: Sequence[range]) -> list[int]:
    """Give each range a 0-based level, above that of every shorter range that it overlaps."""
    heights = [0] * max((extent.stop for extent in ranges), default=0)
    levels = [0] * len(ranges)
    # If two ranges are equal, the later one is the child and gets the lower level.
    for index in sorted(range(len(ranges)), key=lambda i: (len(ranges[i]), -i)):
        extent = ranges[index]
        levels[index] = max(heights[extent.start : extent.stop])
        heights[extent.start : extent.stop] = [levels[index] + 1] * len(extent)
    return levels
