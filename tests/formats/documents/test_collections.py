"""Reading documents from the variants of CSV, TSV and JSON that other programs write."""

import csv
import gzip
import io
import json
import os

import pytest

from srl_syntax.common.files.sources import open_file_source
from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.documents.delimited import read_table
from srl_syntax.formats.documents.detection import detect_reader, read_directory
from srl_syntax.formats.documents.json_documents import read_json_documents
from tests.support import seeded

HEADER = ["id", "Text", "note"]
ROWS = [
    ["007", 'Zoë said "no"; we left, slowly.', "a,b"],
    ["8", "It rained.\nThe café shut.", ""],
    ["9", "", "empty"],
]
EXPECTED = [(text, {"id": row_id, "note": note}) for row_id, text, note in ROWS]


def render_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def read_csv(path, text_column=None):
    return read_table(open_file_source(path), text_column)


def read_json(path, text_column=None):
    return read_json_documents(open_file_source(path), text_column)


def describe_documents(collection):
    """Return each document's text, or its error with the file's base name and the line."""
    return [
        text if isinstance(text := d.text, str) else str(d.add_error_location(text)).split("/")[-1]
        for d in collection.read()
    ]


def read_documents(collection):
    pairs = [(document.text, document.metadata) for document in collection.read()]
    assert collection.document_count == len(pairs)
    return pairs


