"""Validation of an archive when it is loaded."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from allennlp.commands.diff import Modify, checkpoint_diff
from allennlp.models import load_archive

import srl_syntax
from srl_syntax.errors import FileError
from tests.support import seeded


@pytest.fixture
def temporary_directory(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


def flip_bit(content, offset):
    return content[:offset] + bytes([content[offset] ^ 4]) + content[offset + 1 :]


def repack_archive(archive, tmp_path, name, change):
    """Return a copy of `archive` with `change` applied to the bytes of its member `name`."""
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path / "unpacked", filter="data")
    path = tmp_path / "unpacked" / name
    path.write_bytes(change(path.read_bytes()))
    return Path(shutil.make_archive(tmp_path / "changed", "gztar", tmp_path / "unpacked"))


def test_archive_with_one_flipped_bit_is_rejected(span_archive, write, temporary_directory):
    content = span_archive.read_bytes()
    for rng in seeded(12):
        path = write("a.tar.gz", flip_bit(content, rng.randrange(10, len(content))))
        with pytest.raises(FileError, match=r"a\.tar\.gz: not a whole model"):
            load_archive(path)
    assert not list(temporary_directory.iterdir())


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("weights.th", lambda content: flip_bit(content, len(content) // 2), "weights are damaged"),
        ("weights.th", lambda content: b"", "cannot be loaded"),
        ("config.json", lambda content: content[:50], "config.json is not valid JSON"),
        ("config.json", lambda content: b"{}", "cannot be loaded"),
    ],
)
def test_corrupt_archive_member_is_rejected(
    span_archive, tmp_path, temporary_directory, name, change, message
):
    for path in (repack_archive(span_archive, tmp_path, name, change), tmp_path / "unpacked"):
        with pytest.raises(FileError, match=f"{path.name}: .*{message}") as error:
            srl_syntax.load(path)
        assert "\n" not in str(error.value)
    assert not list(temporary_directory.iterdir())


def test_allennlp_command_reports_an_invalid_archive_in_one_line(write):
    command = [Path(sys.executable).with_name("allennlp"), "predict", write("a.tar.gz", "no"), "-"]
    result = subprocess.run(command, capture_output=True, text=True, input="")
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "a.tar.gz: not a whole model.tar.gz" in result.stderr.splitlines()[-1]


def test_checkpoint_diff_finds_the_modified_tensor(span_archive):
    state = load_archive(span_archive).model.state_dict()
    key = "heads.frames.senses.projection.bias"
    modified_state = state | {key: state[key] + 1}
    changed = [
        step.key for step in checkpoint_diff(state, modified_state, 1, 1e-5) if type(step) is Modify
    ]
    assert changed == [key]
