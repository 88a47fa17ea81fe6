"""The examples of PropBank's frame files 3.4, in the senses of 3.1, which EWT follows."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from more_itertools import consecutive_groups

from srl_syntax.data import Argument, Frame, Sentence, bio
from srl_syntax.data.normalization import get_common_prefix_length
from srl_syntax.formats.downloads.ewt import FRAME_FILES
from srl_syntax.formats.downloads.open_corpus import OpenCorpus
from srl_syntax.formats.downloads.resources import Resource
from srl_syntax.formats.frame_files import EWT_LEAKING_EXAMPLES, parse_roleset
from srl_syntax.formats.json_objects import to_json
from srl_syntax.lexicon.building import SenseEntry

logger = logging.getLogger(__name__)

CREDIT = """\
The examples of PropBank's frame files 3.4, arranged by srl-syntax.

Written and annotated by the PropBank project (github.com/propbank/propbank-frames).
Licence: Creative Commons Attribution-ShareAlike 4.0 (creativecommons.org/licenses/by-sa/4.0).
Many examples quote OntoNotes, the Wall Street Journal and other corpora, so a model that has
learned from them has no clean score on those.

train.jsonl  One predicate of each example. Those that quote EWT's dev and test sets are left out.
frames/      The frame files 3.1, and in *.3.4.xml the rolesets that 3.4 adds.
"""

_NEW_RELEASE_PREFIX = "3.4/"
RESOURCES = (
    FRAME_FILES,
    Resource(
        "https://github.com/propbank/propbank-frames/archive/"
        "4087fa9ab5c40907c34ff91a56acc2cab1670145.tar.gz",
        ("propbank-frames-4087fa9*.tar.gz", "propbank-frames-3.4*.tar.gz", "frames-3.4.0.tar.*"),
        "9b2df30ab2ef6dde0b6c1860bbe97f539061bbab5637b5978b8a21b501e69913",
        members=r"(?:[^/]+/)?(frames/[^/]+\.xml)",
        prefix=_NEW_RELEASE_PREFIX,
    ),
)
_TRACE = re.compile(r"\[?\*([A-Z?0]+\*|-\d|\]|$)|.*\]-\d")
# ARGM-PNC is the former name.
_RENAMED_ROLES = {"ARGM-PNC": "ARGM-PRP"}


def _read_rolesets(files: Mapping[str, bytes], prefix: str) -> dict[str, Element]:
    """Return the `roleset` elements by ID, from those of `files` whose name has `prefix`."""
    names = (name for name in sorted(files) if name.startswith(prefix))
    roots = (ElementTree.fromstring(files[name]) for name in names)
    return {roleset.attrib["id"]: roleset for root in roots for roleset in root.iter("roleset")}


def _get_lemmas(entry: SenseEntry) -> set[str]:
    return {lemma for lemma, _ in entry.aliases}


def _has_same_roles(old: SenseEntry, new: SenseEntry) -> bool:
    """Whether both have the same role numbers, and no description has moved to another number."""
    old_roles, new_roles = old.sense["roles"], new.sense["roles"]
    return old_roles.keys() == new_roles.keys() and not any(
        description != new_roles[role_number] and description in new_roles.values()
        for role_number, description in old_roles.items()
    )


def _is_element_text(words: Sequence[str], element: Element) -> bool:
    """Whether `words` are the text of `element`, apart from case and whitespace."""
    return "".join(words).lower() == "".join((element.text or "").split()).lower()


def _parse_argument(element: Element) -> Argument:
    role = element.attrib["type"]
    start, end = int(element.attrib["start"]), int(element.attrib["end"]) + 1
    return Argument(_RENAMED_ROLES.get(role, role), start, end)


def _parse_example(example: Element, entry: SenseEntry) -> Sentence | None:
    """Return the `example` element of the roleset `entry` as a sentence with one frame.

    Return `None` if it has traces, or offsets that are missing, wrong or overlapping.
    """
    words = tuple(example.findtext("text", "").split())
    relation = example.find(".//rel")
    if relation is None or any(map(_TRACE.match, words)):
        return None
    try:
        predicate_indices = sorted(map(int, relation.get("relloc", "?").split()))
        predicate_words = [words[index].lower() for index in predicate_indices]
        arguments = list(map(_parse_argument, example.iter("arg")))
    except (ValueError, LookupError):
        return None
    runs = [list(run) for run in consecutive_groups(predicate_indices)]
    marks = [Argument("C-V" if i else "V", run[0], run[-1] + 1) for i, run in enumerate(runs)]
    if not (predicate_indices and _is_element_text(predicate_words, relation)):
        return None
    for argument, element in zip(arguments, example.iter("arg"), strict=True):
        argument_words = words[argument.start : argument.end]
        if argument.end > len(words) or not _is_element_text(argument_words, element):
            return None
    if len(bio.remove_overlaps(marks, arguments)) < len(marks) + len(arguments):
        return None
    index = predicate_indices[_select_predicate_word(predicate_words, entry)]
    frame = Frame(index, entry.name, tuple(arguments), tuple(marks))
    return Sentence(words, (frame,), document=entry.name, all_predicates=False)


def _select_predicate_word(words: Sequence[str], entry: SenseEntry) -> int:
    """Return the index in `words`, a predicate's words, of the one that evokes `entry`.

    It is the first word if that shares any prefix with an alias, else the one with the longest.
    """
    alias_words = [re.split("[_ ]", lemma.lower())[0] for lemma, pos in entry.aliases if pos != "l"]
    prefix_lengths = [
        max((get_common_prefix_length(word, alias) for alias in alias_words), default=0)
        for word in words
    ]
    return 0 if prefix_lengths[0] else prefix_lengths.index(max(prefix_lengths))


def assemble_files(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file of the corpus, given the downloaded `files`."""
    old_entries = {
        name: parse_roleset(roleset) for name, roleset in _read_rolesets(files, "frames/").items()
    }
    new_rolesets = _read_rolesets(files, _NEW_RELEASE_PREFIX)
    removed_names = old_entries.keys() - new_rolesets.keys()
    # A new roleset with one of these lemmas may be an old one under another number.
    renumbered_lemmas = {
        lemma for name in removed_names for lemma in _get_lemmas(old_entries[name])
    }
    lines = []
    skipped_counts = Counter[str]()
    for name, roleset in new_rolesets.items():
        entry = parse_roleset(roleset)
        examples = list(roleset.iter("example"))
        if name in old_entries:
            is_compatible = _has_same_roles(old_entries[name], entry)
        else:
            is_compatible = renumbered_lemmas.isdisjoint(_get_lemmas(entry))
        if not is_compatible:
            skipped_counts["disagree with 3.1"] += len(examples)
            continue
        if name not in old_entries:
            content = ElementTree.tostring(roleset, "utf-8")
            yield f"frames/{name}.3.4.xml", b"<frameset>%s</frameset>\n" % content
        for example_index, example in enumerate(examples):
            if EWT_LEAKING_EXAMPLES.get(name) == example_index:
                skipped_counts["quote EWT's dev or test set"] += 1
            elif sentence := _parse_example(example, entry):
                lines.append(json.dumps(to_json(sentence), ensure_ascii=False) + "\n")
            else:
                skipped_counts["have traces or invalid offsets"] += 1
    reasons = "; ".join(f"{count:,} that {reason}" for reason, count in skipped_counts.items())
    logger.warning("%s examples; skipped: %s", f"{len(lines):,}", reasons or "none")
    yield "train.jsonl", "".join(lines).encode()
    yield from ((name, content) for name, content in files.items() if name.startswith("frames/"))


CORPUS = OpenCorpus(CREDIT, RESOURCES, assemble_files)