VARIANTS = {
    "semicolons in cp1252": render_csv([HEADER, *ROWS], delimiter=";").encode("cp1252"),
    "tabs in UTF-16": render_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "all quoted, with a BOM": render_csv([HEADER, *ROWS], quoting=csv.QUOTE_ALL).encode(
        "utf-8-sig"
    ),
    "a title": render_csv([["Our articles, 2026"], [], HEADER, *ROWS]),
    "a padded title": render_csv(
        [["Made on", "Monday", ""], ["", "", ""], HEADER, *ROWS], delimiter=";"
    ),
    "empty rows": render_csv([[], HEADER, ["", "", ""], *ROWS, [], [" "]], lineterminator="\n"),
    "empty columns": render_csv([["", *row, ""] for row in (HEADER, *ROWS)]),
    "repeated header": render_csv([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "Excel's hint": "sep=;\r\n" + render_csv([HEADER, *ROWS], delimiter=";"),
    "compressed": gzip.compress(render_csv([HEADER, *ROWS]).encode()),
}


@pytest.mark.parametrize("column", [None, "text"])
@pytest.mark.parametrize("name", VARIANTS)
def test_table_variants_give_the_same_documents(write, name, column):
    collection = read_csv(write("a.csv", VARIANTS[name]), column)
    assert (collection.columns, read_documents(collection)) == (["id", "note"], EXPECTED)


def generate_cell(rng):
    return "x" + "".join(rng.choices('ab ,;\t"|\n\r', k=rng.randint(0, 9)))


def test_random_cells_round_trip(write):
    for rng in seeded(150):
        rows = [[generate_cell(rng) for _ in range(3)] for _ in range(rng.randint(1, 5))]
        path = write("a.csv", render_csv([HEADER, *rows], delimiter=rng.choice(",;\t")))
        assert read_documents(read_csv(path, "text")) == [
            (text, {"id": row_id, "note": note}) for row_id, text, note in rows
        ]


@pytest.mark.parametrize("separator", ",\t")
def test_unbalanced_quotes_do_not_merge_rows(write, separator):
    texts = ['"Stop" she said.', '"It never closes', "He is 6' 2\" tall.", "The end."]
    lines = (f"{row_id}{separator}{text}\n" for row_id, text in enumerate(texts))
    path = write("a.csv", f"id{separator}text\n{''.join(lines)}")
    assert [text for text, _ in read_documents(read_csv(path, None))] == texts


def test_leading_spaces_are_kept_unless_header_is_padded(write):
    assert read_documents(read_csv(write("a.csv", "id,text\n 1, Go."), None)) == [
        (" Go.", {"id": " 1"})
    ]
    assert (
        read_documents(read_csv(write("b.csv", 'id, text\n1, "Go, now."'), None))[0][0]
        == "Go, now."
    )


def test_single_column_may_contain_unquoted_commas(write):
    path = write("a.csv", "Our list\nbody\nYes, we left.\nWell, they came, at last.\nIt rained.\n")
    assert [text for text, _ in read_documents(read_csv(path, None))][:2] == [
        "Yes, we left.",
        "Well, they came, at last.",
    ]


def test_row_with_too_many_cells_is_one_invalid_document(write):
    path = write("a.csv", "id,text\n1,We left.\n2,Yes, they came.\n3,It rained.\n4,It did.\n")
    first, invalid, *_ = read_csv(path, None).read()
    assert first.text == "We left." and "a.csv:3: 3 cells, but 2 columns" in str(
        invalid.add_error_location(invalid.text)
    )


@pytest.mark.parametrize(
    ("content", "column", "expected_error"),
    [
        (
            "a,b\nWe all went home,They all came back\n",
            None,
            "--text-column, with one of: 'a', 'b'",
        ),
        ("a,b\n1,2\n", "c", "has no column 'c'; give --text-column, with one of: 'a', 'b'"),
        ("1,We went home.\n2,They came.\n", None, "a.csv:1: this row is text"),
        ("Article,We all went home.\nReview,They all came.\n", None, "a.csv:1: this row is text"),
        ("n1,Prices rose\nn2,They all came home\n", None, "a.csv:1: this row is text"),
        ("\n,,\n", None, "a.csv"),
    ],
)
def test_ambiguous_table_raises_file_error(write, content, column, expected_error):
    with pytest.raises(FileError, match=expected_error):
        read_csv(write("a.csv", content), column)


def test_only_prose_column_is_selected_as_text(write):
    path = write("a.csv", "n,remark,n\n1,We all went home,2\n")
    assert read_documents(read_csv(path, None)) == [("We all went home", {"n": "1", "n_3": "2"})]


def test_json_lines_with_missing_keys_and_invalid_lines(write):
    items = [{"id": 1, "body": "We left."}, {"body": None, "tags": ["x"]}, {"body": 7}, {"id": 4}]
    lines = [*map(json.dumps, items), '{"body": "cut', "[1]"]
    collection = read_json(write("a.jsonl", "\n".join(lines)), None)
    valid, empty, *invalid = read_documents(collection)
    assert (collection.columns, valid, empty[0]) == (["id", "tags"], ("We left.", {"id": 1}), "")
    assert len(invalid) == 4 and all(isinstance(text, InputError) for text, _ in invalid)
    assert (
        read_documents(read_json(write("b.json", json.dumps(items[:2], indent=1)), None))[0]
        == valid
    )


def test_directory_skips_backups_and_hidden_files(write):
    directory = write("d/b.txt", "Café.".encode("cp1252")).parent
    for name, content in {"a/z.md": "Z.", "b.txt~": "", "c.pdf": b"%PDF-1", ".hidden": "x"}.items():
        write(f"d/{name}", content)
    first, second, (invalid, _) = read_documents(read_directory(directory))
    assert (first, second[0]) == (("Z.", {"document": "a/z.md"}), "Café.")
    assert isinstance(invalid, InputError)


SENTENCES = ["The ferry left the harbour at dawn.", "A storm delayed the second crossing."]


@pytest.mark.parametrize(
    "lines",
    [
        ["Creator,Abstract,Kind", "Ames R.,{0},Article", "Diaz P.,{1},Body"],
        ["Creator,Resumen,Kind", "Ames,{0},Article", "Diaz,{1},Content"],
        ["Title,Abstract,Kind", "On the ferries of the north,{0},Article", "On a storm,{1},Text"],
        ["article,remark", "41,{0}", "42,{1}"],
        ["content,body", "news,{0}", "news,{1}"],
        ["abstract,body", "A note on the ferry,{0}", "A note on the storm,{1}"],
        ["Exported,2026-05-01", "id,text", "1,{0}", "2,{1}"],
        ["Crossings of the northern ferry in May, 2026", "text,id", "{0},1", "{1},2"],
        ["Source,Harbour log,", "id,remark,kind", "1,{0},a", "2,{1},b"],
        [",remark", "0,{0}", "1,{1}"],
        ["id,text,note", "1,{0}", "2,{1},checked"],
        ["| id | text |", "|---|---|", "| 1 | {0}|", "| 2 | {1}|"],
    ],
)
def test_header_and_text_column_are_detected(write, lines):
    content = "\n".join(lines).format(*SENTENCES) + "\n"
    assert describe_documents(read_csv(write("a.csv", content))) == SENTENCES


def test_row_without_abstract_is_not_the_header(write):
    content = f"Creator,Resumen,Kind\nAmes,,Article\nDiaz,{SENTENCES[0]},Review\n"
    assert describe_documents(read_csv(write("a.csv", content))) == ["", SENTENCES[0]]


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        ("id,desk,text\n1,a,{0}\n2,{1}\n", "a.csv:3: has fewer cells than the header"),
        ("id,desk,text,tag\n1,a,{0},x\n2,{1},y\n", "a.csv:3: has fewer cells than the header"),
        ("id,text,tag\n1,{0},x\n2,A storm delayed the sec", "a.csv:3: the file ends after 2 of 3"),
        ('id,text\n1,"{0}"\n2,"A storm delayed the sec', "a.csv:3: a quoted cell is not closed"),
        ('id,text\n1,"{0}"\n2,"It rained.\n\nThen, at noon,\n', "truncated (lines 3 to 5)"),
        ('id,text\n1,{0}\n2,"Hold on\n3,It rained.\n4,It is 9"\n', "look like rows"),
    ],
)
def test_malformed_row_gives_located_error(write, content, expected_error):
    first, second = describe_documents(read_csv(write("a.csv", content.format(*SENTENCES))))
    assert first == SENTENCES[0] and expected_error in second


