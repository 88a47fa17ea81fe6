"""The registry of formats, and detection of a file's format from its content."""

from pathlib import Path

from srl_syntax.errors import FileError, InputError
from srl_syntax.formats.base import Format
from srl_syntax.formats.bio.format import Bio
from srl_syntax.formats.conll.conll2005 import Conll2005
from srl_syntax.formats.conll.conll2008 import Conll2008
from srl_syntax.formats.conll.conll2009 import Conll2009
from srl_syntax.formats.conll.conll2012 import Conll2012
from srl_syntax.formats.conll.propbank import PropBank
from srl_syntax.formats.conllu.crfsrl import Crfsrl
from srl_syntax.formats.conllu.finnish_propbank import FinnishPropBank
from srl_syntax.formats.conllu.plain import Conllu
from srl_syntax.formats.conllu.universal_propositions import UniversalPropositions
from srl_syntax.formats.framenet.full_text import FrameNet
from srl_syntax.formats.framenet.open_sesame import OpenSesame
from srl_syntax.formats.json.srl_jsonl import SrlJsonl
from srl_syntax.formats.sniffing import read_sample

FORMATS: dict[str, Format] = {
    format.name: format
    for format in (
        Conll2005(),
        Conll2009(),
        Conll2008(),
        Conll2012(),
        PropBank(),
        UniversalPropositions(),
        FinnishPropBank(),
        Crfsrl(),
        Conllu(),
        Bio(),
        FrameNet(),
        OpenSesame(),
        SrlJsonl(),
    )
}
_MIN_MATCH_SCORE = 0.45
# How far the score of the expected format may be below the best score.
_SCORE_TOLERANCE = 0.15


def get_format(name: str) -> Format:
    """Return the format called `name`, or raise an `InputError` that lists the valid names."""
    if name not in FORMATS:
        raise InputError(f"no format is called {name!r}; choose from {', '.join(sorted(FORMATS))}")
    return FORMATS[name]


class UnknownFormatError(FileError):
    """The file is readable, but matches no format in `FORMATS`."""


def detect_format(path: Path, expected: str | None = None) -> Format:
    """Return the format of the file `path`.

    Args:
        path: The file to sample.
        expected: The name of the format that the user specified, if any.

    Raises:
        UnknownFormatError: If the file is empty, or `expected` is `None` and no format matches.
        FileError: If another format matches clearly better than `expected`.
    """
    sample = read_sample(path)
    if not sample:
        message = "an empty file; a corpus of at least one sentence is needed"
        raise UnknownFormatError(path, None, message)
    scores = {name: format.score_match(path, sample) for name, format in FORMATS.items()}
    best_name = max(scores, key=scores.__getitem__)
    best_score = scores[best_name]
    has_match = best_score > _MIN_MATCH_SCORE
    if has_match and (dialect_name := FORMATS[best_name].resolve_dialect(path)) != best_name:
        scores[best_name] = 0.0
        scores[dialect_name] = best_score
        best_name = dialect_name
    if expected is not None:
        expected_format = get_format(expected)
        # Finnish PropBank is another encoding of propositions on Universal Dependencies.
        if (expected, best_name) == (UniversalPropositions.name, FinnishPropBank.name):
            return FORMATS[best_name]
        if has_match and scores[expected] < best_score - _SCORE_TOLERANCE:
            message = f"looks like {best_name}, but {expected} is needed"
            raise FileError(path, None, f"{message}; read it as {best_name} or srl_auto")
        return expected_format
    if not has_match:
        line_number, line = next((item for item in sample[0] if item[1][0] != "#"), sample[0][0])
        message = f"found {line[:60]!r}, but one of these formats is needed"
        raise UnknownFormatError(path, line_number, f"{message}: {', '.join(sorted(FORMATS))}")
    return FORMATS[best_name]
