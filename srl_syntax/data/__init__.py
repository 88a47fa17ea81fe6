"""The shared data model: every format is read into `Sentence`, and every model outputs one."""

from srl_syntax.data.constituent_tree import Constituent, ConstituentTree
from srl_syntax.data.dependency_tree import DependencyTree, Syntax
from srl_syntax.data.frame import Argument, Frame
from srl_syntax.data.sentence import MAX_CHARACTERS, MAX_WORDS, Sentence, Source, Style

__all__ = [
    "MAX_CHARACTERS",
    "MAX_WORDS",
    "Argument",
    "Constituent",
    "ConstituentTree",
    "DependencyTree",
    "Frame",
    "Sentence",
    "Source",
    "Style",
    "Syntax",
]
