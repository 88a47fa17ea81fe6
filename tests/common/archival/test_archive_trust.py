"""An archive's config constructs only what the user registered, included or trusted."""

import json
import logging
import shutil
import sys
import uuid

import pytest
from allennlp import commands
from allennlp.common.params import with_overrides
from allennlp.models import load_archive

import srl_syntax
from srl_syntax.common.plugins import include_packages
from srl_syntax.errors import FileError
from tests.support import FIXTURES, experiment, train

UNREGISTERED_ERROR = r"its config names '[\w.]+', which is not a registered"
MODULE_SOURCE = """
from logging import FileHandler
from allennlp.nn.regularizers import Regularizer

class Subclass(Regularizer):
    pass

class Unrelated:
    pass
"""


@pytest.fixture
def edit_archive(span_archive, tmp_path):
    """Return a function that unpacks a copy of the archive, with config overrides applied."""

    def edit_archive(overrides):
        directory = tmp_path / uuid.uuid4().hex
        shutil.unpack_archive(span_archive, directory)
        config = json.loads((directory / "config.json").read_text())
        (directory / "config.json").write_text(json.dumps(with_overrides(config, overrides)))
        return directory

    return edit_archive


@pytest.fixture
def file_handler(tmp_path):
    """The config of a class whose constructor creates `tmp_path / "created"`."""
    return {"type": "logging.FileHandler", "filename": str(tmp_path / "created")}


@pytest.fixture
def module_name(write, tmp_path, monkeypatch):
    """A user's module that is importable, and not yet imported."""
    name = f"components_{uuid.uuid4().hex}"
    monkeypatch.syspath_prepend(write(f"site/{name}.py", MODULE_SOURCE).parent)
    return name


def build_regularizer_override(component):
    return {"model.regularizer": {"regexes": [["no parameter", component]]}}


def run_allennlp(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["allennlp", *map(str, arguments)])
    monkeypatch.setattr(sys, "path", sys.path.copy())
    commands.main()


@pytest.mark.parametrize("key", ["model", "model.encoder", "dataset_reader"])
def test_unregistered_class_is_not_constructed(edit_archive, file_handler, tmp_path, cli, key):
    archive = edit_archive({key: file_handler})
    status, _, errors = cli("label", "--model", archive, "Owls hunt.")
    assert (status, errors.count("\n")) == (1, 1)
    assert errors.startswith(f"{archive}: its config names 'logging.FileHandler'")
    assert not (tmp_path / "created").exists()


def test_trust_applies_to_one_load(edit_archive, file_handler, tmp_path, cli):
    archive = edit_archive(build_regularizer_override(file_handler))
    assert cli("label", "--model", archive, "--trust-archive", "Owls hunt.")[0] == 0
    (tmp_path / "created").unlink()
    with pytest.raises(FileError, match=UNREGISTERED_ERROR):
        srl_syntax.load(archive)
    assert not (tmp_path / "created").exists()


def test_import_path_needs_its_module_imported_by_the_user(edit_archive, module_name):
    # A string in a component's position is its type.
    archive = edit_archive(build_regularizer_override(f"{module_name}.Subclass"))
    with pytest.raises(FileError, match=UNREGISTERED_ERROR):
        load_archive(archive)
    assert module_name not in sys.modules
    __import__(module_name)
    load_archive(archive)


def test_included_module_allows_only_the_classes_that_it_defines(
    edit_archive, module_name, file_handler
):
    include_packages([module_name, "srl_syntax"])
    load_archive(edit_archive(build_regularizer_override(f"{module_name}.Unrelated")))
    for name in (
        f"{module_name}.FileHandler",
        "srl_syntax.common.files.resumable_output.ResumableOutput",
    ):
        with pytest.raises(FileError, match=UNREGISTERED_ERROR):
            load_archive(edit_archive(build_regularizer_override(file_handler | {"type": name})))


def test_nested_archive_has_the_trust_of_the_outer_one(edit_archive, file_handler, tmp_path):
    inner = edit_archive(build_regularizer_override(file_handler))
    outer = edit_archive({"model": {"type": "from_archive", "archive_file": str(inner)}})
    with pytest.raises(FileError, match=UNREGISTERED_ERROR):
        load_archive(outer)
    assert not (tmp_path / "created").exists()
    load_archive(outer, trust_archive=True)


def test_start_from_does_not_inherit_an_unregistered_class(edit_archive, file_handler, tmp_path):
    source = edit_archive({"model.encoder": file_handler})
    with pytest.raises(FileError, match=UNREGISTERED_ERROR):
        train(experiment({"model": {"start_from": str(source)}}), tmp_path / "run")
    assert not (tmp_path / "created").exists()


def test_evaluate_checks_the_data_loader(edit_archive, file_handler, tmp_path, monkeypatch):
    monkeypatch.setattr(logging.getLogger("allennlp.common.params"), "disabled", False)
    archive = edit_archive({"validation_data_loader": file_handler})
    arguments = "evaluate", archive, FIXTURES / "dev.gold_conll"
    with pytest.raises(FileError, match=UNREGISTERED_ERROR):
        run_allennlp(monkeypatch, *arguments)
    assert not (tmp_path / "created").exists()
    with pytest.raises(AttributeError, match="FileHandler"):
        run_allennlp(monkeypatch, *arguments, "--trust-archive")


@pytest.mark.parametrize("setting", [{"trust_remote_code": True}, {"weights_only": False}])
def test_settings_that_run_hub_code_are_refused(edit_archive, setting):
    embedder = {"type": "pretrained_transformer", "model_name": "a", "transformer_kwargs": setting}
    archive = edit_archive({"model.text_field_embedder.token_embedders": {"tokens": embedder}})
    with pytest.raises(FileError, match=f"its config sets {next(iter(setting))}"):
        load_archive(archive)


def test_config_is_not_evaluated_as_jsonnet(edit_archive):
    path = edit_archive({"comment": "HERE"}) / "config.json"
    path.write_text(path.read_text().replace('"HERE"', "std.extVar('PATH')"))
    with pytest.raises(FileError, match="not valid JSON"):
        load_archive(path.parent)
