"""Labelling collections of documents, from Python and with `srl-syntax label`."""

import csv
import io
import json
import stat
from itertools import count, islice

import pytest

import srl_syntax
from srl_syntax.commands import label_documents
from srl_syntax.errors import InputError
from srl_syntax.formats import read_corpus
from srl_syntax.formats.documents.writing import MAX_REPEATED_CELL_CHARACTERS
from srl_syntax.labelling.labeller import Labeller

SENTENCE = "The farmer sold the horse."
LONG_WORD = "a" * 10_001
TEXTS = [f"{SENTENCE} Owls hunt voles at night.", "", f"Page 4.\n\n{SENTENCE}"]


@pytest.fixture(scope="module")
def labeller(span_archive):
    return srl_syntax.load(span_archive)


@pytest.fixture
def run_label(cli, span_archive):
    return lambda *arguments: cli("label", "--model", span_archive, *arguments)


def read_table(path, **dialect):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def summarize_results(results):
    return [(r["char_start"], [verb["description"] for verb in r["verbs"]]) for r in results]


def test_documents_are_batched_together_and_results_are_batch_invariant(labeller, monkeypatch):
    expected = [summarize_results(labeller.predict_document(text)) for text in TEXTS]
    batch_sizes = []
    label_batch = labeller.model.label

    def record_batch_size(instances, heads):
        batch_sizes.append(len(instances))
        return label_batch(instances, heads)

    monkeypatch.setattr(labeller.model, "label", record_batch_size)
    *valid, empty, too_long, wrong_type = labeller.predict_documents(
        [*TEXTS, float("nan"), LONG_WORD, 7]
    )
    assert (list(map(summarize_results, valid)), empty, batch_sizes) == (expected, [], [4])
    assert "limit of 10,000" in too_long[0]["error"] and isinstance(wrong_type, InputError)


def test_documents_are_read_lazily(labeller):
    assert len(list(islice(labeller.predict_documents(SENTENCE for _ in count()), 3))) == 3


def test_events_accepts_series_list_and_string(labeller):
    import pandas as pd

    with pytest.warns(UserWarning, match="document 'long' has a skipped sentence"):
        events = pd.DataFrame(
            labeller.events(pd.Series({"a": TEXTS[2], "b": None, "long": LONG_WORD}))
        )
    columns = ["document", "sentence_number", "char_start", "ARG0"]
    assert events[columns].values.tolist()[-1] == ["a", 2, TEXTS[2].index("sold"), "The farmer"]
    assert [row["document"] for row in labeller.events(["", SENTENCE])] == [1]
    assert labeller.events(SENTENCE) == labeller.events([SENTENCE])


def test_event_table_keeps_input_columns(run_label, write, tmp_path):
    rows = f"id;body;score\n007;{TEXTS[0]};=1+1\n8;;x\0\n9;{LONG_WORD};y\n10;{SENTENCE};é\n"
    path = write("a.csv", rows.encode("cp1252"))
    status, _, errors = run_label("--input", path, "--output", tmp_path / "e.tsv")
    assert status == 1 and "a.csv:4: at character 0: a word longer" in errors
    assert "1 sentence could not" in errors and "note: " in errors
    event_rows = read_table(tmp_path / "e.tsv", delimiter="\t")
    assert [(r["id"], r["input_score"], r["sentence_number"], r["sense"]) for r in event_rows] == [
        ("007", "'=1+1", "1", "sell.01"),
        ("007", "'=1+1", "2", "hunt.01"),
        ("10", "é", "1", "sell.01"),
    ]
    assert (event_rows[0]["negated"], "body" in event_rows[0]) == ("false", False)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.csv", "e.tsv"]


def test_json_lines_output_keeps_input_keys_and_is_a_valid_corpus(run_label, write, tmp_path):
    path = write("a.jsonl", json.dumps({"id": {"n": 1}, "text": TEXTS[0], "pos": 3}))
    assert run_label("--input", path, "--output", out := tmp_path / "out.jsonl.gz")[0] == 0
    assert [s.frames[0].sense for s in read_corpus(out)] == ["sell.01", "hunt.01"]
    first = json.loads(run_label("--input", path, "--output", "-")[1].splitlines()[0])
    assert (first["id"], first["input_pos"], first["sentence"]) == ({"n": 1}, 3, SENTENCE)


