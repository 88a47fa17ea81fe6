"""Tables that are safe to open in a spreadsheet."""

import csv
import io
import re

import pytest

from srl_syntax.formats.documents.writing import render_rows
from tests.support import seeded


def parse_cells(text, separator):
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    return [cell for row in rows for cell in row]


def test_formula_gets_an_apostrophe_and_other_cells_are_unchanged():
    formulas = ["=1+1", "+A1", "-2+3", "@x", " =1", "\t1", "- a"]
    unchanged = ["007", "-5", "+1.5e3", "a=b", "51.5;-0.12", 'a; "b", c\nd']
    cells = parse_cells(render_rows([[*formulas, *unchanged, True, None, -1]], ","), ",")
    assert cells == [*(f"'{cell}" for cell in formulas), *unchanged, "true", "", "-1"]


@pytest.mark.parametrize("separator", ",\t")
def test_no_cell_is_a_formula_under_any_separator(separator):
    for rng in seeded(500):
        cells = ["".join(rng.choices('a=@+;,\t\n" ', k=rng.randint(0, 6))) for _ in range(3)]
        text = render_rows([cells], separator)
        assert [cell.replace("'", "") for cell in parse_cells(text, separator)] == cells
        for other_separator in ",;\t":
            parsed = parse_cells(text, other_separator)
            assert not any(re.match(r" *[=@+]", cell) for cell in parsed), (text, other_separator)
