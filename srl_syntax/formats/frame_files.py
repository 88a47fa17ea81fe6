"""Reading PropBank's and FrameNet's frame files, which are the lexicons of those corpora."""

import logging
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from srl_syntax.data.frame import get_sense_stem
from srl_syntax.data.roles import get_core_number
from srl_syntax.errors import FileError
from srl_syntax.formats.xml_elements import read_elements
from srl_syntax.lexicon import Sense
from srl_syntax.lexicon.building import SenseEntry

logger = logging.getLogger(__name__)

# The rolesets that quote a dev or test sentence of EWT, each with that example's index in 3.4.
# The words of their examples are excluded from the lexicon's features, to prevent leakage.
EWT_LEAKING_EXAMPLES = {
    **dict.fromkeys(("aspect.01", "birding.01", "blackline.01", "boob_out.01"), 0),
    **dict.fromkeys(("sandwicheer.01", "unsubscribe.01"), 0),
    **dict.fromkeys(("dungeonmaster.01", "move_on.08", "rehome.01", "retransmit.01"), 1),
    **{"criticism.04": 2, "book.03": 3, "leave.12": 3, "plumb.04": 5},
}
_MAX_SENSE_FEATURES = 40
_PARENTHETICAL = re.compile(r"[(\[].*?[)\]]")


def _has_xml_files(directory: Path) -> bool:
    return directory.is_dir() and any(directory.glob("*.xml"))


def find_frame_directory(directory: Path) -> Path:
    """Return the directory of frame files: `frame` or `frames` in `directory`, or else itself."""
    for candidate in (directory / "frame", directory / "frames", directory):
        if _has_xml_files(candidate):
            return candidate
    raise FileError(directory, None, "no frame files (*.xml) in this directory")


def find_propbank_frames(data_file: Path) -> Path | None:
    """Return the directory `frames` beside `data_file`, if it has frame files."""
    directory = data_file.parent / "frames"
    return directory if _has_xml_files(directory) else None


def find_framenet_frames(data_file: Path) -> Path | None:
    """Return the directory `frame` beside `data_file` or, as in a release, beside its parent."""
    parents = data_file.absolute().parents[:2]
    return next(filter(_has_xml_files, (parent / "frame" for parent in parents)), None)


def _parse_frame_files(
    directory: Path, names: Collection[str]
) -> Iterator[tuple[Path, Element, list[Element]]]:
    """Yield the path, the root and the elements with a tag in `names` of each well-formed file."""
    for path in sorted(directory.glob("*.xml")):
        try:
            root, *elements = (element for _, element in read_elements(path, names))
        except FileError as error:
            logger.warning("%s; this frame file is skipped", error)
        else:
            yield path, root, elements


def read_entries(directory: Path) -> Iterator[SenseEntry]:
    """Yield an entry for each PropBank roleset or FrameNet frame in the files of `directory`."""
    for path, root, elements in _parse_frame_files(directory, ("roleset", "FE", "lexUnit")):
        if root.tag == "frame":
            yield _parse_frame(root.get("name", path.stem), elements)
        for element in elements:
            if element.tag == "roleset" and element.get("id"):
                yield parse_roleset(element)


def _extract_words(text: str) -> list[str]:
    """Return the words of `text` that have at least three letters, in lower case."""
    return re.findall(r"[^\W\d_]{3,}", text.lower())


def _join_features(features: Sequence[str]) -> str:
    """Join the first `_MAX_SENSE_FEATURES` distinct `features` with spaces, for `Sense.cues`."""
    return " ".join(list(dict.fromkeys(features))[:_MAX_SENSE_FEATURES])


def _parse_frame(name: str, elements: Sequence[Element]) -> SenseEntry:
    """Return the entry of the FrameNet frame `name`, from its `FE` and `lexUnit` elements."""
    aliases = []
    for element in elements:
        # A lexical unit is named like `give up.v` or `(can't) help.v`.
        if element.tag == "lexUnit" and (unit := _PARENTHETICAL.sub("", element.get("name", ""))):
            pos = unit.rpartition(".")[2]
            aliases.append((get_sense_stem(unit).strip(), "j" if pos == "a" else pos))
    frame_elements = [element for element in elements if element.tag == "FE"]
    core_names = " ".join(e.get("name", "") for e in frame_elements if e.get("coreType") == "Core")
    roles = {element.get("name", ""): "" for element in frame_elements}
    sense = Sense(roles=roles, cues=_join_features(_extract_words(f"{name} {core_names}")))
    return SenseEntry(name, sense, aliases)


def parse_roleset(roleset: Element) -> SenseEntry:
    """Return the lexicon entry of a PropBank `roleset` element."""
    name = roleset.attrib["id"]
    meaning = " ".join(roleset.get("name", "").split())
    core_roles = {}
    for role in roleset.iter("role"):
        role_number = role.get("n", "").upper()
        if get_core_number(f"A{role_number}"):
            core_roles[role_number] = role
    roles = {number: " ".join(role.get("descr", "").split()) for number, role in core_roles.items()}
    features = [f"roles:{''.join(roles)}", *_extract_words(meaning)]
    for role_number, role in core_roles.items():
        features.append(f"{role_number}:{role.get('f', '').strip().upper()}")
    features += _extract_words(" ".join(roles.values()))
    if name not in EWT_LEAKING_EXAMPLES:
        for argument in roleset.iter("arg"):
            core_number = get_core_number(argument.get("type") or f"A{argument.get('n')}")
            if core_number and (words := re.findall(r"[^\W\d_]+", (argument.text or "").lower())):
                features += (f"{core_number}>{words[0]}", words[-1])
    sense = Sense(roles=roles, cues=_join_features(features))
    if meaning:
        sense["meaning"] = meaning
    aliases = [(a.text.strip(), a.get("pos", "")) for a in roleset.iter("alias") if a.text]
    return SenseEntry(name, sense, aliases)


class CoreElements:
    """The core elements of FrameNet's frames, each read from its file when first needed.

    Args:
        directory: The directory of frame files, or the release that contains it.
    """

    def __init__(self, directory: Path) -> None:
        self._files = {path.stem: path for path in find_frame_directory(directory).glob("*.xml")}
        self._cache: dict[str, frozenset[str]] = {}

    def __contains__(self, frame: str | None) -> bool:
        return frame in self._files

    def get_names(self, frame: str | None) -> frozenset[str]:
        """Return the elements of `frame` whose `coreType` is `Core`, or none if it has no file."""
        if frame is None or frame not in self._files:
            return frozenset()
        if frame not in self._cache:
            elements = (element for _, element in read_elements(self._files[frame], ("FE",)))
            core_names = (e.get("name", "") for e in elements if e.get("coreType") == "Core")
            self._cache[frame] = frozenset(core_names)
        return self._cache[frame]