def test_directory_and_single_text_give_same_events(run_label, write, tmp_path):
    write("texts/b/one.txt", SENTENCE)
    write("texts/scan.png", b"\x89PNG\r\n\x1a\n\0\0\x81")
    status, _, errors = run_label("--input", tmp_path / "texts", "--output", tmp_path / "a.csv")
    assert status == 1 and "scan.png" in errors
    assert run_label(SENTENCE, "--output", tmp_path / "b.csv")[0] == 0
    assert read_table(tmp_path / "a.csv") == [
        {"document": "b/one.txt"} | read_table(tmp_path / "b.csv")[0]
    ]


@pytest.mark.parametrize("change", [None, "input", "setting", "killed"])
def test_interrupted_run_resumes_unless_input_or_settings_changed(
    run_label, write, tmp_path, monkeypatch, change
):
    lines = ["id,text", f"0,{LONG_WORD}", *(f"{n},{SENTENCE}" for n in range(1, 30))]
    path = write("a.csv", "\n".join(lines))
    output = write("e.csv", "earlier")
    output.chmod(0o600)
    predict = Labeller.predict_documents
    predicted = []
    interrupt_index = 12

    def predict_until_interrupt(self, texts, by_line):
        for index, results in enumerate(predict(self, texts, by_line)):
            if index == interrupt_index:
                raise KeyboardInterrupt
            predicted.append(results)
            yield results

    monkeypatch.setattr(Labeller, "predict_documents", predict_until_interrupt)
    monkeypatch.setattr(label_documents, "_SAVE_EVERY_SECONDS", 0)
    status, _, errors = run_label("--input", path, "--output", output)
    partial_path = tmp_path / "e.csv.unfinished"
    assert (status, output.read_text(), len(read_table(partial_path))) == (130, "earlier", 11)
    assert "Run the same command" in errors and stat.S_IMODE(partial_path.stat().st_mode) == 0o600

    if change == "input":
        path.write_text(path.read_text().replace("\n1,", "\nfirst,"))
    if change == "killed":
        partial_path.write_bytes(partial_path.read_bytes() + b"half a ro")
    predicted = []
    interrupt_index = None
    flags = ["--skip-empty"] if change == "setting" else []
    status, _, errors = run_label("--input", path, "--output", output, *flags)
    assert (status, len(predicted)) == (1, 18 if change in (None, "killed") else 30)
    assert [row["id"] for row in read_table(output)][1:] == list(map(str, range(2, 30)))
    assert "a.csv:2: " in errors and len(list(tmp_path.iterdir())) == 2


def test_output_cannot_overwrite_input(run_label, write):
    path = write("a.csv", f"text\n{SENTENCE}")
    assert "name another output" in run_label("--input", path, "--output", path)[2]


@pytest.mark.parametrize(
    ("name", "content", "expected_format"),
    [
        ("a.xlsm", "PK", "an Excel workbook"),
        ("a.DOCX", b"PK\x03\x04\x81", "a Word document"),
        ("a.html", "<p>Owls hunt.</p>", "an HTML page"),
        ("a.xml", "<note>Owls hunt.</note>", "an XML file"),
        ("a", b"PK\x03\x04\x14\0\x81\x8d", "a ZIP archive"),
        ("a.txt", "%PDF-1.4\n1 0 obj\n", "a PDF file"),
        ("a.txt", "{\\rtf1\\ansi Owls hunt.}", "an RTF file"),
    ],
)
def test_unreadable_format_is_named(cli, write, name, content, expected_format):
    status, _, errors = cli("label", "--input", write(name, content))
    assert status == 1 and f"is {expected_format}, which cannot be read" in errors


