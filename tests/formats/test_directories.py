"""Reading a directory: which files are read, which are skipped, and which raise an error."""

import gzip
import shutil

import pytest

from srl_syntax.dataset_readers.corpus_paths import locate_corpus
from srl_syntax.errors import FileError
from srl_syntax.formats import read_corpus, write_corpus
from tests.support import FIXTURES

SPANS, HEADS = ((FIXTURES / f"dev.{suffix}").read_bytes() for suffix in ("gold_conll", "conllu"))


def count_sentences(path, **options):
    return sum(1 for _ in read_corpus(path, **options))


def test_symlinks_are_followed_and_each_file_is_read_once(write, tmp_path):
    write("d/a.conllu", HEADS)
    write("other/b.conllu", HEADS)
    links = {"linked": "../other", "again": "../other", "loop": ".", "z.conllu": "a.conllu"}
    for name, target in links.items():
        (tmp_path / "d" / name).symlink_to(target)
    assert count_sentences(tmp_path / "d") == 20
    (tmp_path / "d/broken").symlink_to("gone")
    with pytest.raises(FileError, match="broken: a link to gone, which is not there"):
        count_sentences(tmp_path / "d")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.txt.gz", gzip.compress(SPANS)[:200]),
        ("b.txt", SPANS.replace(b"farmer", b"farm\x81r")),
        ("b.txt", SPANS.replace(b" ", b"|") + SPANS[:300].replace(b" 0 ", b" x ") * 20),
        ("b.txt", SPANS[:-150]),
        ("b.xml", b"<fullTextAnnotation"),
        ("b.GOLD_CONLL", b"Not a table."),
    ],
    ids=["truncated gzip", "undecodable", "malformed", "truncated", "xml", "prose"],
)
def test_error_names_the_malformed_file(write, tmp_path, name, content):
    write("d/a.txt", SPANS)
    path = write(f"d/{name}", content)
    with pytest.raises(FileError) as error:
        count_sentences(tmp_path / "d")
    assert str(error.value).startswith(str(path))


def test_skipped_files_are_logged(write, tmp_path, caplog):
    write("d/a.conllu", HEADS)
    backups = ["a.conllu~", "a.conllu.bak", "a.conllu.ORIG.gz"]
    non_corpus_files = {
        "notes.txt": "Ask Lena.",
        "meta.json": '{"year": 2020}',
        "photo.png": b"\x89PNG\0",
    }
    for name, content in (dict.fromkeys(backups, HEADS) | non_corpus_files).items():
        write(f"d/{name}", content)
    assert count_sentences(tmp_path / "d") == 10
    assert all(name in caplog.text for name in [*backups, *non_corpus_files])


def test_plain_conllu_is_a_companion_unless_no_file_has_roles(write, tmp_path):
    write_corpus(read_corpus(FIXTURES / "dev.conllu"), tmp_path / "d/a.CONLLU", "conllu")
    assert not any(sentence.annotated for sentence in read_corpus(tmp_path / "d"))
    write("d/a.gold_conll", SPANS)
    sentences = list(read_corpus(tmp_path / "d", needs=["dependencies"]))
    assert len(sentences) == 10 and all(s.annotated and s.dependencies for s in sentences)


@pytest.mark.parametrize("relative_path", ["test.wsj.gz", "conll05st-release/test-wsj"])
def test_conll2005_split_is_located_in_the_release_layout(write, tmp_path, relative_path):
    write("test.wsj/props/test.wsj.props", "- *\n")
    write_corpus(read_corpus(FIXTURES / "dev.gold_conll"), tmp_path / relative_path, "conll2005")
    sentences = list(read_corpus(locate_corpus(tmp_path / "test.wsj")))
    assert len(sentences) == 10 and sentences[0].constituents.syntax is None


@pytest.mark.parametrize(
    ("gold_path", "auto_path", "syntax"),
    [
        ("data/conll-2012-test/{}/a.gold_conll", None, "gold"),
        ("conll-2012-test/{}/a.v4_gold_conll", "conll-2012-test/{}/a.v9_auto_conll", "predicted"),
        ("v4/data/test/{}/a.v4_gold_conll", "v9/data/test/{}/a.v9_auto_conll", "predicted"),
    ],
)
def test_conll2012_split_is_located_in_the_release_layout(tmp_path, gold_path, auto_path, syntax):
    split_suffix = "data/english/annotations"
    for name in filter(None, (gold_path, auto_path)):
        path = tmp_path / name.format(f"{split_suffix}/nw")
        write_corpus(read_corpus(FIXTURES / "dev.gold_conll"), path, "conll2012")
    directory = locate_corpus(tmp_path / "conll-2012-test" / split_suffix)
    sentences = list(read_corpus(directory, needs=["constituents", "tags"]))
    assert len(sentences) == 10
    assert {(s.get_origin("constituents"), s.get_origin("tags")) for s in sentences} == {
        (syntax, syntax)
    }


def test_version_12_test_set_is_not_used_as_the_shared_task_test_set(tmp_path):
    version_12_directory = tmp_path / "test/data/english/annotations"
    version_12_directory.mkdir(parents=True)
    shutil.copy(FIXTURES / "dev.gold_conll", version_12_directory / "a.gold_conll")
    with pytest.raises(FileError, match="no such file or folder"):
        locate_corpus(tmp_path / "conll-2012-test/data/english/annotations")
