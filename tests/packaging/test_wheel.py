"""Installing, training and labelling from a built wheel, outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

IGNORED_PATTERNS = (".*", "unpacked", "__pycache__", "*.egg-info")
# These are ignored in the repository root only: `srl_syntax/data` is a package.
IGNORED_ROOT_DIRECTORIES = ("data", "runs", "out", "build", "dist")


def get_ignored_names(directory, names):
    """Return the `names` in `directory` that are not copied to the build's source tree."""
    patterns = IGNORED_PATTERNS
    if Path(directory) == ROOT:
        patterns += IGNORED_ROOT_DIRECTORIES
    return shutil.ignore_patterns(*patterns)(directory, names)


def run_command(*command, cwd, site=None):
    """Run `command` with `site` on the Python path, assert success, and return its stdout."""
    environment = {**os.environ, "PYTHONPATH": str(site)} if site else None
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The directory that the wheel is installed in."""
    directory = tmp_path_factory.mktemp("wheel")
    source = directory / "source"
    site = directory / "site"
    pip = sys.executable, "-m", "pip"
    shutil.copytree(ROOT, source, ignore=get_ignored_names)
    run_command(*pip, "wheel", "--no-deps", source, cwd=directory)
    shutil.rmtree(source)
    (wheel,) = directory.glob("*.whl")
    assert wheel.stat().st_size < 100_000_000
    run_command(
        *pip, "install", "--no-deps", "--no-compile", "--target", site, wheel, cwd=directory
    )
    return site


def test_the_quickstart_trains_from_a_wheel(site, tmp_path):
    print_origin = "import importlib.util as u; print(u.find_spec('allennlp').origin)"
    assert run_command(sys.executable, "-c", print_origin, cwd=tmp_path, site=site).startswith(
        str(site)
    )
    assert "push-to-hf" in (site / "allennlp/NOTICE").read_text()
    assert (site / "allennlp_models/LICENSE").is_file()
    assert (site / "allennlp_models/structured_prediction/tools/srl-eval.pl").is_file()
    run_command(site / "bin/srl-syntax", "init", ".", cwd=tmp_path, site=site)
    assert (tmp_path / "training_config/plans/toy.jsonnet").is_file()
    train = site / "bin/allennlp", "train", "training_config/quickstart.jsonnet"
    run_command(*train, "-s", "out", "-o", '{"trainer.num_epochs": 1}', cwd=tmp_path, site=site)
    assert (tmp_path / "out/model.tar.gz").is_file()


def test_readme_example_prints_roles(site, tmp_path, bundled_encoder):
    example = re.search("```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    code = (
        f"{example}\nprint(srl_syntax.common.archival.bundled_models.BUNDLED_MODELS['en'].archive)"
    )
    *roles, archive = run_command(sys.executable, "-c", code, cwd=tmp_path, site=site).splitlines()
    assert roles[0] == "approve.01 [ARG0: The council] [V: approved] [ARG1: the plan] ."
    assert archive.startswith(str(site))
    assert "Permission is hereby granted" in (site / "srl_syntax/bundled/NOTICE").read_text()


def test_the_small_model_needs_no_hub_and_no_cache(site, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for name in ("HOME", "HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(name, str(tmp_path))
    label = site / "bin/srl-syntax", "label", "--model", "en-small", "The owl caught a vole."
    assert "ARG0  The owl" in run_command(*label, cwd=tmp_path, site=site)
    assert not any(tmp_path.iterdir())
