"""The routes of the service."""

import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

import srl_syntax
from srl_syntax.drawing import draw
from srl_syntax.formats import read_corpus
from tests.predictors.server.servers import (
    FRENCH,
    HTML_INJECTION,
    run_server,
    send_request,
    wait_until_pending_count,
)
from tests.support import FIXTURES

SENTENCE = "The farmer sold the horse."


@contextmanager
def open_pending_request(address, text, missing_bytes=0):
    """POST `text` with `missing_bytes` unsent, and disconnect at exit without reading."""
    body = json.dumps({"text": text}).encode()
    start = (
        f"POST /predict_document HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body) + missing_bytes}"
    )
    with socket.create_connection(address.split(":")) as connection:
        connection.sendall(f"{start}\r\n\r\n".encode() + body)
        yield


def summarize_result(result):
    return [(verb["sense"], verb["description"]) for verb in result["verbs"]]


def test_concurrent_requests_match_serial_predictions(address, span_archive):
    items = [{"sentence": " ".join(s.words)} for s in read_corpus(FIXTURES / "train.conllu")] * 4
    expected = list(map(srl_syntax.load(span_archive, precision="fp32").predict_json, items))
    with ThreadPoolExecutor(32) as pool:
        responses = list(pool.map(lambda item: send_request(address, "/predict", item), items))
    assert {status for status, _ in responses} == {200}
    assert [summarize_result(result) for _, result in responses] == list(
        map(summarize_result, expected)
    )
    assert list(map(summarize_result, send_request(address, "/predict_batch", items)[1])) == list(
        map(summarize_result, expected)
    )
    assert send_request(address, "/predict_batch", []) == (200, [])


def test_full_queue_returns_503_until_clients_disconnect(address):
    with ExitStack() as clients:
        for _ in range(32):
            clients.enter_context(open_pending_request(address, "Go. " * 200_000))
        wait_until_pending_count(address, 32)
        status, response = send_request(address, "/predict", {"sentence": SENTENCE})
        assert status == 503 and "limit of 32" in response["detail"]
    wait_until_pending_count(address, 0)


def test_long_document_does_not_block_short_request(address):
    with open_pending_request(address, "Go. " * 237_000):
        wait_until_pending_count(address, 1)
        assert send_request(address, "/predict", {"sentence": SENTENCE})[0] == 200
        assert send_request(address, "/health")[1]["waiting"] == 1
    wait_until_pending_count(address, 0)


def test_document_routes_skip_only_sentences_over_a_limit(address, span_archive):
    long_word = "b" * 10_001
    text = f"{SENTENCE}\n\n{long_word}\n\n" + f"{SENTENCE} " * 60
    results = send_request(address, "/predict_document", {"text": text})[1]
    assert "limit of 10,000" in results[1]["error"]
    assert [text[r["char_start"] : r["char_end"]] for r in results] == [
        SENTENCE,
        long_word,
        *[SENTENCE] * 60,
    ]
    response = send_request(address, "/events", {"text": text})[1]
    assert response["errors"] == [results[1]["error"]]
    assert [row["sentence_number"] for row in response["events"]] == [1, *range(3, 63)]
    (expected,) = srl_syntax.load(span_archive).events(SENTENCE)
    assert {"document": 0} | response["events"][0] == pytest.approx(expected, abs=0.002)
    assert send_request(address, "/draw", {"text": text})[1].count('class="srl"') == 61
    assert send_request(address, "/predict_document", {"text": ""}) == (200, [])


def test_disconnected_and_stalled_clients_log_no_traceback(span_archive):
    with run_server(span_archive, "--timeout", "2") as (address, process):
        with socket.create_connection(address.split(":"), timeout=60) as stalled:
            stalled.sendall(b"POST /predict HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n{")
            assert stalled.recv(12) == b"HTTP/1.1 408"
        with open_pending_request(address, SENTENCE, missing_bytes=10):
            assert send_request(address, "/predict", {"sentence": SENTENCE})[0] == 200
        with (
            open_pending_request(address, SENTENCE, missing_bytes=10),
            open_pending_request(address, "Go. " * 237_000),
        ):
            wait_until_pending_count(address, 1)
            process.terminate()
            assert "Traceback" not in process.communicate(timeout=120)[1]


@pytest.mark.parametrize(
    ("path", "body", "expected_error"),
    [
        ("/predict", {"sentence": 7}, '"sentence" must be a string'),
        ("/predict", {"sentence": "\ud800"}, '"sentence" must be a string'),
        ("/predict", {"words": ["a"], "predicates": [9]}, '"predicates" must be word indices'),
        ("/predict", {"sentence": "a " * 2001}, "limit of 2,000"),
        ("/predict", b'{"sentence": "\xff"}', "not JSON"),
        pytest.param("/predict", "[" * 100_000, "not JSON", id="deep"),
        ("/predict_batch", [{"sentence": "Go."}, {}], 'item 1: expected {"sentence"'),
        ("/predict_batch", {"sentence": "Go."}, "a batch must be a list"),
        ("/predict", {"words": ["a"], "sentence": "\ud83d a"}, '"sentence" must be a string'),
        ("/predict_document", {"text": "\ud83d"}, '"text" must be a string'),
        ("/events", {"text": 7}, '"text" must be a string'),
        ("/draw", [], '"text" must be a string'),
    ],
)
def test_invalid_body_returns_422_with_field_name(address, path, body, expected_error):
    status, response = send_request(address, path, body)
    assert status == 422 and expected_error in response["detail"]


