"""The dev and test documents of GUM: gold dependency trees in ten genres, for evaluation."""

from collections.abc import Iterator, Mapping
from itertools import chain

from srl_syntax.formats.downloads.open_corpus import OpenCorpus
from srl_syntax.formats.downloads.resources import Resource

CREDIT = """\
The Georgetown University Multilayer corpus (GUM), arranged by srl-syntax.

Annotated at Georgetown University (github.com/UniversalDependencies/UD_English-GUM). The
annotations are under Creative Commons Attribution 4.0. The treebank as a whole is under CC BY-NC-SA
4.0; these are its genres whose texts allow commercial use, each under its own licence.

dev.conllu, test.conllu  Tags and dependency trees in current UD. There are no roles.
"""

# The documents of those genres in the treebank's `files.dev` and `files.test`.
_DEV_DOCUMENTS = """
    academic_exposure academic_librarians bio_byron bio_emperor conversation_grounded
    conversation_risk court_loan interview_cyclone interview_gaming news_homeopathic news_iodine
    speech_impeachment speech_inauguration textbook_governments textbook_labor vlog_portland
    vlog_radiology voyage_athens voyage_coron"""
_TEST_DOCUMENTS = """
    academic_discrimination academic_eegimaa bio_dvorak bio_jespersen conversation_lambada
    conversation_retirement court_mitigation interview_hill interview_libertarian news_nasa
    news_sensitive speech_austria speech_newzealand textbook_chemistry textbook_union vlog_london
    vlog_studying voyage_oakland voyage_vavau"""
DOCUMENTS = {"dev": _DEV_DOCUMENTS.split(), "test": _TEST_DOCUMENTS.split()}
RESOURCES = (
    Resource(
        "https://github.com/UniversalDependencies/UD_English-GUM/archive/"
        "afb41ee9bca57991125814fa04d96a0e61470c8b.tar.gz",
        ("en_gum-permissive.tar.*", "UD_English-GUM-*.tar.gz"),
        "5ba857959006664939d0281165f925716081f7011d900bbaa33b76e9525a3c09",
        members=r"(?:[^/]+/not-to-release/)?sources/GUM_({})\.conllu".format(
            "|".join(chain(*DOCUMENTS.values()))
        ),
    ),
)


def assemble_files(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file of the corpus, given the downloaded `files`."""
    for split, names in DOCUMENTS.items():
        yield f"{split}.conllu", b"".join(files[name].strip() + b"\n\n" for name in names)


CORPUS = OpenCorpus(CREDIT, RESOURCES, assemble_files)
