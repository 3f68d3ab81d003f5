"""The commands for reading-time stimuli."""

from argparse import Namespace
from typing import TYPE_CHECKING

from heedful.commands.arguments import Commands, Parser, checked_output, format_argument, model_arguments
from heedful.commands.corpus import table_arguments
from heedful.errors import InputError
from heedful.terminal import note
from heedful.writing import write_whole

if TYPE_CHECKING:
    import pandas as pd


def declare(commands: Commands) -> None:
    add = commands.add(predictors, "compute reading-time predictors for each word", _stimuli_arguments, model_arguments)
    add("-o", "--output", required=True, metavar="OUT.tsv", help="ending in .tsv, .csv or .json")

    add = commands.add(
        regress, "test each predictor against reading times", _stimuli_arguments, model_arguments, format_argument
    )
    add("--rt", metavar="COLUMN", help="the reading times, if that is unclear")
    add("--no-token-control", action="store_true", help="leave tokens per word out of the baseline, as the paper did")


def _stimuli_arguments(parser: Parser) -> None:
    parser.add_argument("file", help="running text, or a table with a sentence or a word a row")
    parser.add_argument(
        "--group-by", metavar="COLUMNS", help="what tells words into texts (default: item and condition)"
    )
    table_arguments(parser)


def _stimuli(arguments: Namespace) -> "pd.DataFrame":
    from heedful.data.files import File
    from heedful.data.stimuli import read_stimuli

    return read_stimuli(File.at(arguments.file), arguments.group_by, arguments.text_column)


def predictors(arguments: Namespace) -> None:
    (path, form), stimuli = checked_output(arguments.output, ("tsv", "csv", "json")), _stimuli(arguments)
    if path.exists() and path.samefile(arguments.file):
        raise InputError("The output would overwrite the stimuli. Choose another name.")
    from heedful.core.model.loading import load_model
    from heedful.core.reading import predictors
    from heedful.core.tabular import to_text

    write_whole(path, to_text(predictors.predictors(stimuli, arguments.model), form).encode())
    note(predictors.missing_note(load_model(arguments.model)))
    note(f"Wrote {len(stimuli):,} words in {stimuli['text_id'].nunique():,} texts to {path}.")


def regress(arguments: Namespace) -> "pd.DataFrame":
    from heedful.data.stimuli import items, reading_times

    stimuli = _stimuli(arguments)
    times = reading_times(stimuli, arguments.rt)
    from heedful.core.reading import predictors, regression

    note(regression.shift_warning(stimuli, times))
    table = predictors.predictors(stimuli, arguments.model)
    return regression.regress(table, times, items(stimuli), not arguments.no_token_control)