@pytest.mark.parametrize("name", ["e.xlsx", "e.PARQUET", "e.json", "e.html", "e.conllu.gz"])
def test_unsupported_output_suffix_is_rejected(cli, write, name):
    output = write(name, "earlier")
    status, _, errors = cli("label", SENTENCE, "--output", output)
    assert (status, output.read_text()) == (1, "earlier") and "one of .csv, .tsv" in errors


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": 7}\n{"text": [1]}\n'),
        ("a.csv", "id,text\n"),
        ("a.csv", "id,text\n1,\n"),
        ("a.txt", LONG_WORD),
    ],
    ids=["bad documents", "no rows", "empty texts", "bad sentence"],
)
def test_run_that_labels_nothing_keeps_the_earlier_output(
    run_label, write, tmp_path, name, content
):
    output = write("e.csv", "earlier")
    assert run_label("--input", write(name, content), "--output", output)[0] == 1
    assert output.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_invalid_sentence_is_skipped_and_others_are_labelled(run_label, write, tmp_path):
    path = write("a.txt", f"{SENTENCE}\n\n{LONG_WORD}\n\n{SENTENCE}")
    status, _, errors = run_label("--input", path, "--output", tmp_path / "e.csv")
    assert status == 1 and "a.txt:3: at character 28: a word longer" in errors
    assert [row["sentence_number"] for row in read_table(tmp_path / "e.csv")] == ["1", "3"]


@pytest.mark.parametrize(
    "content", [f"id,text\n7,{SENTENCE}\n", json.dumps({"id": 7, "text": SENTENCE})]
)
def test_table_on_standard_input(run_label, monkeypatch, tmp_path, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert run_label("--output", tmp_path / "e.csv")[0] == 0
    assert [(row["id"], row["ARG0"]) for row in read_table(tmp_path / "e.csv")] == [
        ("7", "The farmer")
    ]


def test_corpus_like_file_in_directory_is_one_invalid_document(run_label, write, tmp_path):
    write("texts/a.txt", "Name _ _ _ _\nDate _ _ _ _\n")
    write("texts/b.txt", SENTENCE)
    status, _, errors = run_label("--input", tmp_path / "texts", "--output", tmp_path / "e.csv")
    assert status == 1 and "a.txt: looks like a corpus" in errors
    assert [row["document"] for row in read_table(tmp_path / "e.csv")] == ["b.txt"]


def test_large_cell_is_only_in_the_first_row(run_label, labeller, write, tmp_path):
    import pandas as pd

    source = "x" * (MAX_REPEATED_CELL_CHARACTERS + 1)
    path = write("a.csv", f"id,source,text\n7,{source},{TEXTS[0]}\n")
    run_label("--input", path, "--output", tmp_path / "e.csv")
    run_label("--input", path, "--output", tmp_path / "e.jsonl")
    for events in (
        pd.read_csv(tmp_path / "e.csv"),
        pd.read_json(tmp_path / "e.jsonl", lines=True),
        labeller.events(pd.read_csv(path)),
    ):
        assert events[["id", "source"]].fillna("").values.tolist() == [[7, source], [7, ""]]


def test_events_of_concatenated_tables(labeller):
    import pandas as pd

    tables = [pd.DataFrame({"id": [key], "text": [SENTENCE]}) for key in "ab"]
    articles = pd.concat(tables)
    events = labeller.events(articles)
    assert events[["id", "sense"]].values.tolist() == [["a", "sell.01"], ["b", "sell.01"]]
    no_events = labeller.events(articles.assign(text=""))
    assert no_events.empty and list(no_events.columns) == list(events.columns)
    with pytest.raises(InputError, match="reset_index"):
        labeller.events(articles["text"])


def test_wrong_argument_type_suggests_correct_method(labeller):
    import pandas as pd

    articles = pd.DataFrame({"body": [SENTENCE]})
    for method, argument, advice in (
        (labeller.predict_documents, articles, r'table\["text"\]'),
        (labeller.predict_documents, {"a": SENTENCE}, r"texts\.values\(\)"),
        (labeller.predict_documents, SENTENCE, "use predict_document"),
        (labeller.events, articles, "text_column must name one of the columns 'body'"),
        (labeller.label, SENTENCE, "use predict"),
        (labeller.label, [SENTENCE], "use predict"),
    ):
        with pytest.raises(InputError, match=advice):
            method(argument)
