"""The entry point of `srl-syntax`."""

import argparse
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence

from srl_syntax.commands import (
    analyze,
    config,
    convert,
    data,
    init,
    label,
    models,
    parse,
    score,
    serve,
    study,
)
from srl_syntax.common.files.overwrite_check import protect_inputs
from srl_syntax.common.files.writing import open_standard_output
from srl_syntax.common.version import __version__
from srl_syntax.errors import InputError, PartialFailureError, format_error, printable


def build_parser() -> argparse.ArgumentParser:
    """Return the argument parser. Each subcommand's help is its module's docstring."""
    parser = argparse.ArgumentParser(
        prog="srl-syntax",
        description="Semantic role labeling. To train a model, use `allennlp train`.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    commands = label, serve, models, init, config, data, convert, parse, score, analyze, study
    for command in commands:
        summary = (command.__doc__ or "").splitlines()[0]
        name = command.__name__.rpartition(".")[2]
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


class _WarningBuffer(logging.Handler):
    """Buffers distinct warnings until the command succeeds, so that a failure prints one line."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.messages[record.getMessage()] = None

    def print_warnings(self) -> None:
        for message in self.messages:
            print(f"note: {printable(message)}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand and return the exit status."""
    options = build_parser().parse_args(arguments)
    logger = logging.getLogger("srl_syntax")
    warning_buffer = _WarningBuffer()
    logger.addHandler(warning_buffer)
    try:
        with protect_inputs():
            options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # The consumer of standard output, such as `head`, has closed the pipe.
        return 1
    except (InputError, OSError) as error:
        if isinstance(error, PartialFailureError):
            warning_buffer.print_warnings()
        print(format_error(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(warning_buffer)
    warning_buffer.print_warnings()
    return 0


def run() -> None:
    """Set up the process, run `main` and exit with its status. This is the console script."""
    # Handle SIGTERM as a `KeyboardInterrupt`, so that partial files are cleaned up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Reading makes millions of small objects and no cycles, so collect garbage less often.
    gc.set_threshold(50_000)
    sys.stdout = open_standard_output()
    status = main()
    try:
        sys.stdout.flush()
    except (InputError, OSError):
        # `main` has reported the error. Keep Python from reporting it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
