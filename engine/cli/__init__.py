"""Find similar pictures, and see why they are alike.

examples:
  whyalike demo
  whyalike index ~/Pictures
  whyalike search door.jpg
"""

import argparse
import importlib
import io
import logging
import os
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing, nullcontext
from typing import Any, NoReturn

from ..runtime.errors import OurFault, WhyalikeError
from ..runtime.log import log_file, start_logging
from ..runtime.text import plain
from ..runtime.workers import spare_worker
from .output import say

# Each is a module here, with `add_arguments`, `run` and its help as the docstring.
COMMANDS = (
    *("index", "search", "why", "info", "duplicates", "forget", "relocate"),
    *("evaluate", "tune", "train", "curve", "models", "demo", "completion"),
)
_QUERY_MODULES = ("..search.query_worker", "..media.picture", "cv2", "onnxruntime")


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {plain(message)}\n")


def build_parser(commands: Sequence[str] = COMMANDS) -> argparse.ArgumentParser:
    parser = _Parser(prog="whyalike", **_help(__doc__))
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    _add_library(parser, None)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in commands:
        module = importlib.import_module(f"{__name__}.{name}")
        text = module.__doc__ or ""
        command = subparsers.add_parser(name, help=text.splitlines()[0], **_help(text))
        module.add_arguments(command)
        _add_library(command, argparse.SUPPRESS)
        command.set_defaults(run=module.run)
    return parser


def _help(text: str) -> dict[str, Any]:
    description, heading, examples = text.partition("examples:")
    return {"description": description, "epilog": heading + examples}


def _add_library(parser: argparse.ArgumentParser, default: str | None) -> None:
    parser.add_argument(
        "--library", metavar="DIR", default=default, help="default: in your data folder"
    )


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    # Most of a search's time goes into imports, which two processes can do side by side.
    with spare_worker(*_QUERY_MODULES) if {"search", "why"} & {*argv} else nullcontext():
        handler = start_logging("command")
        with closing(handler):
            try:
                return _run(argv)
            finally:
                logging.root.removeHandler(handler)


def _run(argv: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Loading only the command that runs keeps the start quick.
    parser = build_parser(argv[:1] if argv and argv[0] in COMMANDS else COMMANDS)
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        argcomplete.autocomplete(parser)
    args = parser.parse_args(argv)
    try:
        if args.version:
            from importlib.metadata import version

            print("whyalike", version("whyalike"))
        elif "run" in args:
            args.run(args)
        else:
            parser.print_help()
        sys.stdout.flush()
    except BrokenPipeError:  # As after `| head`. Python would complain again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OurFault as fault:
        logging.getLogger(__name__).exception("Failed")
        say(f"whyalike: {fault}. The details are in {log_file('command')}.")
        return 1
    except (WhyalikeError, OSError, sqlite3.Error) as error:
        say(f"whyalike: {error}")
        return 1
    except KeyboardInterrupt:
        say("whyalike: interrupted.")
        return 130
    return 0
