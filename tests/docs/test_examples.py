"""The docs' examples, as a reader would run them, and the pages generated from the code."""

import io
import json
import re
import runpy
import shlex
import shutil

import _jsonnet
import pytest
from allennlp.commands import parse_args

from srl_syntax.commands.main import build_parser
from srl_syntax.data.role_descriptions import ROLE_GLOSSES
from tests.docs.pages import PAGES, extract_code_blocks, extract_commands, write_example_files
from tests.support import ROOT

# These need a real corpus, a long training, a placeholder's value or a terminal.
PARSED_ONLY = re.compile(r"data/|runs/|\b[A-Z]{4,}\b|serve|allennlp train|init| model\.tar")


@pytest.fixture
def project_directory(cli, span_archive, tmp_path, monkeypatch):
    """Change to a directory in the state that follows the README's first training."""
    cli("init", tmp_path)
    (tmp_path / "out").mkdir()
    shutil.copy(span_archive, tmp_path / "out")
    (tmp_path / "requests.jsonl").write_text('{"sentence": "Owls hunt."}\n')
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_configs_and_commands_parse_and_links_resolve(page, monkeypatch):
    for block in extract_code_blocks(page, "jsonnet"):
        snippet = block if block.startswith(("(", "local ")) else f"{{{block}}}"
        assert json.loads(_jsonnet.evaluate_snippet(f"{ROOT}/training_config/x", snippet))
    for program, *arguments in extract_commands(page):
        monkeypatch.setattr("sys.argv", [program, *arguments])
        assert build_parser().parse_args() if program == "srl-syntax" else parse_args()
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


@pytest.mark.parametrize("name", ["predicting", "labelling", "formats", "from_allennlp"])
def test_the_examples_run(name, project_directory, cli, allennlp, bundled_encoder, monkeypatch):
    page, namespace = ROOT / f"docs/{name}.md", {}
    for block in extract_code_blocks(page, "python"):
        exec(block, namespace)
    runnable = [c for c in extract_commands(page) if not PARSED_ONLY.search(" ".join(c))]
    for program, *arguments in runnable:
        if program == "allennlp":
            allennlp(*arguments, cwd=project_directory)
        else:
            monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Owls hunt.")))
            assert cli(*arguments)[0] == 0
    assert runnable or "predictor" in namespace


def test_first_readme_example_matches_the_cli_output(cli, bundled_encoder):
    example = re.search(r"```(\w+)\n\$ (.*?)\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    assert example.start() < 400
    assert cli(*shlex.split(example[2])[1:])[1].strip() == example[3].strip()


def test_own_data_guide_runs(project_directory, cli, allennlp):
    write_example_files(page := ROOT / "docs/own_data.md", project_directory)
    train_command, label_command = extract_commands(page)
    overrides = '{"trainer.num_epochs": 1, "data_loader.batch_sampler.least_batches": 30}'
    allennlp(*train_command[1:], "-o", overrides, cwd=project_directory)
    metrics = json.loads((project_directory / "mine/metrics.json").read_text())
    assert metrics["best_validation_f1-measure-arguments"] == 1
    output = cli(*label_command[1:])[1]
    assert re.search(r"drained: SERVICE\s+Worker +The caretaker\s+Part +the pipes", output)


def test_events_tutorial_runs(project_directory, cli, capsys, bundled_encoder):
    write_example_files(page := ROOT / "docs/events.md", project_directory)
    assert cli(*next(extract_commands(page))[1:])[0] == 0
    count_code, join_code, pipeline_code = extract_code_blocks(page, "python")
    exec(count_code, namespace := {})
    assert capsys.readouterr().out.split() == extract_code_blocks(page, "text")[0].split()
    from_file = namespace["events"]
    exec(join_code, namespace)
    for column in ("id", "char_start", "sense", "negated", "ARG0_head"):
        assert list(namespace["events"][column]) == list(from_file[column])
    exec(pipeline_code, namespace)
    assert "approved approve.01 [('ARG0', The council)" in capsys.readouterr().out


def test_api_reference_is_current(capsys):
    runpy.run_path(str(ROOT / "scripts/write_reference.py"), run_name="__main__")
    assert capsys.readouterr().out == (ROOT / "docs/reference.md").read_text()


def test_glossary_matches_role_glosses():
    rows = re.findall(r"^\| `(ARG\S+)` \| (.*?) \|", (ROOT / "docs/glossary.md").read_text(), re.M)
    assert dict(rows) == ROLE_GLOSSES
