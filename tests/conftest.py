import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from srl_syntax.commands.main import main
from tests import support, word_vectors

# Two test processes share the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Each full collection walks every object of torch and of the models.
gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"hub_encoder", "bundled_encoder"}.intersection(item.fixturenames):
            item.add_marker("hub")
        if item.get_closest_marker("gpu"):
            import torch

            item.add_marker(pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(capsys):
    """Run `srl-syntax` in this process; give its status, output and errors."""

    def cli(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return cli


@pytest.fixture(scope="session")
def allennlp():
    """Run the installed `allennlp` command, with nothing on the PATH: not Perl either."""

    def allennlp(*arguments, cwd=support.ROOT, wait=True):
        command = [Path(sys.executable).with_name("allennlp"), *map(str, arguments)]
        options = {"cwd": cwd, "env": {**os.environ, "PATH": ""}}
        if not wait:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            return subprocess.Popen(command, **quiet, **options)
        result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout

    return allennlp


@pytest.fixture(scope="session")
def span_archive(tmp_path_factory):
    """The quickstart model: spans, from words alone."""
    return support.train(support.experiment(tags=False), tmp_path_factory.mktemp("span"))


@pytest.fixture(scope="session")
def gcn_archive(tmp_path_factory):
    """Head words, from tags and dependency trees."""
    params = support.experiment({"trainer.num_epochs": 12}, corpus="toy_dependency", encoder="gcn")
    return support.train(params, tmp_path_factory.mktemp("gcn"))


@pytest.fixture(scope="session")
def tiny_encoders(tmp_path_factory):
    from tests import random_encoders

    return random_encoders.write_all(tmp_path_factory.mktemp("encoders"))


@pytest.fixture(scope="session")
def tuned_archive(tiny_encoders, tmp_path_factory):
    """Spans and tags, from a tiny encoder."""
    words = str(tiny_encoders["bert"])
    params = support.experiment(None, "transformer", words=words, also=["tags"])
    return support.train(params, tmp_path_factory.mktemp("tuned"))


@pytest.fixture(scope="session")
def vector_files(tmp_path_factory):
    return word_vectors.write_all(tmp_path_factory.mktemp("vectors"))


@pytest.fixture(scope="session")
def hub_encoder():
    """The name of a small real encoder."""
    return "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def bundled_encoder():
    return "FacebookAI/roberta-base"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    quiet = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
