"""How commands name and read a corpus."""

from argparse import BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

from heedful.commands.arguments import Parser, at_least
from heedful.limits import MIN_TOKENS
from heedful.terminal import note

if TYPE_CHECKING:
    import pandas as pd


def table_arguments(parser: Parser) -> None:
    parser.add_argument("--text-column", metavar="NAME", help="the column that holds the text, if that is unclear")
    parser.add_argument(
        "--header", action=BooleanOptionalAction, help="whether a table's first row names its columns (default: judged)"
    )


def corpus_arguments(parser: Parser) -> None:
    parser.add_argument("source", help="Cornell's folder or zip, a corpus file, or a Hub data set")
    parser.add_argument("--limit", type=at_least(1), metavar="N", help="a seeded random sample of N utterances")
    parser.add_argument(
        "--min-tokens",
        type=at_least(1),
        default=MIN_TOKENS,
        metavar="N",
        help="keep utterances of at least N tokens (default: %(default)s)",
    )
    table_arguments(parser)


def read_utterances(source: str, arguments: Namespace) -> "tuple[str, pd.DataFrame]":
    """The corpus's name, and its utterances that are long enough."""
    from heedful.core.model.tokens import count_tokens
    from heedful.data.corpus import load_corpus

    corpus = load_corpus(source, count_tokens, arguments.text_column, arguments.header)
    note(corpus.understood)
    kept = corpus.utterances(arguments.min_tokens)
    if left_out := len(corpus.table) - len(kept):
        least = arguments.min_tokens
        reason = "are empty" if least == 1 else f"have fewer than {least} tokens (--min-tokens)"
        note(f"Left out {left_out:,} of {len(corpus.table):,} utterances that {reason}.")
    return corpus.name, kept


def sample_texts(arguments: Namespace, default_limit: int | None = None) -> tuple[str, list[str]]:
    """The corpus's name, and a seeded sample of it."""
    from heedful.core.sampling import shuffled

    name, utterances = read_utterances(arguments.source, arguments)
    return name, shuffled(utterances, arguments.limit or default_limit)["text"].tolist()
