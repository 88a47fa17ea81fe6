"""`srl-syntax data`, against a server on the loopback address."""

import hashlib
import io
import lzma
import re
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module

import pytest

from srl_syntax.formats import read_corpus
from srl_syntax.formats.downloads import CORPUS_NAMES, ewt, framenet, gum, masc, resources
from srl_syntax.formats.downloads.resources import compute_digest
from tests.support import SHARED, needs_shared, roles, tabbed

CONLLU = tabbed("""
    # sent_id = email-my-note-0001
    1 Owls owl  NOUN NNS _ 2 nsubj _ _ _       ARG0
    2 hunt hunt VERB VBP _ 0 root  _ _ hunt.01 V

    # propbank = no-up
    # sent_id = email-other-0001
    1 Hi hi INTJ UH _ 0 root _ _ _
""").encode()
SKELETON = {
    "email/00/my-note.xml.gold_skel": b"d 0 0 [WORD] NNS (TOP* - - (ARG0*)\n"
    b"d 0 1 [WORD] VBP *) hunt hunt.01 (V*)\n\n"
}
FRAMES = {"frames/hunt.xml": b"<frameset/>"}
FRAMENET = {
    "fulltext/KBEval__MIT.xml": b"dev",
    "fulltext/KBEval__atm.xml": b"test",
    "fulltext/Other.xml": b"train",
    "frame/Hunting.xml": b"frame",
}


