import gzip
import io
import os
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from srl_syntax.common.files.overwrite_check import (
    OverwriteError,
    protect_inputs,
    register_input,
    register_output,
)
from srl_syntax.common.files.writing import (
    open_standard_output,
    write_atomically,
    write_transaction,
)
from srl_syntax.errors import FileError
from tests.support import FIXTURES

CONVERT_COMMAND = [Path(sys.executable).with_name("srl-syntax"), "convert", "--to", "propbank"]
DEV = FIXTURES / "dev.gold_conll"


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_mode_is_preserved_during_and_after_the_write(write, tmp_path, mode):
    path = write("a", "old")
    path.chmod(mode)
    with write_atomically(path) as file:
        file.write("new")
        assert [get_mode(entry) for entry in tmp_path.iterdir()] == [mode, mode]
    assert (path.read_text(), get_mode(path)) == ("new", mode)


def test_write_through_a_symlink_replaces_its_target(write, tmp_path):
    (tmp_path / "link").symlink_to(write("real", "old"))
    with write_atomically(tmp_path / "link") as file:
        file.write("new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_text() == "new"


@pytest.mark.parametrize("name", ["a.gz", "A.GZ"])
def test_gzip_header_has_no_file_name(tmp_path, name):
    with write_atomically(tmp_path / name) as file:
        file.write("Zoë")
    content = (tmp_path / name).read_bytes()
    assert gzip.decompress(content).decode() == "Zoë"
    assert content[3] == 0, "the header's flags"


def test_failed_transaction_leaves_all_files_unchanged(write, tmp_path):
    first, second = write("a", "old"), write("b", "old")
    with pytest.raises(KeyboardInterrupt), write_transaction():
        with write_atomically(first) as file:
            file.write("new")
        with write_atomically(second) as file:
            raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "old", "b": "old"}


def test_duplicate_output_in_a_transaction_is_rejected(tmp_path):
    with pytest.raises(FileError, match="two outputs"), write_transaction():
        for _ in range(2):
            with write_atomically(tmp_path / "a"):
                pass
    assert not list(tmp_path.iterdir())


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()))
    reader.start()
    with write_atomically(pipe) as file:
        file.write("text")
    reader.join()
    assert received == ["text"] and pipe.is_fifo()


@pytest.mark.parametrize("output", ["-", "/dev/stdout", "/dev/fd/1"])
def test_redirected_standard_output_is_appended_to_unless_it_is_an_input(write, output):
    log, corpus = write("log", "earlier\n"), write("corpus", DEV.read_bytes())
    with log.open("a") as file:
        subprocess.run([*CONVERT_COMMAND, DEV, output], stdout=file, check=True)
    assert log.read_text().startswith("earlier\n") and "farmer" in log.read_text()
    with corpus.open("a") as file:
        result = subprocess.run(
            [*CONVERT_COMMAND, corpus, output], stdout=file, stderr=subprocess.PIPE
        )
    assert result.returncode == 1 and b"name another output" in result.stderr
    assert corpus.read_bytes() == DEV.read_bytes()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="only Linux has /dev/full")
@pytest.mark.parametrize(("output", "name"), [("/dev/full", "/dev/full"), ("-", "standard output")])
def test_full_disk_error_names_the_output(output, name):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [*CONVERT_COMMAND, DEV, output], stdout=full, stderr=subprocess.PIPE
        )
    assert result.returncode == 1
    assert result.stderr.decode() == f"{name}: cannot be written: No space left on device\n"


def test_reused_inode_of_a_removed_input_is_not_a_conflict(write, tmp_path):
    with protect_inputs():
        register_input(temporary := write("temporary", "read once"))
        temporary.rename(tmp_path / "new")
        register_output(tmp_path / "new")
        with pytest.raises(OverwriteError):
            register_input(tmp_path / "new")


def test_terminal_is_opened_as_python_opens_a_console(monkeypatch):
    """Only `open` picks the class that writes Unicode to the Windows console."""
    monkeypatch.setattr(os, "isatty", lambda descriptor: descriptor == 1)
    with open_standard_output() as output:
        assert (type(output.buffer.raw), output.encoding) == (io.FileIO, "utf-8")
