"""The command that trains the Con and Add classifiers."""

from argparse import Namespace
from typing import TYPE_CHECKING

from heedful.commands.arguments import Commands, at_least, format_argument
from heedful.commands.corpus import table_arguments
from heedful.terminal import note

if TYPE_CHECKING:
    import pandas as pd


def declare(commands: Commands) -> None:
    add = commands.add(
        identify,
        "train the Con and Add classifiers and measure their identifiability",
        table_arguments,
        format_argument,
    )
    add("train", help="a table with label and text, or TREC's lines")
    add("--test", metavar="FILE", help="the same, to measure accuracy on (default: a seeded fifth is held out)")
    add("--label-column", metavar="NAME", help="the column that holds the labels, if that is unclear")
    add("--key-size", type=at_least(1), nargs="+", action="extend", metavar="N", help="default: 16")
    add("--seeds", type=at_least(1), default=1, metavar="N", help="train each N times")
    add("--epochs", type=at_least(1), default=4)


def identify(arguments: Namespace) -> "pd.DataFrame":
    train = _read(arguments.train, arguments)
    test = _read(arguments.test, arguments) if arguments.test else None
    from heedful.core.identifiability.experiment import identify

    return identify(train, test, arguments.key_size or [16], arguments.seeds, arguments.epochs)


def _read(path: str, arguments: Namespace) -> "pd.DataFrame":
    from heedful.data.labelled import labelled_texts

    labelled = labelled_texts(path, arguments.text_column, arguments.label_column, arguments.header)
    note(labelled.understood)
    return labelled.table