def test_oversized_body_returns_413(address):
    expected = 413, {"detail": "the body is over the limit of 1,000,000 bytes"}
    assert send_request(address, "/predict", b"", **{"Content-Length": "1000001"}) == expected
    assert send_request(address, "/predict", iter([b" " * 1_000_001])) == expected


def assert_matches_schema(value, schema):
    if schema["type"] == "array":
        for item in value:
            assert_matches_schema(item, schema["items"])
    elif "properties" in schema:
        assert set(schema.get("required", ())) <= set(value)
        for key, inner in value.items():
            assert_matches_schema(inner, schema["properties"][key])
    names = {dict: "object", list: "array", str: "string", int: "integer", bool: "boolean"}
    assert schema["type"] == names.get(type(value), "number")


def test_each_openapi_example_is_the_real_response_and_fits_its_schema(english_address):
    paths = send_request(english_address, "/openapi.json")[1]["paths"]
    del paths["/health"]
    assert set(paths) == {"/predict", "/predict_batch", "/predict_document", "/events", "/draw"}
    for path, route in paths.items():
        bodies = route["post"]["requestBody"], route["post"]["responses"]["200"]
        request_schema, response_schema = (
            body["content"]["application/json"]["schema"] for body in bodies
        )
        status, response = send_request(english_address, path, request_schema["examples"][0])
        assert (status, [response]) == (200, response_schema["examples"])
        assert_matches_schema(response, response_schema)
        error = route["post"]["responses"]["422"]["content"]["application/json"]["schema"]
        assert send_request(english_address, path, {}) == (422, *error["examples"])


@pytest.mark.parametrize(
    "path", ["/predict", "/predict_batch", "/predict_document", "/events", "/draw", "/page"]
)
def test_text_in_another_language_gets_422(english_address, path):
    bodies = {"/predict": {"sentence": FRENCH}, "/predict_batch": [{"sentence": FRENCH}]}
    status, response = send_request(english_address, path, bodies.get(path, {"text": FRENCH}))
    assert status == 422 and "not English (detected language: fr)" in response["detail"]


def test_long_sentence_is_answered_in_order_within_a_batch(address):
    items = [{"sentence": SENTENCE}, {"words": ["barn"] * 2000}, {"sentence": "barn " * 200}]
    status, results = send_request(address, "/predict_batch", items)
    assert status == 200 and [len(result["words"]) for result in results] == [6, 2000, 200]


def test_timeout_must_be_positive(cli):
    assert cli("serve", "--timeout", "0") == (1, "", "--timeout must be positive, got 0\n")


def get_horizontal_bounds(page, selector, text):
    box = page.locator(selector, has_text=text).first.bounding_box()
    return box["x"], box["x"] + box["width"]


def test_drawing_shows_a_gloss_instead_of_an_annotator_note():
    arguments = [
        {"role": "ARG0", "start": 0, "end": 1, "meaning": "scaredy cat"},
        {"role": "ARG1", "start": 2, "end": 3, "meaning": "thing feared, PP only!"},
    ]
    verb = {"index": 1, "sense": "fear.01", "meaning": "cf dread", "arguments": arguments}
    html = draw({"words": ["Voles", "fear", "owls"], "verbs": [verb]})
    assert re.findall(r">([^<]*)</small>", html) == ["who or what does it", "thing feared"]


def test_notebook_drawing_shows_trees_and_escapes_html(browser):
    argument = {"role": HTML_INJECTION, "start": 0, "end": 1, "meaning": HTML_INJECTION}
    item = {
        "words": [HTML_INJECTION, "hunt", "voles"],
        "verbs": [
            {
                "index": 1,
                "sense": HTML_INJECTION,
                "meaning": HTML_INJECTION,
                "arguments": [argument],
            }
        ],
        "pos": [HTML_INJECTION, "VB", "NN"],
        "heads": [2, 0, 2],
        "deprels": [HTML_INJECTION, "root", "obj"],
    }
    page = browser.new_page()
    page.set_content(draw([item, next(read_corpus(FIXTURES / "dev.gold_conll"))])._repr_html_())
    assert page.locator("script, img").count() == 0
    assert page.inner_text("body").count(HTML_INJECTION) == 5
    word_centres = [
        sum(get_horizontal_bounds(page, ".srl-word", word)) / 2 for word in ("hunt", "voles")
    ]
    assert get_horizontal_bounds(page, ".srl-arc", "obj") == pytest.approx(word_centres, abs=8)
    assert "NP" in page.locator(".srl-phrase").all_inner_texts()
