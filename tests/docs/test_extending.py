"""The examples of docs/extending.md, as a reader would run them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import extract_code_blocks, write_example_files
from tests.support import ROOT

PAGE = ROOT / "docs/extending.md"


@pytest.mark.slow
def test_the_new_encoder_trains(allennlp, cli, tmp_path):
    cli("init", tmp_path)
    write_example_files(PAGE, tmp_path)
    command = extract_code_blocks(PAGE, "bash")[0].split()[1:]
    allennlp(*command, "-o", '{"trainer.num_epochs": 10}', cwd=tmp_path)
    metrics = json.loads((tmp_path / "runs/head/metrics.json").read_text())
    assert metrics["best_validation_f1-measure-arguments"] > 0.5
    assert "syntax_encoder.label.weight" in (tmp_path / "runs/head/out.log").read_text()

    def run_cli(*arguments):
        command = [Path(sys.executable).with_name("srl-syntax"), *arguments]
        command += ["--include-package", "head_encoder"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    assert (
        "sell.01"
        in run_cli("label", "--model", "runs/head", "--input", "fixtures/dev.conllu").stdout
    )
    arguments = {"corpus": "toy_dependency", "encoder": "gcn", "size": "tiny"}
    overrides = {"model.syntax_encoder": {"type": "head"}, "trainer.num_epochs": 1}
    run_config = {"name": "head", "arguments": arguments, "overrides": overrides}
    plan = {"title": "Heads", "runs": [run_config | {"splits": {"dev": "fixtures/dev.conllu"}}]}
    (tmp_path / "plan.jsonnet").write_text(json.dumps(plan))
    assert "dev F1" in run_cli("study", "plan.jsonnet", "-s", "runs/study").stderr


def test_new_head_trains_jointly_with_srl(allennlp, cli, tmp_path):
    cli("init", tmp_path)
    write_example_files(PAGE, tmp_path)
    command = extract_code_blocks(PAGE, "bash")[1].split()[1:]
    allennlp(*command, "-o", '{"trainer.num_epochs": 10}', cwd=tmp_path)
    metrics = json.loads((tmp_path / "runs/window/metrics.json").read_text())
    assert metrics["best_validation_tags-accuracy"] > 0.7
    assert metrics["best_validation_f1-measure-arguments"] > 0.3
