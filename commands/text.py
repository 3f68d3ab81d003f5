"""The commands that score or draw a text."""

import argparse
import os
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from heedful.commands.arguments import (
    Commands,
    Parser,
    at_least,
    checked_output,
    chosen_model,
    format_argument,
    model_arguments,
)
from heedful.commands.corpus import read_utterances, table_arguments
from heedful.core.model.catalog import ABLATIONS, UNITS
from heedful.core.scores import SCORES
from heedful.core.scores.options import DIVERGENCES, Options
from heedful.errors import InputError, NoEffectWarning
from heedful.terminal import note

if TYPE_CHECKING:
    import pandas as pd

_FIGURE_DEFAULTS = {"method": "kl", "unit": "token", "hide_first": False, "template": False}


def declare(commands: Commands) -> None:
    add = commands.add(
        score, "score each token or word of a text", model_arguments, _score_arguments, format_argument, table_arguments
    )
    add("text", nargs="?")
    add("--file", metavar="F", help="score each utterance of a corpus in place of one text")
    add("--min-tokens", type=at_least(1), default=1, metavar="N", help="with --file, pass over shorter utterances")

    add = commands.add(figure, "draw a figure of a text", model_arguments, _score_arguments)
    add("text")
    add("--kind", choices=["importance", "attention", "heads", "arcs"], default="importance")
    add("-o", "--output", required=True, metavar="FILE", help="ending in .png, .svg, .pdf, .html, .csv or .json")
    add("--size", choices=["page", "column"], default="page", help="7 or 3.3 inches wide")
    add("--no-heading", action="store_true", help="leave out the title and settings, as for a paper")
    add("--hide-first", action="store_true", help="leave the first token out of an attention figure")


def _score_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("--method", choices=SCORES, default="kl", metavar="NAME", help=f"{', '.join(SCORES)} (default: %(default)s)")
    add("--unit", choices=UNITS, default="token")
    add("--bos", action=argparse.BooleanOptionalAction, help="the start token first (default: as the tokenizer has it)")
    add("--ablate", default="", metavar="L.H,...", help="heads to ablate, such as 4.11,5.5")
    add("--ablation", choices=ABLATIONS, default="zero", help="what replaces their output (default: %(default)s)")
    add("--chat", action="store_true", help="put the text in the model's chat template, as a user's message")
    add("--template", action="store_true", help="rank special tokens and the chat template's too")
    add = parser.add_argument_group("options that some scores take", argument_default=argparse.SUPPRESS).add_argument
    add("--layers", type=int, nargs=2, metavar=("A", "B"), help="the layers that KL compares (default: 0 -1)")
    add("--layer", type=int, help="for one-layer scores and attention figures (default: -1, the last)")
    add("--head", type=int, help="one head in place of the mean")
    add("--per-head", action="store_true", help="the mean of each head's own divergence")
    add("--divergence", choices=DIVERGENCES)
    add("--received", action="store_true", help="compare the attention that a token gets, not gives")
    add("--drop-first", action="store_true", help="leave out the first token and renormalise")
    add("--position", type=int, help="explain the prediction after this token (default: the last)")
    add("--continuation", metavar="TEXT", help='for a score that uses a target: the prediction, such as " Paris"')
    add("--label", metavar="CLASS", help="a classifier's class to explain (default: the likeliest)")
    add("--contrast", metavar="TEXT", help="explain the continuation rather than this")


def _options(arguments: Namespace) -> dict[str, Any]:
    return {field.name: getattr(arguments, field.name) for field in fields(Options) if field.name in arguments}


def _ablated(arguments: Namespace) -> Any:
    from heedful.core.model.ablation import parse_heads

    if arguments.ablation != "zero" and not arguments.ablate:
        raise InputError("--ablation says what replaces the heads of --ablate. Name some, such as --ablate 4.11.")
    return parse_heads(arguments.ablate)


def _analysis(arguments: Namespace) -> Any:
    from heedful.core.analysis import analyze
    from heedful.core.inputs import as_message

    given, heads = as_message(arguments.text) if arguments.chat else arguments.text, _ablated(arguments)
    return analyze(given, chosen_model(arguments), arguments.bos, heads, ablation=arguments.ablation)


def _note_infinite(table: "pd.DataFrame") -> None:
    from heedful.core.why import why_infinite

    if "score" in table:
        note(why_infinite(table["score"]))


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("always", NoEffectWarning)
        warnings.showwarning = lambda message, *_, **__: note(str(message))
        yield


@_warnings_as_notes()
def score(arguments: Namespace) -> "pd.DataFrame":
    if (arguments.text is None) == (arguments.file is None):
        raise InputError("Give either a text or --file.")
    table = _score_text(arguments) if arguments.file is None else _score_file(arguments)
    _note_infinite(table)
    return table


def _score_text(arguments: Namespace) -> "pd.DataFrame":
    if os.path.isfile(arguments.text):  # noqa: PTH113 (Path raises for a long text)
        note("That is also a file's name. To score what is in it, use --file.")
    analysis = _analysis(arguments)
    return analysis.scores(arguments.method, arguments.unit, template=arguments.template, **_options(arguments))


def _score_file(arguments: Namespace) -> "pd.DataFrame":
    _, utterances = read_utterances(arguments.file, arguments)
    from heedful.core.corpus_scores import score_utterances

    chosen = {name: getattr(arguments, name) for name in ("method", "unit", "bos", "ablation", "chat", "template")}
    chosen["ablate"] = _ablated(arguments)
    return score_utterances(utterances, chosen_model(arguments), **chosen, **_options(arguments))


@_warnings_as_notes()
def figure(arguments: Namespace) -> None:
    from heedful.core.figures.export import FORMATS

    path, _ = checked_output(arguments.output, FORMATS)
    options = _options(arguments)
    for name, default in _FIGURE_DEFAULTS.items():  # a kind of figure refuses options that it does not take
        if getattr(arguments, name) != default:
            options[name] = getattr(arguments, name)
    chart = _analysis(arguments).figure(arguments.kind, **options)
    _note_infinite(chart.table)
    chart.save(path, arguments.size, not arguments.no_heading)
