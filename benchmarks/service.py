"""The speed of `srl-syntax serve` with its default settings. Run it on an idle machine.

The corpus's first sentences are sent, one a request, and the model finds their predicates.
"""

import argparse
import json
import select
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from statistics import median
from urllib.parse import urlsplit

from benchmarks.processes import BIN_DIRECTORY
from srl_syntax.formats import read_corpus

Send = Callable[[str, object], HTTPConnection]
Words = Sequence[str]
_CLIENT_COUNT = 32
_LONG_TEXT_CHARACTERS = 950_000
_LONG_SENTENCE_WORDS = 1980
_TIMEOUT_SECONDS = 20


@contextmanager
def start_server(program: str, *options: str) -> Iterator[Send]:
    """Start a server. Yield a function that sends a POST without waiting for the response."""
    command = [program, "serve", "--port=0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            if not (line := server.stderr.readline()).startswith("Serving"):
                sys.exit(line)

            def send(route: str, body: object) -> HTTPConnection:
                connection = HTTPConnection(urlsplit(line.split()[-1]).netloc)
                connection.request("POST", route, json.dumps(body, ensure_ascii=False).encode())
                return connection

            yield send
        finally:
            server.terminate()


def time_request(send: Send, words: Words) -> float:
    """Return the latency in seconds of one `/predict` request for `words`."""
    start = time.perf_counter()
    with send("/predict", {"words": words}).getresponse() as response:
        if (response_body := response.read()) and response.status != 200:
            sys.exit(response_body.decode())
    return time.perf_counter() - start


def measure_throughput(send: Send, sentences: Sequence[Words]) -> float:
    """Return the sentences per second with `_CLIENT_COUNT` clients, after a warm-up request."""
    time_request(send, sentences[0])
    start = time.perf_counter()
    with ThreadPoolExecutor(_CLIENT_COUNT) as pool:
        list(pool.map(lambda words: time_request(send, words), sentences))
    return len(sentences) / (time.perf_counter() - start)


def build_large_requests(sentences: Sequence[Words]) -> dict[str, tuple[str, object]]:
    """Return the route and the body of each kind of request that takes seconds or more."""
    text = "\n\n".join(map(" ".join, sentences)).replace('"', "'") + "\n\n"
    text *= 1 + _LONG_TEXT_CHARACTERS // len(text)
    words = [word for word in text.split() if word.isalpha()]
    long_sentence = " ".join(words[:_LONG_SENTENCE_WORDS])
    return {
        "a long text": ("/predict_document", {"text": text[:_LONG_TEXT_CHARACTERS]}),
        "a long text without punctuation": (
            "/events",
            {"text": " ".join(words)[:_LONG_TEXT_CHARACTERS]},
        ),
        "a long sentence": ("/predict", {"sentence": long_sentence}),
        "a batch of long sentences": ("/predict_batch", [{"words": long_sentence.split()}] * 3),
    }


def measure_latencies(
    send: Send, sentences: Sequence[Words], route: str, body: object
) -> list[float]:
    """Return the seconds that each sentence takes while the request `body` is unanswered."""
    connection, deadline = send(route, body), time.perf_counter() + _TIMEOUT_SECONDS
    assert connection.sock is not None
    latencies = []
    for words in cycle(sentences):
        latencies.append(time_request(send, words))
        if select.select([connection.sock], [], [], 0)[0]:
            if (status := connection.getresponse().status) != 200:
                sys.exit(f"{route} answered with status {status}")
            break
        if time.perf_counter() > deadline:
            break
    connection.close()
    return latencies


def main(model: str, corpus: str, against: str | None) -> None:
    sentences = [sentence.words for sentence in islice(read_corpus(corpus), 1000)]
    with start_server(f"{BIN_DIRECTORY}/srl-syntax", "--model", model) as send:
        speed = measure_throughput(send, sentences)
        print(f"Sentences a second, with {_CLIENT_COUNT} clients: {speed:.0f}")
        for name, request in build_large_requests(sentences).items():
            latencies = measure_latencies(send, sentences, *request)
            print(
                f"Seconds for one beside {name}: {median(latencies):.2f}, "
                f"at most {max(latencies):.2f}"
            )
    if against:
        with start_server(against) as send:
            baseline_speed = measure_throughput(send, sentences)
        print(
            f"Sentences a second of {against}: {baseline_speed:.0f}. "
            f"Ratio: {speed / baseline_speed:.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.service", description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--against", help="another release's srl-syntax, with its default model")
    main(**vars(parser.parse_args()))
