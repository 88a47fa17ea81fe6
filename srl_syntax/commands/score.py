"""Score a system's file against the gold, as the official scorer of the gold's format does."""

import argparse
import json
import logging

from srl_syntax.commands.read_options import add_frames_option, add_style_and_columns_options
from srl_syntax.errors import printable
from srl_syntax.formats import ReadOptions, read_corpus
from srl_syntax.scoring import Counts, ScorerCounts, score_corpora

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax score` to `parser`."""
    parser.add_argument("gold", metavar="GOLD", help="a file or a directory")
    parser.add_argument("system", metavar="SYSTEM", help="the same sentences, in any format")
    parser.add_argument("--json", action="store_true", help="print the totals as JSON")
    add_frames_option(parser)
    parser.add_argument(
        "--ignore-false-predicates",
        action="store_true",
        help="for spans, do not count the arguments of a false predicate, as in srl-eval.pl",
    )
    add_style_and_columns_options(parser)


def run(options: argparse.Namespace) -> None:
    """Score `options.system` against `options.gold`, and print a table or JSON."""
    read_options = ReadOptions(style=options.style, columns=options.columns)
    scores = score_corpora(
        read_corpus(options.gold, options=read_options),
        read_corpus(options.system, options=read_options),
        options.frames,
        options.ignore_false_predicates,
    )
    if scores.is_end_to_end:
        logger.warning(
            "scored end to end: arguments of false predicates (%d) count as excess. "
            "srl-eval.pl passes over them, and so does --ignore-false-predicates.",
            scores.false_argument_count,
        )
    print(json.dumps(scores.to_json()) if options.json else table(scores))


def table(scores: ScorerCounts) -> str:
    """Format `scores` as a text table: counts and percentages for each role, then the totals."""
    roles = [(printable(role), counts) for role, counts in sorted(scores.roles.items())]
    totals = [
        ("arguments", scores.arguments),
        ("senses", scores.senses),
        ("predicates", scores.predicates),
        (f"official ({scores.name})", scores.official),
    ]
    width = max(len(name) for name, _ in roles + totals)

    def format_row(name: str, counts: Counts) -> str:
        numbers = (f"{n:.1f}".removesuffix(".0") for n in vars(counts).values())
        percentages = (f"{100 * ratio:.2f}" for ratio in counts.get_metrics().values())
        return name.ljust(width) + "".join(cell.rjust(11) for cell in (*numbers, *percentages))

    names = ("correct", "predicted", "gold", "precision", "recall", "F1")
    header = "role".ljust(width) + "".join(name.rjust(11) for name in names)
    rule = "-" * len(header)
    rows = [
        header,
        rule,
        *(format_row(*row) for row in roles),
        rule,
        *(format_row(*row) for row in totals),
    ]
    return "\n".join([*rows, f"{scores.sentence_count:,} sentences"])
