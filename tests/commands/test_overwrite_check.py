"""No command overwrites its input, and a failure leaves an existing output intact."""

import json
import os
import shutil
import sys

import pytest
from allennlp.commands import main

from srl_syntax.common.files.overwrite_check import OverwriteError
from srl_syntax.errors import InputError
from tests.support import FIXTURES, ROOT


@pytest.fixture
def working_directory(tmp_path, monkeypatch, span_archive):
    monkeypatch.chdir(tmp_path)
    for name in ("corpus/a.gold_conll", "elsewhere/b.gold_conll", "one.gold_conll"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(FIXTURES / "dev.gold_conll", name)
    shutil.copy(FIXTURES / "dev.conllu", "one.conllu")
    shutil.copy(span_archive, "model.tar.gz")
    os.symlink("one.gold_conll", "soft")
    os.link("one.gold_conll", "hard")
    os.symlink("../elsewhere", "corpus/linked")
    (tmp_path / "text.txt").write_text("Owls hunt.")
    (tmp_path / "in.jsonl").write_text('{"sentence": "Owls hunt."}\n')
    return tmp_path


def read_all_files(working_directory):
    return {path: path.is_file() and path.read_bytes() for path in working_directory.rglob("*")}


@pytest.fixture
def run_allennlp(monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["allennlp", *map(str, arguments)])
        main()

    return run


COMMANDS = {
    "convert": "convert {} {} --to srl_jsonl",
    "parse": "parse {} {} --parser lemmatizer",
    "label": "label --model model.tar.gz --input {} --output {}",
}
CONFLICTS = [
    *(("one.gold_conll", name) for name in ("one.gold_conll", "corpus/../one.gold_conll")),
    *(("one.gold_conll", name) for name in ("soft", "hard")),
    *(("corpus", name) for name in ("corpus/a.gold_conll", "corpus/new/out.jsonl")),
    *(("corpus", name) for name in ("elsewhere/b.gold_conll", "elsewhere/out.jsonl")),
]


@pytest.mark.parametrize(
    "command",
    [
        *(command.format(*conflict) for command in COMMANDS.values() for conflict in CONFLICTS),
        "convert one.gold_conll one.conllu --to conll2009 --to-style dependency",
        "convert soft one.conllu --to srl_jsonl --dependencies one.conllu",
        "label --model model.tar.gz --input text.txt --output text.txt",
        "label --model model.tar.gz Go --output model.tar.gz",
        "analyze corpus corpus --output corpus/report.html",
    ],
)
def test_output_that_overwrites_input_is_rejected(cli, working_directory, command):
    before = read_all_files(working_directory)
    status, _, errors = cli(*command.split())
    assert status == 1 and errors.endswith("; name another output\n") and errors.count("\n") == 1
    assert read_all_files(working_directory) == before


@pytest.mark.parametrize(
    "command",
    [
        "predict model.tar.gz in.jsonl --output-file in.jsonl",
        "predict model.tar.gz in.jsonl --output-file model.tar.gz",
        "predict model.tar.gz corpus --use-dataset-reader --output-file elsewhere/out",
        "evaluate model.tar.gz one.gold_conll --output-file hard",
        "evaluate model.tar.gz one.gold_conll --predictions-output-file soft",
        "evaluate model.tar.gz hard,corpus --output-file fine,elsewhere/b.gold_conll",
    ],
)
def test_allennlp_output_that_overwrites_input_is_rejected(
    run_allennlp, working_directory, command
):
    before = read_all_files(working_directory)
    with pytest.raises(OverwriteError):
        run_allennlp(*command.split())
    assert read_all_files(working_directory) == before


@pytest.mark.parametrize(
    "command",
    [
        "predict model.tar.gz mistyped --output-file text.txt",
        "predict model.tar.gz bad --output-file text.txt --batch-size 1",
        "evaluate model.tar.gz hard,bad --predictions-output-file text.txt,in.jsonl",
    ],
)
def test_allennlp_failure_keeps_existing_output(run_allennlp, working_directory, write, command):
    write("bad", '{"words": ["Go"]}\n{"words": ')
    before = read_all_files(working_directory)
    with pytest.raises((InputError, FileNotFoundError)):
        run_allennlp(*command.split())
    assert read_all_files(working_directory) == before


def test_allennlp_predict_reads_any_encoding(run_allennlp, working_directory, write):
    for encoding in ("utf-16", "cp1252"):
        write("in.jsonl", '{"words": ["Zoë", "left"]}\n'.encode(encoding))
        run_allennlp("predict", "model.tar.gz", "in.jsonl", "--output-file", "out", "--silent")
        assert json.loads((working_directory / "out").read_bytes())["words"] == ["Zoë", "left"]


def test_analyze_overwrites_only_its_own_json(cli, working_directory, write):
    metrics = write("metrics.json", '{"loss": 1}')
    status, _, errors = cli("analyze", "soft", "hard", "--output", "metrics.html")
    assert status == 1 and "metrics.json: holds something else" in errors
    assert (
        metrics.read_text() == '{"loss": 1}' and not (working_directory / "metrics.html").exists()
    )
    assert [cli("analyze", "soft", "hard")[0] for _ in range(2)] == [0, 0]


def test_study_overwrites_only_its_own_report(cli, working_directory, write):
    page = write("notes/results.md", "My notes")
    plan = ROOT / "training_config/plans/toy.jsonnet"
    status, _, errors = cli("study", plan, "-s", "runs", "--publish", "notes", "--only")
    assert status == 1 and "is not a study's page" in errors and page.read_text() == "My notes"
