"""Counts of correct, predicted and gold items, which sum across sentences and processes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Counts:
    """The numbers of correct, predicted and gold items. FrameNet weights some items by 0.5."""

    correct: float = 0
    predicted: float = 0
    gold: float = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0

    def get_metrics(self) -> dict[str, float]:
        """Return the precision, the recall and the F1 by name."""
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}

    def to_json(self) -> dict[str, float]:
        """Return the counts, as integers where they are whole, and the metrics."""
        counts = {name: int(n) if n == int(n) else n for name, n in vars(self).items()}
        return counts | self.get_metrics()


@dataclass
class ScorerCounts:
    """All the counts of one scorer.

    Attributes:
        scorer: The name of the official scorer that the counts follow.
        includes_senses: Whether its official score counts senses together with arguments.
        roles: The counts of arguments, by role.
        senses: The counts of senses, compared by that scorer's rule.
        rolesets: The counts of senses compared in full, for the predicates that both sides have.
        predicates: The counts of predicates, compared by word index.
        false_argument_count: The number of predicted arguments whose predicate the gold lacks.
        sentence_count: The number of scored sentences.
    """

    scorer: str = ""
    includes_senses: bool = False
    roles: defaultdict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    senses: Counts = field(default_factory=Counts)
    rolesets: Counts = field(default_factory=Counts)
    predicates: Counts = field(default_factory=Counts)
    false_argument_count: int = 0
    sentence_count: int = 0

    @classmethod
    def merge(cls, parts: Iterable["ScorerCounts"]) -> "ScorerCounts":
        """Return the sum of `parts`, which come from scorers of one type."""
        total = cls()
        for part in parts:
            total.scorer = total.scorer or part.scorer
            total.includes_senses |= part.includes_senses
            for role, counts in part.roles.items():
                total.roles[role] += counts
            total.senses += part.senses
            total.rolesets += part.rolesets
            total.predicates += part.predicates
            total.false_argument_count += part.false_argument_count
            total.sentence_count += part.sentence_count
        return total

    @property
    def arguments(self) -> Counts:
        """The counts of arguments, summed over all roles."""
        return sum(self.roles.values(), Counts())

    @property
    def official(self) -> Counts:
        """The counts from which the official score is computed."""
        return self.arguments + self.senses if self.includes_senses else self.arguments

    @property
    def is_end_to_end(self) -> bool:
        """Whether the score penalizes false predicates, which srl-eval.pl would ignore."""
        return not self.includes_senses and self.false_argument_count > 0

    @property
    def name(self) -> str:
        """The name of the evaluation setting of `official`."""
        return "end-to-end" if self.is_end_to_end else self.scorer

    def to_json(self) -> dict[str, object]:
        """Return the object that `srl-syntax score --json` prints."""
        return {
            "arguments": self.arguments.to_json(),
            "senses": self.senses.to_json(),
            "official": {"name": self.name, **self.official.get_metrics()},
        }
