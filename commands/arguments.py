"""Arguments that several commands take."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from heedful.core.model.catalog import DEFAULT_MODEL, DTYPES, HUB_NAMES
from heedful.errors import InputError
from heedful.writing import check_writable

if TYPE_CHECKING:
    from heedful.core.model.network import Model

Parser = argparse.ArgumentParser


class Commands:
    """The subcommands of a parser."""

    def __init__(self, parser: Parser) -> None:
        self._subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(
        self, run: Callable[[argparse.Namespace], Any], purpose: str, *shared: Callable[[Parser], None]
    ) -> Callable[..., object]:
        """A command named after `run`, which may return a table to print. Gives back its `add_argument`."""
        parser = self._subparsers.add_parser(run.__name__, help=purpose, description=purpose.capitalize() + ".")
        parser.set_defaults(run=run)
        for add_shared in shared:
            add_shared(parser)
        return parser.add_argument


def at_least(low: int, high: int = sys.maxsize) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be at {f'least {low}' if int(text) < low else f'most {high}'}")
        return int(text)

    return number


def model_name_argument(parser: Parser) -> None:
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="M",
        help=f"{', '.join(HUB_NAMES)}, a Hub name or a folder (default: %(default)s)",
    )


def model_arguments(parser: Parser) -> None:
    model_name_argument(parser)
    parser.add_argument("--dtype", choices=DTYPES, help="16 bits halve the memory, and keep two or three digits")


def chosen_model(arguments: argparse.Namespace) -> "Model":
    from heedful.core.model.loading import load_model

    return load_model(arguments.model, dtype=arguments.dtype)


def format_argument(parser: Parser) -> None:
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")


def checked_output(name: str, forms: tuple[str, ...]) -> tuple[Path, str]:
    """An output's path and format, checked before the work and not after it."""
    path = Path(name)
    if (form := path.suffix.lower().lstrip(".")) not in forms:
        raise InputError(f"The output's name must end in .{', .'.join(forms)}.")
    check_writable(path)
    return path, form