@pytest.mark.parametrize("row_format", ["{0}\t{1}\n", "{1}\t{0}\n"])
def test_stray_quotes_do_not_merge_tsv_rows(write, row_format):
    rows = [("id", "text"), ("1", '"Hold on, she said.'), ("2", "It rained."), ("3", 'It is 9"')]
    path = write("a.tsv", "".join(row_format.format(*row) for row in rows))
    assert read_documents(read_csv(path)) == [(text, {"id": row_id}) for row_id, text in rows[1:]]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("text_index", range(3))
def test_multiline_prose_is_one_cell(write, separator, text_index):
    texts = ["We paid 2,000\nfor it", "Line one\nline two", "Yes,\nAnn, said he,\n\n3 times"]
    rows = [["desk", "id"], *(["wire", str(row_id)] for row_id in range(3))]
    for row, text in zip(rows, ["text", *texts], strict=True):
        row.insert(text_index, text)
    assert (
        describe_documents(read_csv(write("a.csv", render_csv(rows, delimiter=separator)))) == texts
    )


def test_unquoted_line_break_gives_located_error(write):
    path = write("a.tsv", "text\tid\nThe ferry left\nthe harbour at dawn.\t1\n")
    assert "a.tsv:2: the text seems to continue" in describe_documents(read_csv(path))[0]


def test_duplicate_column_names_are_made_distinct(write):
    path = write("a.csv", "k,k,k_2,,column_4,text\n1,2,3,4,5,We all left.\n")
    ((_, metadata),) = read_documents(read_csv(path))
    assert list(metadata.values()) == list("12345")
    assert (metadata["k"], metadata["k_2"], metadata["column_4"]) == ("1", "3", "5")


@pytest.mark.parametrize(
    "orient", ["columns", "index", "records", "split", "table", "list", "wrapper"]
)
@pytest.mark.parametrize("indent", [None, 2])
def test_json_table_layouts(write, orient, indent):
    import pandas as pd

    table = pd.DataFrame({"id": [7, 8], "words": [7, 6], "remark": SENTENCES})
    if orient == "list":
        content = json.dumps(table.to_dict("list"), indent=indent)
    elif orient == "wrapper":
        content = json.dumps({"total": 2, "hits": table.to_dict("records")}, indent=indent)
    else:
        content = table.to_json(orient=orient, indent=indent)
    source = open_file_source(write("a.json", content))
    actual = read_documents(detect_reader(source, None)(source, None))
    assert [(text, cells["id"]) for text, cells in actual] == list(
        zip(SENTENCES, [7, 8], strict=True)
    )


def test_json_array_of_strings_and_single_document(write):
    assert describe_documents(read_json(write("a.json", json.dumps(SENTENCES)))) == SENTENCES
    item = {"text": SENTENCES[0], "replies": [{"text": "No."}]}
    assert describe_documents(read_json(write("b.json", json.dumps(item)))) == SENTENCES[:1]


@pytest.mark.parametrize(
    ("content", "expected_reader"),
    [
        ("id\ttext\n1\tWe left\n", read_table),
        ("key;remark\na;The ferry left at dawn.\n", read_table),
        ("Harbour log\n\nid,body\n1,The ferry left.\n", read_table),
        ('{"text": "We left."}\n', read_json_documents),
        ("Body, mind\nWe run, and we think.\n", None),
        ("Abstract\nWe study the ferry, and its delays.\n", None),
        ("\tChapter One\n\tThe ferry left at dawn.\n", None),
        ("Dear Ann,\nThe ferry left at dawn,\nand we slept.\n", None),
    ],
)
def test_format_is_detected_without_a_suffix(write, content, expected_reader):
    assert detect_reader(open_file_source(write("a.txt", content)), None) is expected_reader


def test_directory_of_tables_and_texts(write):
    write("d/a.csv", f"id,document,text\n1,x,{SENTENCES[0]}\n")
    write("d/b.jsonl", json.dumps({"year": 2026, "body": SENTENCES[1]}))
    collection = read_directory(write("d/c.txt", "It rained.").parent)
    assert collection.columns == ["document", "id", "input_document", "year"]
    assert read_documents(collection) == [
        (SENTENCES[0], {"document": "a.csv", "id": "1", "input_document": "x"}),
        (SENTENCES[1], {"document": "b.jsonl", "year": 2026}),
        ("It rained.", {"document": "c.txt"}),
    ]


def test_unreadable_file_in_directory_is_one_invalid_document(write):
    directory = write("d/a.txt", "It rained.").parent
    (directory / "b.txt").symlink_to("missing.txt")
    write(os.fsdecode(b"d/c\xe9.txt"), "It snowed.")
    os.mkfifo(directory / "d.txt")
    write("d/e.rtf", "{\\rtf1 It hailed.}")
    write("d/f.csv", "a,b\n1,2\n")
    first, *errors = describe_documents(read_directory(directory))
    expected = ["a link to", "not valid UTF-8", "not a regular file", "RTF", "--text-column"]
    assert first == "It rained."
    assert all(part in error for part, error in zip(expected, errors, strict=True))
