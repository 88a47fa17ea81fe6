"""Running `srl-syntax serve` in a subprocess on the loopback interface."""

import json
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

FRENCH = "Les pêcheurs ont réparé leurs filets avant de retourner en mer."
HTML_INJECTION = '<script>document.title=1</script><img src=x onerror="document.title=1">'


@contextmanager
def run_server(archive, *flags):
    """Serve `archive` with the extra `flags`, and yield the address and the process."""
    command = [Path(sys.executable).with_name("srl-syntax"), "serve", "--model", archive]
    options = ["--port", "0", "--precision", "fp32", "--max-waiting", "32", *flags]
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), line
            yield line.split("/")[2], process
        finally:
            process.kill()


def send_request(address, path, body=None, **headers):
    """POST `body` to `path`, or GET if there is none. Return the status and the parsed JSON."""
    connection = HTTPConnection(address, timeout=120)
    try:
        content = json.dumps(body) if isinstance(body, dict | list) else body
        connection.request("GET" if body is None else "POST", path, content, headers)
        response = connection.getresponse()
        return response.status, json.load(response)
    finally:
        connection.close()


def wait_until_pending_count(address, request_count):
    """Poll `/health` until exactly `request_count` requests are pending."""
    for _ in range(20_000):
        if send_request(address, "/health")[1]["waiting"] == request_count:
            return
    raise AssertionError(f"the number of pending requests never reached {request_count}")
