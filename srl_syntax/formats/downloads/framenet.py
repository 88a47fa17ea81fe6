"""FrameNet 1.7's full-text documents, in the standard split, with its frame files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from srl_syntax.formats.downloads.open_corpus import OpenCorpus
from srl_syntax.formats.downloads.resources import Resource
from srl_syntax.formats.framenet.splits import get_framenet_split

CREDIT = """\
FrameNet 1.7, arranged by srl-syntax.

Annotated by the FrameNet project at the International Computer Science Institute, Berkeley
(framenet.icsi.berkeley.edu), and distributed by NLTK.
Licence: Creative Commons Attribution 3.0 Unported (creativecommons.org/licenses/by/3.0).

train/ dev/ test/  The full-text documents, unchanged. Dev and test are those of open-sesame
                   (github.com/swabhs/open-sesame); train is the rest.
frame/             The frame files, which the official score needs.
"""

RESOURCES = (
    Resource(
        "https://raw.githubusercontent.com/nltk/nltk_data/"
        "5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/framenet_v17.zip",
        ("framenet_v17.zip", "fndata-1.7.tar.*"),
        "f805e5cf0a879fe03c65a40dfe4d6cf7f4a222ea23f7e2d342e5c88fbc00cddf",
        members=r"[^/]+/((?:fulltext|frame)/[^/]+\.xml)",
    ),
)


def assemble_files(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file of the corpus, given the downloaded `files`."""
    for name, content in files.items():
        directory, _, file_name = name.partition("/")
        if directory == "fulltext":
            directory = get_framenet_split(Path(file_name))
        yield f"{directory}/{file_name}", content


CORPUS = OpenCorpus(CREDIT, RESOURCES, assemble_files)
