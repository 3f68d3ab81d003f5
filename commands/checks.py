"""The commands that test scores and heads."""

from argparse import Namespace
from typing import TYPE_CHECKING

from heedful.commands.arguments import Commands, format_argument, model_arguments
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


def evaluate(arguments: Namespace) -> "pd.DataFrame":
    texts = sample_texts(arguments, default_limit=100)
    from heedful.core import faithfulness

    table = faithfulness.evaluate(texts, arguments.model, arguments.methods)
    note(faithfulness.summarize(table))
    return table


def heads(arguments: Namespace) -> "pd.DataFrame":
    from heedful.core.heads import roles

    return roles(arguments.model)
