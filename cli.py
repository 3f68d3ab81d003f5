"""The `heedful` command's arguments and exits. Nothing heavy is imported here, so `--help` is quick."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence

from heedful.core.model.catalog import DEFAULT_MODEL, HUB_NAMES
from heedful.core.scores import SCORES
from heedful.core.scores.options import DIVERGENCES
from heedful.errors import InputError
from heedful.limits import MIN_TOKENS

Parser = argparse.ArgumentParser


def _at_least(low: int, high: int = sys.maxsize) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be at {f'least {low}' if int(text) < low else f'most {high}'}")
        return int(text)

    return number


def _model(parser: Parser) -> None:
    parser.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        metavar="M",
        help=f"{', '.join(HUB_NAMES)}, a Hub name or a folder (default: %(default)s)",
    )


def _format(parser: Parser) -> None:
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")


def _text_column(parser: Parser) -> None:
    parser.add_argument("--text-column", metavar="NAME", help="the column that holds the text, if that is unclear")


def _corpus(parser: Parser) -> None:
    parser.add_argument("source", help="Cornell's folder or zip, a corpus file, or a Hub data set")
    parser.add_argument("--limit", type=_at_least(1), metavar="N", help="a seeded random sample of N utterances")
    parser.add_argument(
        "--min-tokens",
        type=_at_least(1),
        default=MIN_TOKENS,
        metavar="N",
        help="keep utterances of at least N tokens (default: %(default)s)",
    )
    _text_column(parser)


def _stimuli(parser: Parser) -> None:
    parser.add_argument("file", help="running text, or a table with a sentence or a word a row")
    parser.add_argument(
        "--group-by", metavar="COLUMNS", help="what tells words into texts (default: item and condition)"
    )
    _text_column(parser)


def _scoring(parser: Parser) -> None:
    add = parser.add_argument
    add("--method", choices=SCORES, default="kl", metavar="NAME", help=f"{', '.join(SCORES)} (default: %(default)s)")
    add("--unit", choices=["token", "word"], default="token")
    add("--bos", action="store_true", help="put the start token before the text")
    add("--ablate", default="", metavar="L.H,...", help="heads to zero, such as 4.11,5.5")
    add = parser.add_argument_group("options that some scores take", argument_default=argparse.SUPPRESS).add_argument
    add("--layers", type=int, nargs=2, metavar=("A", "B"), help="the layers that KL compares (default: 0 -1)")
    add("--layer", type=int, help="for one-layer scores and attention figures (default: -1, the last)")
    add("--head", type=int, help="one head in place of the mean")
    add("--per-head", action="store_true", help="the mean of each head's own divergence")
    add("--divergence", choices=DIVERGENCES)
    add("--received", action="store_true", help="compare the attention that a token gets, not gives")
    add("--drop-first", action="store_true", help="leave out the first token and renormalise")
    add("--position", type=int, help="explain the prediction after this token (default: the last)")
    add("--continuation", metavar="TEXT", help='the prediction to explain, such as " Paris"')
    add("--contrast", metavar="TEXT", help="explain the continuation rather than this")


def build_parser() -> Parser:
    parser = Parser(prog="heedful", description="Which words matter to GPT-2?")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *shared: Callable[[Parser], None]) -> Callable[..., object]:
        subparser = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        for add_shared in shared:
            add_shared(subparser)
        return subparser.add_argument

    add = command("app", "serve the dashboard", _text_column)
    add("--port", type=_at_least(1, 65535), default=8501)
    add("--host", default="localhost", help="the address to listen on (default: %(default)s)")
    add("--corpus", metavar="PATH", help="Cornell's folder or zip, a corpus file, or a Hub data set")
    add("--scan", metavar="DIR", help="a folder made by `heedful scan`, for the Rankings page")
    add("--add-model", action="append", metavar="M", help="also offer this Hub name or folder; may be repeated")
    add("--no-browser", action="store_true", help="do not open a browser")

    add = command("score", "score each token or word of a text", _model, _scoring, _format, _text_column)
    add("text", nargs="?")
    add("--file", metavar="F", help="score each utterance of a corpus in place of one text")
    add("--min-tokens", type=_at_least(1), default=1, metavar="N", help="with --file, pass over shorter utterances")

    add = command("figure", "draw a figure of a text", _model, _scoring)
    add("text")
    add("--kind", choices=["importance", "attention", "heads", "arcs"], default="importance")
    add("-o", "--output", required=True, metavar="FILE", help="ending in .png, .svg, .pdf, .html, .csv or .json")
    add("--size", choices=["page", "column"], default="page", help="7 or 3.3 inches wide")
    add("--no-heading", action="store_true", help="leave out the title and settings, as for a paper")
    add("--hide-first", action="store_true", help="leave the first token out of an attention figure")

    add = command("scan", "score a whole corpus into Parquet shards; run it again to resume", _corpus, _model)
    add("-o", "--output", required=True, metavar="DIR")
    add("--ray", metavar="ADDRESS", help="run on this Ray cluster")

    add = command("rank", "rank the words of a scan", _format)
    add("folder")
    add("--by", choices=["adjusted", "raw"], default="adjusted", help="corrected for position, or not")
    add("--min-count", type=_at_least(1), metavar="N", help="default: 2 to 100, by the size of the scan")
    add("--top", type=_at_least(1), metavar="N", help="default: 25 in a table, all in CSV and JSON")
    add("--lowest", action="store_true", help="start from the bottom")
    add("--group", metavar="COLUMN", help='rank groups: "word class", "part of speech" or a column of the corpus')
    add("--claims", action="store_true", help="test the paper's claims in place of ranking")

    add = command("finetune", "fine-tune a model on a corpus; run it again to resume", _corpus, _model)
    add("-o", "--output", required=True, metavar="DIR")
    add("--epochs", type=_at_least(1), default=3)

    add = command("evaluate", "test how faithful each score is, on 100 utterances by default", _corpus, _model, _format)
    add("--methods", nargs="+", choices=SCORES, default=list(SCORES), metavar="NAME", help="default: all")

    command("heads", "measure each head's role", _model, _format)

    add = command("predictors", "compute reading-time predictors for each word", _stimuli, _model)
    add("-o", "--output", required=True, metavar="OUT.tsv", help="ending in .tsv, .csv or .json")

    add = command("regress", "test each predictor against reading times", _stimuli, _model, _format)
    add("--rt", metavar="COLUMN", help="the reading times, if that is unclear")
    add("--no-token-control", action="store_true", help="leave tokens per word out of the baseline, as the paper did")

    add = command("identify", "train the Con and Add classifiers and measure their identifiability", _format)
    add("train", help="a table with label and text, or TREC's lines")
    add("--test", required=True)
    add("--key-size", type=_at_least(1), nargs="+", action="extend", metavar="N", help="default: 16")
    add("--seeds", type=_at_least(1), default=1, metavar="N", help="train each N times")
    add("--epochs", type=_at_least(1), default=4)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # Full collections would walk all of torch and transformers several times as they load, and again on exit.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)
    try:
        if arguments.command == "app":
            from heedful.server import serve

            serve(arguments)
        else:
            from heedful import commands

            commands.run(arguments)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        print(f"heedful: {cause}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("heedful: stopped.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
