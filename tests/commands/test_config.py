"""`srl-syntax config`."""

import json
import os
import subprocess
import sys

import pytest
from allennlp.common import Params

from tests.support import ROOT

QUICKSTART = ROOT / "training_config/quickstart.jsonnet"
FINE_TUNING = ROOT / "training_config/explicit/fine_tuning.jsonnet"


@pytest.fixture
def print_config(cli):
    def print_config(*arguments):
        status, output, errors = cli("config", *arguments)
        assert status == 0, errors
        return json.loads(output)

    return print_config


@pytest.mark.parametrize(
    "overrides", ["", "{'trainer.num_epochs': 1 + 2, 'model.decoder': {type: 'crf'}}"]
)
def test_output_equals_config_loaded_by_allennlp(print_config, overrides):
    path = ROOT / "training_config/ewt_span.jsonnet"
    assert print_config(path, "-o", overrides) == Params.from_file(path, overrides).params


def test_external_variables_come_from_environment(print_config, write, monkeypatch):
    monkeypatch.setenv("CORPUS", "données")
    monkeypatch.setenv("NOT_UTF8", os.fsdecode(b"a\xff"))
    path = write("config.jsonnet", "{a: std.extVar('CORPUS')}")
    config = print_config(path, "--overrides", "{b: std.extVar('CORPUS') + '/dev'}")
    assert config == {"a": "données", "b": "données/dev"}


def test_plain_config_does_not_import_torch():
    program = (
        "import sys; from srl_syntax.commands.main import main; "
        "status = main(['config', sys.argv[1]]); sys.exit(status or 'torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, QUICKSTART], check=True, capture_output=True)


def test_start_from_adds_source_architecture(print_config, write, tuned_archive, monkeypatch):
    monkeypatch.chdir(ROOT)
    overrides = {"model.start_from": str(tuned_archive), "model.dropout": 0.35}
    config = print_config(FINE_TUNING, "-o", json.dumps(overrides))
    model = config["model"]
    assert (model["type"], model["projection_dim"], model["dropout"]) == ("srl_graph", 32, 0.35)
    assert config["dataset_reader"]["targets"] == ["tags"]
    assert print_config(write("printed.json", json.dumps(config))) == config


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{\n  a: 1\n  b: 2,\n}", "config.jsonnet:3: expected a comma"),
        ("{\n  a: missing,\n}", "config.jsonnet:2: Unknown variable: missing"),
        ("{\n\n  a: error\n 'two\\nlines' }", "config.jsonnet:3: two lines"),
        ("{\n  a: std.extVar('UNSET_NAME') }", "config.jsonnet:2: undefined external variable"),
        ("\n\nimport 'absent.jsonnet'", "config.jsonnet:3: couldn't open import"),
        ("import 'invalid.libsonnet'", "invalid.libsonnet:2: unexpected"),
        ("\n(import 'checked.libsonnet')(0)", "config.jsonnet:2: size must be positive"),
        ("", "config.jsonnet:1: unexpected end of file"),
        ("[1]", "config.jsonnet: expected an object, got list"),
        (b"\x1f\x8b\x08\x00", "config.jsonnet: expected Jsonnet in UTF-8"),
        ("{model: {start_from: 3}}", "config.jsonnet: model.start_from must be a string, got 3"),
        ("{model: {start_from: 'en'}}", "config.jsonnet: model.start_from requires train_data"),
    ],
)
def test_invalid_config_gives_one_line_error(cli, write, tmp_path, monkeypatch, source, expected):
    monkeypatch.chdir(tmp_path)
    write("config.jsonnet", source)
    write("invalid.libsonnet", "{\n  a: ,\n}")
    write("checked.libsonnet", "function(size) assert size > 0 : 'size must be positive'; {}")
    status, output, errors = cli("config", "config.jsonnet")
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert errors.startswith(expected)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-o", "{a: }"], "--overrides:1: unexpected"),
        (["-o", "3"], "--overrides: expected an object, got int"),
        (["-o", "{'trainor.num_epochs': 1}"], "--overrides: overrides dict contains unused keys"),
        (["--include-package", "absent_package"], "--include-package absent_package: No module"),
    ],
)
def test_invalid_option_gives_one_line_error(cli, arguments, expected):
    status, output, errors = cli("config", QUICKSTART, *arguments)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert errors.startswith(expected)
