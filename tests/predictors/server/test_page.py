"""The page, in a real Chromium."""

import csv
import json
import shlex

import pytest
from playwright.sync_api import expect

from tests.predictors.server.servers import (
    FRENCH,
    HTML_INJECTION,
    run_server,
    send_request,
    wait_until_pending_count,
)
from tests.released.test_released import FORMAT_1

SENTENCE = "The farmer sold the horse on Friday."
LONG_WORD = "x" * 10_001
FIFTY_WORDS = (
    "The farmer sold the horse " + "and the old grey barn " * 8 + f"at {'x' * 90} on Friday."
)


@pytest.fixture(autouse=True)
def close_pages(browser):
    yield
    for context in browser.contexts:
        context.close()


def open_page(browser, address, width=1280):
    permissions = ["clipboard-read", "clipboard-write"]
    page = browser.new_page(viewport={"width": width, "height": 700}, permissions=permissions)
    page.goto(f"http://{address}/")
    return page


def submit_text(page, text, status="sentence"):
    page.fill("#text", text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_contain_text(status, timeout=60_000)


def count_overflowing_elements(page):
    return page.evaluate("""[...document.querySelectorAll("html, body *")]
        .filter((node) => node.clientWidth && node.scrollWidth > node.clientWidth + 1).length""")


@pytest.mark.parametrize("width", [375, 1280])
def test_roles_have_glosses_and_page_has_no_horizontal_overflow(browser, address, width):
    page = open_page(browser, address, width)
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    submit_text(page, f"{SENTENCE} {FIFTY_WORDS}\n\nSee {HTML_INJECTION} now.\n\n4.")
    event = page.locator(".event").first
    assert event.locator("dt").all_inner_texts()[::2] == [
        "who or what does it ARG0",
        "when ARGM-TMP",
    ]
    assert event.locator("dd").all_inner_texts() == ["The farmer", "the horse", "on Friday"]
    assert HTML_INJECTION in page.text_content("main") and page.locator("main img").count() == 0
    assert "No predicate was found" in page.text_content("main")
    assert count_overflowing_elements(page) == 0 and requested_urls == [f"http://{address}/page"]


@pytest.mark.parametrize("width", [375, 1280])
def test_result_can_be_copied_and_saved_by_keyboard(browser, address, width):
    page = open_page(browser, address, width)
    text = f"= {SENTENCE}"
    submit_text(page, text)
    for _ in range(2):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("Copied.")
    assert "when: on Friday" in page.evaluate("navigator.clipboard.readText()")
    files = []
    for _ in range(2):
        page.keyboard.press("Tab")
        with page.expect_download() as download:
            page.keyboard.press("Enter")
        files.append(download.value.path().read_text("utf-8-sig"))
    rows = [(row["sentence"], row["sense"]) for row in csv.DictReader(files[0].splitlines())]
    assert (f"'{text}", "sell.01") in rows
    (result,) = send_request(address, "/predict_document", {"text": text})[1]
    assert [sentence["verbs"][-1]["tags"] for sentence in json.loads(files[1])] == [
        result["verbs"][-1]["tags"]
    ]


def copy_result(page):
    page.click("#copy")
    expect(page.locator("#status")).to_contain_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def save_csv(page):
    with page.expect_download() as download:
        page.click("#csv")
    return download.value.suggested_filename


def test_long_run_shows_progress_exports_as_partial_and_can_be_cancelled(browser, address):
    page = open_page(browser, address)
    status = page.locator("#status")
    submit_text(page, f"{SENTENCE} " * 25_000, "Labelling")
    page.wait_for_selector("progress[value]")
    assert copy_result(page).endswith("the rest is still being labelled.")
    assert save_csv(page) == "events-partial.csv"
    expect(status).to_contain_text("Saved as events-partial.csv. The result has the first")
    page.keyboard.press("Escape")
    expect(status).to_contain_text("Cancelled. The result has the first", timeout=60_000)
    wait_until_pending_count(address, 0)
    assert copy_result(page).endswith("the rest was not labelled.")


@pytest.mark.parametrize("width", [375, 1280])
def test_skipped_sentence_is_named_on_the_page_and_in_exports(browser, address, width):
    submit_text(page := open_page(browser, address, width), f"{LONG_WORD}\n\n{SENTENCE}")
    assert "limit of 10,000" in page.text_content("main .failed")
    assert page.locator(".event").count() == 1
    assert "Not labelled: at character 0" in copy_result(page)
    expect(page.locator("#status")).to_contain_text("1 skipped sentence are missing: sentence 1")
    assert save_csv(page) == "events-partial.csv" and count_overflowing_elements(page) == 0


@pytest.mark.parametrize("width", [375, 1280])
def test_result_stays_when_the_next_text_cannot_be_labelled(browser, english_address, width):
    submit_text(page := open_page(browser, english_address, width), SENTENCE)
    displayed_text = page.text_content("main")
    expected_errors = {
        " \n": "no text",
        FRENCH: "not English",
        LONG_WORD: "limit of 10,000 characters",
    }
    for text, expected_error in expected_errors.items():
        submit_text(page, text, expected_error)
        assert "The earlier result is still shown" in page.text_content("#status")
        assert page.text_content("main") == displayed_text and count_overflowing_elements(page) == 0
    assert copy_result(page).startswith(SENTENCE) and save_csv(page) == "events.csv"


@pytest.mark.parametrize("width", [375, 1280])
def test_roles_have_a_gloss_and_no_annotator_note(browser, english_address, width):
    submit_text(
        page := open_page(browser, english_address, width), "Voles fear owls. The river rose."
    )
    assert page.locator("dt").all_inner_texts() == [
        "who or what does it ARG0",
        "who or what it happens to ARG1",
        "who or what it happens to (thing rising) ARG1",
    ]
    assert "scaredy cat" not in copy_result(page) and count_overflowing_elements(page) == 0


@pytest.mark.parametrize("width", [375, 1280])
def test_text_and_result_survive_navigation_and_reload(browser, address, width):
    submit_text(page := open_page(browser, address, width), SENTENCE)
    page.fill("#text", "An unfinished draft")
    displayed_text = page.text_content("main")
    requests = []
    page.on("request", lambda request: requests.append(request.method))
    page.click("text=The API")
    page.wait_for_url("**/docs")
    for navigate in (page.go_back, page.reload):
        navigate()
        expect(page.locator("#text")).to_have_value("An unfinished draft")
        assert page.text_content("main") == displayed_text
    assert "POST" not in requests and save_csv(page) == "events.csv"


def test_result_over_the_storage_quota_is_labelled_again(browser, address):
    submit_text(page := open_page(browser, address), SENTENCE)
    displayed_text = page.text_content("main")
    # Leave room for the text, but not for its result.
    page.evaluate("""() => {
        const setItem = Storage.prototype.setItem;
        Storage.prototype.setItem = function (key, value) {
            if (value.length > 400) throw new DOMException("full", "QuotaExceededError");
            setItem.call(this, key, value);
        };
    }""")
    with page.expect_request("**/page"):
        page.reload()
    expect(page.locator("main")).to_have_text(displayed_text)


@pytest.mark.parametrize("width", [375, 1280])
def test_api_page_shows_real_responses_required_keys_errors_and_limits(
    browser, english_address, width
):
    page = open_page(browser, english_address, width)
    page.click("text=The API")
    expect(page.locator(".route")).to_have_count(6)
    for route in page.locator(".route").all():
        program, url, *data = shlex.split(route.locator(".request").text_content())
        path = url.removeprefix(f"http://{english_address}")
        expected = json.loads(route.locator(".response").text_content())
        assert program == "curl" and send_request(english_address, path, *data[1:]) == (
            200,
            expected,
        )
    page.evaluate("for (const details of document.querySelectorAll('details')) details.open = true")
    text = page.inner_text("body")
    assert "Required key: sentence or words" in text and "Required key: text" in text
    for expected in ("408", "413", "422", "503", "2,000 words", "32 unanswered", "30 seconds"):
        assert expected in text
    assert count_overflowing_elements(page) == 0


def test_trees_are_optional_and_result_survives_server_failure(browser):
    with run_server(FORMAT_1 / "with_parser.tar.gz") as (address, process):
        submit_text(page := open_page(browser, address), FIFTY_WORDS)
        assert page.locator(".tree").count() == 0
        page.check("#trees")
        page.check("#others")
        for width in (375, 1280):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.locator(".tree li").count() == 50 and count_overflowing_elements(page) == 0
        displayed_text = page.text_content("main")
        page.route("**/page", lambda route: route.fulfill(status=502, body="<h1>"), times=1)
        submit_text(page, SENTENCE, "The server does not answer")
        process.kill()
        process.wait()
        page.evaluate("document.querySelector('#status').textContent = ''")
        submit_text(page, SENTENCE, "The server does not answer")
        assert page.text_content("main") == displayed_text
