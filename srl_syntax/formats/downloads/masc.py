"""MASC with PropBank roles: gold spans outside the web domain, for evaluation and never training.

PropBank publishes the roles without the words, which are in the trees of MASC's own release.
"""

import logging
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from srl_syntax.data import Sentence
from srl_syntax.data.escapes import BRACKETS
from srl_syntax.data.token_deletion import delete_words
from srl_syntax.formats import FORMATS, read_corpus
from srl_syntax.formats.downloads.ewt import PROPBANK_RELEASE_URL, split_blocks
from srl_syntax.formats.downloads.open_corpus import OpenCorpus
from srl_syntax.formats.downloads.resources import Resource
from srl_syntax.formats.treebank import read_trees

logger = logging.getLogger(__name__)

CREDIT = """\
The Manually Annotated Sub-Corpus (MASC) with PropBank roles, assembled by srl-syntax.

Roles, tags and trees by the PropBank project (github.com/propbank/propbank-release), under Creative
Commons Attribution-ShareAlike 4.0. Words from the American National Corpus project (Ide, Baker,
Fellbaum and Passonneau, 2010): see anc.org/data/masc for their licence.

dev.gold_conll   The first third of each document, which is named GENRE/NAME.
test.gold_conll  The rest. The split is ours. Markup and the Wall Street Journal are left out.

Only verbs are annotated, and not all of them, so score with the predicates given.
"""

# The names of the treebank files.
_DOCUMENTS_BY_GENRE = {
    "court": "Day3PMSession",
    "email": "ENRON-pearson-email-25jul02 enron-thread-159550",
    "face_to_face": "NapierDianne PolkMaria ReidSandra RindnerBonnie",
    "government": "chapter-10",
    "journal": """Article247_327 Article247_328 Article247_3500 Article247_400 Article247_500
        Article247_66 VOL15_3""",
    "letters": """110CYL067 110CYL068 110CYL069 110CYL070 110CYL071 110CYL072 110CYL200 112C-L012
        112C-L013 112C-L014 112C-L015 112C-L016 113CWL017 113CWL018 114CUL057 114CUL058 114CUL059
        114CUL060 115CVL035 115CVL036 115CVL037 116CUL032 116CUL033 116CUL034 117CWL008 117CWL009
        118CWL048 118CWL049 118CWL050 119CWL041 602CZL285""",
    "news": """20000410_nyt-NEW 20000415_apw_eng-NEW 20000419_apw_eng-NEW 20000424_nyt-NEW A1.E1-NEW
        A1.E2-NEW""",
    "other": "chZ lw1",
    "technical": "pmed.0010029",
    "telephone": """sw2014-UTF16-ms98-a-trans sw2015-ms98-a-trans sw2025-ms98-a-trans.ascii-1-NEW
        sw2071-UTF16-ms98-a-trans sw2078-UTF16-ms98-a-trans""",
    "travel": "HistoryGreek HistoryJerusalem",
}
GENRES = {name: genre for genre, names in _DOCUMENTS_BY_GENRE.items() for name in names.split()}
_MARKUP_TAGS = ("CODE", "SU")
_FLAT_ROLES = re.compile(r"(?:[^()]*\([^()]*\))*[^()]*")


def _get_skeleton_name(treebank_name: str) -> str:
    return treebank_name.replace("-UTF16", "").removesuffix(".ascii-1-NEW")


RESOURCES = (
    Resource(
        PROPBANK_RELEASE_URL,
        ("masc-published.tar.*", "propbank-release-*.tar.gz"),
        "782bf11b072484be76ca6f7808d934d4a563352b83dcb6492bdae74e2fc662ae",
        members=r"[^/]+/data/oanc/masc/\w+/00/((?:{})\.gold_skel)".format(
            "|".join(re.escape(_get_skeleton_name(name)) for name in GENRES)
        ),
    ),
    Resource(
        "https://github.com/oanc/masc/archive/7a718b01af317f7ed8e330b0edd8db30c162da24.tar.gz",
        ("masc-published.tar.*", "masc-7a718b0*.tar.gz"),
        "c1e5c90a5122599a5cd760d9124a51d45db90f73beb4599cd589eaf67b3ed74c",
        members=r"[^/]+/(?:trees/|1/ptb/(?=117CWL009)|1/original-annotations/Penn_Treebank/"
        r"(?!117CWL009))((?:{})\.mrg)".format("|".join(map(re.escape, GENRES))),
    ),
)


def _fill_skeleton(skeleton: str, trees: list[Sentence]) -> str:
    """Return the rows of `skeleton`, with the words of its sentence in `trees` filled in.

    Return "" if that tree has other POS tags, or if the roles are nested.
    """
    rows = [line.split() for line in skeleton.splitlines()]
    tree = trees[int(rows[0][1])]
    role_columns = map("".join, list(zip(*rows, strict=False))[8:])
    has_same_tags = tuple(row[4] for row in rows) == tree.tags
    if not has_same_tags or not all(map(_FLAT_ROLES.fullmatch, role_columns)):
        return ""
    lines = [
        " ".join([*row[:3], BRACKETS.get(word, word), *row[4:]]) + "\n"
        for row, word in zip(rows, tree.words, strict=True)
    ]
    return "".join(lines) + "\n"


def _read_document(trees: bytes, skeletons: bytes) -> tuple[list[Sentence], int]:
    """Return the sentences of one document's two files, and the number of skipped sentences."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        path = Path(temporary_directory, "document")
        path.write_bytes(trees)
        parsed_trees = list(read_trees(path))
        blocks = [_fill_skeleton(skeleton, parsed_trees) for skeleton in split_blocks(skeletons)]
        path.write_bytes("".join(blocks).encode())
        return list(read_corpus(path, "propbank")), blocks.count("")


def assemble_files(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file of the corpus, given the downloaded `files`."""
    writer = FORMATS["propbank"].create_writer(None)
    total_skipped_count = 0
    splits: dict[str, list[Sentence]] = {"dev": [], "test": []}
    for treebank_name, genre in GENRES.items():
        if (trees := files.get(f"{treebank_name}.mrg")) is None:
            continue
        name = _get_skeleton_name(treebank_name)
        sentences, skipped_count = _read_document(trees, files[f"{name}.gold_skel"])
        total_skipped_count += skipped_count
        for sentence_index, sentence in enumerate(sentences):
            markup_indices = {i for i, tag in enumerate(sentence.tags or ()) if tag in _MARKUP_TAGS}
            stripped = delete_words(sentence, markup_indices)
            if stripped.words:
                split = "dev" if sentence_index < len(sentences) // 3 else "test"
                splits[split].append(replace(stripped, document=f"{genre}/{name}", source=None))
    logger.warning(
        "%d sentences with nested roles, or that do not match their tree, are skipped",
        total_skipped_count,
    )
    for split, sentences in splits.items():
        yield f"{split}.gold_conll", "".join(map(writer.render, sentences)).encode()


CORPUS = OpenCorpus(CREDIT, RESOURCES, assemble_files)
