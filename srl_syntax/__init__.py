"""Semantic role labeling with and without syntax, as an AllenNLP plugin.

Importing this package loads neither torch nor AllenNLP.
"""

from srl_syntax.common.version import __version__
from srl_syntax.predictors.loading import load

__all__ = ["__version__", "load"]
