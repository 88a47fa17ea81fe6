"""Compare systems' files with the gold, in an HTML report and as JSON."""

import argparse
import json
import re
from pathlib import Path

from srl_syntax.commands.read_options import add_frames_option, add_style_and_columns_options
from srl_syntax.common.files.overwrite_check import register_inputs
from srl_syntax.common.files.writing import check_output, write_atomically, write_transaction
from srl_syntax.errors import FileError, InputError, printable
from srl_syntax.formats import ReadOptions, read_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax analyze` to `parser`."""
    parser.add_argument("gold", metavar="GOLD", help="a file or a directory")
    parser.add_argument("systems", nargs="+", metavar="SYSTEM", help="the same sentences")
    parser.add_argument(
        "--output",
        type=Path,
        default="analysis.html",
        metavar="FILE.html",
        help="the report; FILE.json gets its metrics (default: analysis.html)",
    )
    parser.add_argument(
        "--groups", metavar="REGEX", help="also score by what this finds in each document's name"
    )
    parser.add_argument(
        "--examples", type=int, default=10, metavar="N", help="sentences to draw (default: 10)"
    )
    add_frames_option(parser)
    add_style_and_columns_options(parser)


def _build_system_names(paths: list[str]) -> dict[str, str]:
    """Map a short name to each path: the path without the prefix and suffix that all share."""
    split_paths = [list(Path(path).absolute().parts) for path in paths]
    for end_index in (0, -1):
        while (
            all(len(parts) > 1 for parts in split_paths)
            and len({parts[end_index] for parts in split_paths}) == 1
        ):
            for parts in split_paths:
                del parts[end_index]
    names = [printable("/".join(parts)) for parts in split_paths]
    return dict(zip(names, paths, strict=True))


def _is_analysis_file(path: Path) -> bool:
    """Return whether `path` holds the JSON output of an earlier run of this command."""
    try:
        return {"systems", "disagreements"} <= json.loads(path.read_bytes()).keys()
    except (ValueError, AttributeError, RecursionError):
        return False


def run(options: argparse.Namespace) -> None:
    """Score `options.systems` against `options.gold`, and write the HTML and JSON reports."""
    from srl_syntax.scoring.analysis.comparison import compare_systems
    from srl_syntax.scoring.analysis.disagreements import build_example, select_disagreements
    from srl_syntax.scoring.analysis.report import render_report
    from srl_syntax.scoring.analysis.systems import is_scored, score_system
    from srl_syntax.scoring.analysis.trees import read_treebank

    report_path = options.output
    json_path = Path(options.output.parent, f"{options.output.stem}.json")
    if report_path.suffix.lower() not in (".html", ".htm"):
        raise FileError(report_path, None, "the report is HTML, so --output must end in .html")
    register_inputs(options.gold, *options.systems)
    for path in (report_path, json_path):
        check_output(path)
    if json_path.exists() and not _is_analysis_file(json_path):
        raise FileError(
            json_path, None, "holds something else than an analysis; name another --output"
        )
    try:
        groups = re.compile(options.groups) if options.groups else None
    except re.error as error:
        raise InputError(f"--groups is not a valid regular expression: {error}") from None

    read_options = ReadOptions(style=options.style, columns=options.columns)
    all_gold = list(read_treebank(options.gold, read_options))
    if not (gold := list(filter(is_scored, all_gold))):
        raise InputError("the gold has no annotated sentence")
    systems = [
        score_system(name, all_gold, read_corpus(path, options=read_options), options.frames)
        for name, path in _build_system_names(options.systems).items()
    ]
    analysis = compare_systems(gold, systems, groups)
    analysis["disagreements"] = select_disagreements(systems, max(options.examples, 0))
    examples = [build_example(i, gold[i], systems) for i in analysis["disagreements"]]
    with (
        write_transaction(),
        write_atomically(report_path) as report_file,
        write_atomically(json_path) as json_file,
    ):
        report_file.write(render_report(analysis, examples))
        json.dump(analysis, json_file, indent=1)
    print(printable(f"Wrote {report_path} and {json_path}"))
