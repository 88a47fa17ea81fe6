"""Python implementations of the official SRL scorers."""

from srl_syntax.scoring.corpora import score_corpora
from srl_syntax.scoring.counts import Counts, ScorerCounts
from srl_syntax.scoring.scorers import Scorer, create_scorer

__all__ = ["Counts", "Scorer", "ScorerCounts", "create_scorer", "score_corpora"]