def build_tar(prefix, files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in {**files, "../../unselected": b"x"}.items():
            member = tarfile.TarInfo(prefix + name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def build_zip(prefix, files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in {**files, "lu/lu1.xml": b"x"}.items():
            archive.writestr(prefix + name, content)
    return buffer.getvalue()


@pytest.fixture
def failures(monkeypatch):
    """By path, the responses (status, body, length) that the server sends before the real one."""
    monkeypatch.setattr(resources, "_FIRST_RETRY_SECONDS", 0)
    return {}


@pytest.fixture
def responses(monkeypatch, failures):
    """The bodies that the server sends, by path. Both corpora are pointed at it."""
    bodies = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if failures.get(self.path):
                status, body, length = failures[self.path].pop(0)
            else:
                status = 200 if self.path in bodies else 404
                body, length = bodies.get(self.path, (b"", 0))
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()

    def publish(resource, body, digest):
        path = f"/{len(bodies)}/{resource.url.rpartition('/')[2]}"
        bodies[path] = body, len(body)
        return replace(resource, url=f"http://127.0.0.1:{server.server_port}{path}", sha256=digest)

    *splits, skeletons, frames = ewt.RESOURCES
    published = (
        *(publish(split, CONLLU, hashlib.sha256(CONLLU).hexdigest()) for split in splits),
        publish(
            skeletons, build_tar("release/data/google/ewt/", SKELETON), compute_digest(SKELETON)
        ),
        publish(frames, build_tar("propbank-frames/", FRAMES), compute_digest(FRAMES)),
    )
    monkeypatch.setattr(ewt, "CORPUS", replace(ewt.CORPUS, resources=published))
    zip_file = publish(
        *framenet.RESOURCES, build_zip("framenet_v17/", FRAMENET), compute_digest(FRAMENET)
    )
    monkeypatch.setattr(framenet, "CORPUS", replace(framenet.CORPUS, resources=(zip_file,)))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield bodies
    server.shutdown()
    server.server_close()


def test_ewt_is_downloaded_and_assembled(cli, responses, tmp_path):
    status, output, errors = cli("data", "ewt", tmp_path / "ewt")
    assert status == 0
    assert "Attribution-ShareAlike 4.0" in output
    assert "100%" in errors
    assert "1 that PropBank did not annotate" in errors
    (sentence,) = read_corpus(tmp_path / "ewt/dev.gold_conll", needs=["dependencies"])
    assert (sentence.words, sentence.dependencies.heads) == (("Owls", "hunt"), (2, 0))
    assert roles(sentence.frames[0]) == [("ARG0", 0, 1)]
    responses.clear()
    assert "already in" in cli("data", "ewt", tmp_path / "ewt")[1]


def test_framenet_is_downloaded_and_split(cli, responses, tmp_path):
    assert "Attribution 3.0" in cli("data", "framenet", tmp_path / "data")[1]
    actual = {file.parent.name: file.read_text() for file in tmp_path.glob("data/framenet/*/*")}
    assert actual == {name: name for name in ("train", "dev", "test", "frame")}


@pytest.mark.parametrize(
    ("index", "corrupt", "message"),
    [
        (1, lambda body: (body.upper(), len(body)), "is not the published data"),
        (1, lambda body: (body[:20], len(body)), "could not be fetched"),
        (3, lambda body: (body[:90], len(body)), "could not be fetched"),
        (4, lambda body: (b"<html>", 6), "could not be fetched"),
        (4, None, "404"),
    ],
)
def test_failed_download_leaves_no_files(cli, responses, tmp_path, index, corrupt, message):
    path = list(responses)[index]
    body, _ = responses.pop(path)
    if corrupt:
        responses[path] = corrupt(body)
    status, _, errors = cli("data", "ewt", tmp_path / "ewt")
    assert status == 1
    assert message in errors.splitlines()[-1]
    assert list(tmp_path.iterdir()) == []


def test_transient_failures_are_retried(cli, responses, failures, tmp_path):
    path, (body, length) = list(responses.items())[3]
    failures[path] = [(503, b"", 0), (200, body[:90], length), (429, b"", 0)]
    assert cli("data", "ewt", tmp_path / "ewt")[0] == 0
    assert failures[path] == []


def test_missing_file_is_requested_once(cli, responses, failures, tmp_path):
    failures[next(iter(responses))] = [(404, b"", 0)]
    assert cli("data", "ewt", tmp_path / "ewt")[0] == 1


@pytest.mark.parametrize("name", CORPUS_NAMES)
def test_urls_name_a_commit_or_a_release_tag(name):
    for resource in import_module(f"srl_syntax.formats.downloads.{name}").CORPUS.resources:
        assert re.search(r"/([0-9a-f]{40}|r2\.9)[/.]", resource.url)


def test_gum_ignores_the_repositorys_other_documents(write, tmp_path):
    documents = {name: name.encode() for names in gum.DOCUMENTS.values() for name in names}
    members = {**documents, "textbook_alamo": b"other", "news_new": b"other"}
    archive = build_tar(
        "UD_English-GUM-1/not-to-release/sources/",
        {f"GUM_{name}.conllu": content for name, content in members.items()},
    )
    source = write("source/UD_English-GUM-1.tar.gz", archive).parent
    resource = replace(*gum.RESOURCES, sha256=compute_digest(documents))
    replace(gum.CORPUS, resources=(resource,)).build(tmp_path / "gum", source)
    assert (tmp_path / "gum/dev.conllu").read_text().split() == gum.DOCUMENTS["dev"]


def test_existing_directory_is_filled_and_not_replaced(cli, responses, tmp_path):
    (volume := tmp_path / "volume").mkdir()
    (volume / "lost+found").mkdir()
    inode = volume.stat().st_ino
    assert cli("data", "framenet", volume)[0] == 0
    assert volume.stat().st_ino == inode
    names = {entry.name for entry in volume.iterdir()}
    assert names == {"lost+found", "README.txt", "train", "dev", "test", "frame"}


def test_other_files_are_never_replaced(cli, responses, write):
    user_file = write("ewt/train.conllu", "user data")
    assert "contains other files" in cli("data", "ewt", user_file.parent)[2]
    assert user_file.read_text() == "user data"


def test_source_without_local_copies_is_an_error(cli, tmp_path):
    assert (
        "has no file en_ewt-up-train" in cli("data", "ewt", tmp_path / "a", "--source", tmp_path)[2]
    )


@needs_shared
def test_ewt_and_framenet_build_from_local_copies(cli, tmp_path):
    for name in ("ewt", "framenet"):
        assert cli("data", name, tmp_path / name, "--source", SHARED / "data")[0] == 0
    for split in ("train", "dev", "test"):
        expected = lzma.decompress((SHARED / f"data/ewt_span/{split}.gold_conll.xz").read_bytes())
        assert (tmp_path / f"ewt/{split}.gold_conll").read_bytes().split() == expected.split()
        documents = (SHARED / f"data/framenet17/{split}.txt").read_text().split()
        assert {file.name for file in (tmp_path / "framenet" / split).iterdir()} == set(documents)


@needs_shared
def test_masc_gum_and_other_languages_build_from_local_copies(cli, tmp_path):
    for name in ("masc", "gum", "other_languages"):
        assert cli("data", name, tmp_path / name, "--source", SHARED / "data")[0] == 0
    dev, test = (list(read_corpus(tmp_path / f"masc/{s}.gold_conll")) for s in ("dev", "test"))
    assert [sum(len(s.frames) for s in split) for split in (dev, test)] == [4619, 8908]
    assert not {"CODE", "SU"} & {tag for sentence in dev for tag in sentence.tags}
    assert all(s.dependencies for s in read_corpus(tmp_path / "gum/dev.conllu"))
    foreign = list(read_corpus(tmp_path / "other_languages/train.jsonl"))
    assert all(s.annotated and not s.frames for s in foreign)
    assert any("zum" in s.words for s in foreign)


def test_masc_drops_markup_and_mismatched_sentences():
    rows = "d {0} 0 [WORD] NNS (TOP* - - (ARG0*\nd {0} 1 [WORD] SU * - - *)\n"
    rows += "d {0} 2 [WORD] VBP *) hunt hunt.01 (V*)\n\n"
    trees = ["((NNS Owls) (-NONE- *) (SU /) (VBP hunt))"] * 3 + ["((NN Other))"]
    files = {"lw1.mrg": "\n".join(trees), "lw1.gold_skel": "".join(map(rows.format, range(4)))}
    corpus_files = dict(masc.assemble_files({name: text.encode() for name, text in files.items()}))
    assert corpus_files["test.gold_conll"].count(b"Owls") == 2
    assert corpus_files["dev.gold_conll"].decode().split("\n")[:2] == [
        "other/lw1 0 0 Owls NNS (TOP* - - (ARG0*)",
        "other/lw1 0 1 hunt VBP *) hunt hunt.01 (V*)",
    ]
