"""The command line: its arguments, its help, and how it reports errors."""

import argparse
import sys
import textwrap
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from labelmill.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(_parser().parse_args(argv))
    command = import_module(f"labelmill.commands.{arguments.pop('module')}")
    try:
        return command.main(**arguments) or 0
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        # What a shell reports for a command that Ctrl-C ended.
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="labelmill", description="Compare multi-label classification methods."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = _command(
        commands,
        "run",
        "run a study, writing results/ and cache/ under the current folder",
        """
        labelmill run study.yaml
        labelmill run study.yaml --cores 4 --dry-run
        """,
    )
    run.add_argument("study", type=Path, help="the study file")
    run.add_argument("flags", nargs=argparse.REMAINDER, help="any of Snakemake's flags")

    names = _command(
        commands,
        "list",
        "show what a study can name, with options and defaults",
        """
        labelmill list
        labelmill list methods
        """,
        module="names",
    )
    names.add_argument(
        "kind", nargs="?", help="datasets, methods, learners, splits, thresholds or metrics"
    )
    return parser


def _command(
    commands: Any, name: str, summary: str, examples: str, module: str | None = None
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:" + textwrap.indent(textwrap.dedent(examples), "  "),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(module=module or name)
    return parser
