"""The English Web Treebank with PropBank roles, as spans and as head words.

PropBank publishes the spans and the constituent trees without the words. Universal Propositions
publishes the words, the dependency trees and the heads.
"""

import logging
import re
from collections.abc import Iterator, Mapping

from srl_syntax.formats.downloads.open_corpus import OpenCorpus
from srl_syntax.formats.downloads.resources import Resource

logger = logging.getLogger(__name__)

CREDIT = """\
English Web Treebank with PropBank roles, assembled by srl-syntax.

Licence: Creative Commons Attribution-ShareAlike 4.0 (creativecommons.org/licenses/by-sa/4.0).
The Universal Propositions repository is under CDLA-Sharing-1.0 (cdla.dev/sharing-1-0).
Parts of the web text belong to Google, Yahoo!, the University of Pennsylvania or their authors.

*.gold_conll  Span roles, tags and constituent trees by the PropBank project and the Linguistic
              Data Consortium (github.com/propbank/propbank-release), with the words filled in.
*.conllu      Words and dependency trees by the Universal Dependencies project (English-EWT 2.5),
              with head roles by Universal Propositions 1.0 (github.com/UniversalPropositions).
frames/       PropBank's frame files 3.1 (github.com/propbank/propbank-frames).
"""

_UNIVERSAL_PROPOSITIONS_URL = (
    "https://raw.githubusercontent.com/UniversalPropositions/UP-1.0/"
    "b955f2aa8295834fcd0256c131de641116a8443a/UP_English-EWT"
)
_SPLIT_HASHES = {
    "train": "7be88e3ba470f65277582f05fa596805dd095a23477142a75db7f0f5190d5355",
    "dev": "70588297850e6ce287d220dc1c24f4511268eb7c9000b9aa93ab9d2a56224c6a",
    "test": "f511b4b39cf9525945fbb89660757b401d339d2deee805a36c3b4fc9ea2cd8b7",
}
PROPBANK_RELEASE_URL = (
    "https://github.com/propbank/propbank-release/archive/"
    "4abade0b53ce4a181e1d98b3518101c1a44d395a.tar.gz"
)
FRAME_FILES = Resource(
    "https://github.com/propbank/propbank-frames/archive/"
    "ccafedadc65bbb73e8b0dfff47ade8bf4ae7db3e.tar.gz",
    ("propbank-frames-ccafeda*.tar.gz", "frames-3.1.tar.*", "propbank-frames-*.tar.gz"),
    "894d51531a5a489f4e33d8234e0b549661f9c4e5826fbbc1f88855d3df87ec33",
    members=r"(?:[^/]+/)?(frames/[^/]+\.xml)",
)
RESOURCES = (
    *(
        Resource(
            f"{_UNIVERSAL_PROPOSITIONS_URL}/en_ewt-up-{split}.conllu",
            (f"en_ewt-up-{split}.conllu", f"en_ewt-up-{split}.conllu.*"),
            sha256,
        )
        for split, sha256 in _SPLIT_HASHES.items()
    ),
    Resource(
        PROPBANK_RELEASE_URL,
        ("propbank-release-*.tar.gz",),
        "91804fff1d213d4161d919206a33db2f9bac250ffcbdbcb7f330bf9ab11670e7",
        members=r"[^/]+/data/google/ewt/(\w+/00/[^/]+\.xml\.gold_skel)",
    ),
    FRAME_FILES,
)


def split_blocks(content: bytes) -> list[str]:
    """Decode `content` as UTF-8, and split it at blank lines."""
    return re.split(r"\n\s*\n", content.decode("utf-8").strip("\n"))


def _fill_skeletons(conllu: bytes, files: Mapping[str, bytes]) -> Iterator[str | None]:
    """Yield the PropBank skeleton of each sentence of `conllu`, with its words filled in.

    Yield `None` for a sentence that has no skeleton in `files`, or one of another length.
    """
    for block in split_blocks(conllu):
        # Sentence n of GENRE/00/NAME.xml has the id GENRE-NAME-n, counting from 1.
        match = re.search(r"^# sent_id = (\w+)-(.+)-(\d+)$", block, re.MULTILINE)
        assert match is not None
        words = re.findall(r"^\d+\t([^\t]+)", block, re.MULTILINE)
        skeletons = split_blocks(files.get(f"{match[1]}/00/{match[2]}.xml.gold_skel", b""))
        sentence_number = int(match[3])
        rows = "".join(skeletons[sentence_number - 1 : sentence_number]).splitlines()
        if len(rows) != len(words):
            yield None
            continue
        filled_rows = (
            row.replace("[WORD]", word, 1) for row, word in zip(rows, words, strict=True)
        )
        yield "".join(f"{row.rstrip()}\n" for row in filled_rows) + "\n"


def assemble_files(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file of the corpus, given the downloaded `files`."""
    for split in _SPLIT_HASHES:
        conllu = files[f"en_ewt-up-{split}.conllu"]
        sentences = list(_fill_skeletons(conllu, files))
        skipped_count = sentences.count(None)
        logger.warning(
            "%s: %s sentences with roles; %d that PropBank did not annotate are left out",
            *(split, f"{len(sentences) - skipped_count:,}", skipped_count),
        )
        yield f"{split}.conllu", conllu
        yield f"{split}.gold_conll", "".join(filter(None, sentences)).encode()
    yield from ((name, content) for name, content in files.items() if name.startswith("frames/"))


CORPUS = OpenCorpus(CREDIT, RESOURCES, assemble_files)
