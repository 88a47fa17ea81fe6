"""Train and score a grid of models, and write its tables and plots."""

import argparse
import sys
from pathlib import Path

from srl_syntax.commands.model_options import add_include_package_option
from srl_syntax.common.files.file_types import validate_output_format
from srl_syntax.common.files.locking import lock_file
from srl_syntax.errors import FileError, InputError, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax study` to `parser`."""
    parser.add_argument(
        "plan", type=Path, metavar="PLAN", help="such as training_config/plans/toy.jsonnet"
    )
    parser.add_argument(
        "-s", "--serialization-dir", type=Path, required=True, metavar="DIR", help="for the models"
    )
    parser.add_argument(
        "--publish", type=Path, metavar="DIR", help="for the results and the page (default: -s)"
    )
    parser.add_argument(
        "--page",
        type=Path,
        metavar="FILE",
        help="in Markdown; default: results.md beside the results",
    )
    parser.add_argument(
        "--only", nargs="*", metavar="NAME", help="train these runs alone; with no name, none"
    )
    parser.add_argument(
        "--force", action="store_true", help="train the runs of --only again, from the start"
    )
    parser.add_argument(
        "--jobs",
        type=int,
        default=1,
        metavar="N",
        help="the number of concurrent runs, as for a large GPU",
    )
    add_include_package_option(parser)


def run(options: argparse.Namespace) -> None:
    """Train and score the selected runs of `options.plan`, then write the report."""
    if options.page:
        validate_output_format(options.page, (".md", ".markdown"))

    from filelock import Timeout

    from srl_syntax.training.study.plan import read_plan, validate_names
    from srl_syntax.training.study.report import MarkdownReport
    from srl_syntax.training.study.results import Results
    from srl_syntax.training.study.scheduler import Scheduler

    plan = read_plan(options.plan)
    serialization_dir = options.serialization_dir
    if options.force and not options.only:
        raise InputError("--force discards trainings, so name them with --only")
    if options.jobs < 1:
        raise InputError(f"--jobs must be at least 1, got {options.jobs}")
    validate_names(options.only or (), (run.name for run in plan.runs), "run")
    runs = [run for run in plan.runs if options.only is None or run.name in options.only]

    def print_progress(line: str) -> None:
        # A single write keeps the lines of concurrent threads from interleaving.
        print(f"{printable(line)}\n", end="", file=sys.stderr, flush=True)

    try:
        with lock_file(serialization_dir / ".lock", blocking=False):
            results = Results((options.publish or serialization_dir) / "results.json")
            page = MarkdownReport(plan, results, options.page)
            page.validate_output_path()
            runner = Scheduler(
                plan,
                serialization_dir,
                results,
                print_progress,
                options.include_package,
                options.jobs,
            )
            failed_names = runner.run(runs, options.force, page.write)
            page.write()
    except Timeout:
        raise FileError(serialization_dir, None, "another study is running here") from None
    print(printable(f"Wrote {page.path}"))
    if failed_names:
        raise InputError(
            f"these failed, and are tried again the next time: {', '.join(failed_names)}"
        )
