"""Sentences that are not English, from which an English model learns to predict no frame."""

import json
import re
from collections.abc import Iterator, Mapping

from srl_syntax.formats.downloads.ewt import split_blocks
from srl_syntax.formats.downloads.open_corpus import OpenCorpus
from srl_syntax.formats.downloads.resources import Resource

CREDIT = """\
Sentences in other languages than English, arranged by srl-syntax.

The words of the dev sets of Universal Dependencies 2.9 for Czech (CLTT), and for Chinese, German,
Japanese and Spanish (GSD), and of the Finnish PropBank by the Turku NLP group.
Licence: Creative Commons Attribution-ShareAlike 4.0 (creativecommons.org/licenses/by-sa/4.0).

train.jsonl  Each sentence is marked as having no predicate.
"""

_UD_URL_TEMPLATE = (
    "https://raw.githubusercontent.com/UniversalDependencies/UD_{}/r2.9/{}-ud-dev.conllu"
)
_FINNISH_URL = (
    "https://raw.githubusercontent.com/TurkuNLP/Finnish_PropBank/"
    "77a694a765a93d4f944bb9302ea5d1f2132d9cdd/fipb-ud-dev.conllu"
)
_HASHES = {
    _UD_URL_TEMPLATE.format("Chinese-GSD", "zh_gsd"): (
        "9f63313aaa899b7e696dd094295feba30abafaebc9b38ccb9f8fb293779e4d7c"
    ),
    _UD_URL_TEMPLATE.format("Czech-CLTT", "cs_cltt"): (
        "0d0278aabd2688ac657db23e3d4602f7fa484cd04cae516338eeb1386f45143b"
    ),
    _UD_URL_TEMPLATE.format("German-GSD", "de_gsd"): (
        "d108e0143792c5c621898f1dbe12e4e1e452c962479b641d9b58aa9f6c43c88d"
    ),
    _UD_URL_TEMPLATE.format("Japanese-GSD", "ja_gsd"): (
        "62f75632d2ddc26ca5c1cfdfb65b61e5ace1a2c4672aab301784dfb2e3878c3d"
    ),
    _UD_URL_TEMPLATE.format("Spanish-GSD", "es_gsd"): (
        "ea573d196eb0321f9edd7a423cf23306f1a3203ddfba9ae43c81736f8c73c829"
    ),
    _FINNISH_URL: "a4a5e76e553a186bf9b9b7198336ea22a4a11289e4b7d4d637ae7f3af24834b6",
}
RESOURCES = tuple(
    Resource(url, (name := url.rpartition("/")[2], f"{name}.*"), sha256)
    for url, sha256 in _HASHES.items()
)
_MAX_WORD_COUNT = 30


def _read_surface_tokens(block: str) -> Iterator[str]:
    """Yield the tokens of a CoNLL-U `block`. As in raw text, a contraction such as `zum` is one."""
    last_covered_id = 0
    for first_id, last_id, token in re.findall(r"^(\d+)(?:-(\d+))?\t([^\t]+)", block, re.MULTILINE):
        if int(first_id) > last_covered_id:
            last_covered_id = int(last_id or first_id)
            yield token


def assemble_files(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file of the corpus, given the downloaded `files`."""
    lines = []
    for content in files.values():
        for block in split_blocks(content):
            words = list(_read_surface_tokens(block))
            if 2 < len(words) <= _MAX_WORD_COUNT:
                lines.append(json.dumps({"words": words, "verbs": []}, ensure_ascii=False) + "\n")
    yield "train.jsonl", "".join(lines).encode()


CORPUS = OpenCorpus(CREDIT, RESOURCES, assemble_files)
