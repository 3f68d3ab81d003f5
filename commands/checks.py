"""The commands that test scores, heads and identifiability."""

from argparse import Namespace
from typing import TYPE_CHECKING

from heedful.commands.arguments import Commands, at_least, format_argument, model_arguments
from heedful.commands.corpus import corpus_arguments, sample_texts
from heedful.core.scores import SCORES
from heedful.terminal import note

if TYPE_CHECKING:
    import pandas as pd


def declare(commands: Commands) -> None:
    add = commands.add(
        evaluate,
        "test how faithful each score is, on 100 utterances by default",
        corpus_arguments,
        model_arguments,
        format_argument,
    )
    add("--methods", nargs="+", choices=SCORES, default=list(SCORES), metavar="NAME", help="default: all")

    commands.add(heads, "measure each head's role", model_arguments, format_argument)

    add = commands.add(identify, "train the Con and Add classifiers and measure their identifiability", format_argument)
    add("train", help="a table with label and text, or TREC's lines")
    add("--test", required=True)
    add("--key-size", type=at_least(1), nargs="+", action="extend", metavar="N", help="default: 16")
    add("--seeds", type=at_least(1), default=1, metavar="N", help="train each N times")
    add("--epochs", type=at_least(1), default=4)


def evaluate(arguments: Namespace) -> "pd.DataFrame":
    texts = sample_texts(arguments, default_limit=100)
    from heedful.core import faithfulness

    table = faithfulness.evaluate(texts, arguments.model, arguments.methods)
    note(faithfulness.summarize(table))
    return table


def heads(arguments: Namespace) -> "pd.DataFrame":
    from heedful.core.heads import roles

    return roles(arguments.model)


def identify(arguments: Namespace) -> "pd.DataFrame":
    from heedful.data.files import File
    from heedful.data.labelled import read_labelled

    train, test = (read_labelled(File.at(path)) for path in (arguments.train, arguments.test))
    from heedful.core.identifiability.experiment import identify

    return identify(train, test, arguments.key_size or [16], arguments.seeds, arguments.epochs)
