import errno
import fcntl
import os

import pytest
from allennlp.data import Vocabulary

from srl_syntax.common.files.resumable_output import open_resumable_output
from srl_syntax.errors import FileError


def fail_flock(monkeypatch, error_number):
    def flock(*_):
        raise OSError(error_number, os.strerror(error_number))

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.mark.parametrize("error_number", [errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS])
def test_output_is_written_on_a_file_system_without_locks(tmp_path, monkeypatch, error_number):
    fail_flock(monkeypatch, error_number)
    with open_resumable_output(tmp_path / "events.csv") as output:
        output.write("row\n")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"events.csv": "row\n"}


def test_vocabulary_is_stored_on_a_file_system_without_locks(tmp_path, monkeypatch):
    fail_flock(monkeypatch, errno.ENOLCK)
    Vocabulary(tokens_to_add={"labels": ["ARG0"]}).save_to_files(tmp_path)
    assert Vocabulary.from_files(tmp_path).get_token_from_index(0, "labels") == "ARG0"


def test_other_lock_errors_are_raised(tmp_path, monkeypatch):
    fail_flock(monkeypatch, errno.EIO)
    with (
        pytest.raises(OSError, match="Input/output"),
        open_resumable_output(tmp_path / "events.csv"),
    ):
        pass


def test_second_writer_is_refused_and_leaves_the_lock(tmp_path):
    with open_resumable_output(path := tmp_path / "events.csv"):
        for _ in range(2):
            with (
                pytest.raises(FileError, match="another run is writing it"),
                open_resumable_output(path),
            ):
                pass
