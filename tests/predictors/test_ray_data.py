"""The Ray Data adapters."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import srl_syntax
from srl_syntax.predictors.ray_data import BatchEvents, BatchLabeller, _read_lines
from tests.docs.pages import extract_code_blocks
from tests.support import ROOT

VALID_TEXTS = ["The farmer sold the horse.", "Zoë\u2028cut the bread.", "Page 4", ""]
RAY_INIT_CODE = """
import ray
ray.init("local", num_cpus=4, num_gpus=0, include_dashboard=False, object_store_memory=2**27)
assert ray.util.get_node_ip_address() == "127.0.0.1"
"""


def summarize_result(result):
    return result["words"], [(verb["sense"], verb["description"]) for verb in result["verbs"]]


def remove_nulls(value):
    if isinstance(value, dict):
        return {key: remove_nulls(part) for key, part in value.items() if part is not None}
    return list(map(remove_nulls, value)) if isinstance(value, list) else value


@pytest.mark.slow
def test_documented_example_runs_on_two_workers(span_archive, write, tmp_path):
    shutil.copy(span_archive, write("out/model.tar.gz", ""))
    lines = [json.dumps({"sentence": text}, ensure_ascii=False).encode() for text in VALID_TEXTS]
    invalid = [b"{", b'{"sentence": "\x81"}', b'{"sentence": "\\ud800"}', b"[]", b'{"words": [1]}']
    invalid.append(b'{"sentence": "\\\xff"}')
    write("requests.jsonl", b"\xef\xbb\xbf" + b"\r\n".join([*lines, b"", *invalid]))
    rows = {"id": range(5), "sentence": [*VALID_TEXTS, None]}
    pq.write_table(pa.table(rows), tmp_path / "requests.parquet")
    documents = {
        "id": ["a", "b", "c", "d"],
        "text": [f"{VALID_TEXTS[0]} {VALID_TEXTS[0]}", None, "a" * 10_001, "4"],
    }
    pq.write_table(pa.table(documents), tmp_path / "articles.parquet")
    recipe = "".join(extract_code_blocks(ROOT / "docs/ray.md", "python"))
    # Ray stays on loopback. Without this file it would ask cloud metadata services where it runs.
    home = write("home/ray_bootstrap_config.yaml", "{}").parent
    ray_variables = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    environment = {**os.environ, **ray_variables, "HOME": str(home)}
    command = [sys.executable, "-c", RAY_INIT_CODE + recipe]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=300)

    expected = [
        summarize_result(srl_syntax.load(span_archive).predict(text)) for text in VALID_TEXTS
    ]
    assert expected[0][1]
    files = (tmp_path / "labelled_json").iterdir()
    from_json = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    from_json.sort(key=lambda row: row["line"])
    assert [row["line"] for row in from_json] == [1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
    from_parquet = pq.read_table(tmp_path / "labelled_parquet").sort_by("id").to_pylist()
    assert [row["sentence"] for row in from_parquet] == rows["sentence"]
    for table in (from_json, from_parquet):
        assert [summarize_result(row["srl"]) for row in table[:4]] == expected
        assert all(row["srl_error"] is None for row in table[:4])
        assert all(row["srl"] is None and row["srl_error"] for row in table[4:])
    events = pq.read_table(tmp_path / "events").sort_by("id").to_pylist()
    assert [(row["id"], row["sentence_number"], row["ARG0"]) for row in events] == [
        ("a", 1, "The farmer"),
        ("a", 2, "The farmer"),
        ("c", 1, None),
    ]
    assert "limit of 10,000" in events[2]["srl_error"]


@pytest.mark.parametrize("form", ["numpy", "pandas"])
def test_numpy_and_pandas_batch_formats(span_archive, form):
    words = [["Owls", "hunt"], ["Cats", "sleep"]]
    batch = {"words": np.array(words), "predicates": np.array([[1], [7]])}
    if form == "pandas":
        batch = pa.table({name: column.tolist() for name, column in batch.items()}).to_pandas()
    valid, invalid = BatchLabeller(span_archive)(batch).to_pylist()
    expected = srl_syntax.load(span_archive).predict_json({"words": words[0], "predicates": [1]})
    assert remove_nulls(valid["srl"]) == expected
    assert invalid["words"] == words[1] and "predicates" in invalid["srl_error"]


@pytest.fixture(scope="module")
def batch_events(span_archive):
    return BatchEvents(span_archive)


STRING_ARRAYS = {
    "string_view": lambda values: pa.array(values, pa.string_view()),
    "large_string": lambda values: pa.array(values, pa.large_string()),
    "dictionary": lambda values: pa.array(values).dictionary_encode(),
}


@pytest.mark.parametrize("build_array", STRING_ARRAYS.values(), ids=STRING_ARRAYS)
def test_arrow_string_types(span_archive, batch_events, build_array):
    texts = build_array([None, VALID_TEXTS[0]])
    ids = build_array(["a", "b"])
    nested = pa.ListArray.from_arrays([0, 1, 2], pa.StructArray.from_arrays([ids], ["id"]))
    (event,) = batch_events(pa.table({"id": ids, "nested": nested, "text": texts})).to_pylist()
    assert (event["id"], event["nested"], event["ARG0"]) == ("b", [{"id": "b"}], "The farmer")
    labelled = BatchLabeller(span_archive)(pa.table({"id": ids, "sentence": texts}))
    (row,) = labelled.take([1]).to_pylist()
    assert (row["id"], row["srl"]["verbs"][0]["sense"]) == ("b", "sell.01")


def test_skipped_sentence_has_an_error_row_among_the_events(batch_events):
    text = f"{VALID_TEXTS[0]} See {'a' * 10_001} here. {VALID_TEXTS[0]}"
    rows = batch_events(pa.table({"id": [7], "html": ["h" * 100_000], "text": [text]})).to_pylist()
    assert [(row["id"], row["sentence_number"], row["sense"]) for row in rows] == [
        (7, 1, "sell.01"),
        (7, 2, None),
        (7, 3, "sell.01"),
    ]
    assert [bool(row["srl_error"]) for row in rows] == [False, True, False]
    assert [row["html"] for row in rows] == ["h" * 100_000, None, None]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_json_lines_encodings(encoding, line_end):
    lines = ['{"sentence": "Zoë\u2019s café closed."}', "", '{"sentence": "Owls hunt."}']
    content = line_end.join(lines).encode(encoding)
    rows = _read_lines({"path": "requests.jsonl", "bytes": content})
    assert [(row["line"], row["json"]) for row in rows] == [(1, lines[0]), (3, lines[2])]


def test_damaged_utf_16_line_does_not_affect_other_lines():
    content = '{"sentence": "\ud800"}\n{"sentence": "Ċ"}'.encode("utf-16", "surrogatepass")
    damaged, intact = _read_lines({"path": "requests.jsonl", "bytes": content})
    assert json.loads(intact["json"]) == {"sentence": "Ċ"}
    with pytest.raises(json.JSONDecodeError):
        json.loads(damaged["json"])
