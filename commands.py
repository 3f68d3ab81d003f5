"""What each command calls. Each imports what it alone needs."""

import os
from argparse import Namespace
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from heedful.core.scores.options import Options
from heedful.core.tabular import to_text
from heedful.data.files import File
from heedful.errors import InputError
from heedful.terminal import note, print_table, progress_bar, use_utf8

_FIGURE_DEFAULTS = {"method": "kl", "unit": "token", "hide_first": False}


def run(arguments: Namespace) -> None:
    use_utf8()
    with progress_bar() as arguments.bar:
        table = _COMMANDS[arguments.command](arguments)
    if table is not None:
        print_table(table, arguments.format)


def _options(arguments: Namespace) -> dict[str, Any]:
    return {field.name: getattr(arguments, field.name) for field in fields(Options) if field.name in arguments}


def _output(name: str, forms: tuple[str, ...]) -> tuple[Path, str]:
    """Checked before the work, not after it."""
    path = Path(name)
    if (form := path.suffix.lower().lstrip(".")) not in forms:
        raise InputError(f"The output's name must end in .{', .'.join(forms)}.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write to.")
    return path, form


def _utterances(source: str, arguments: Namespace) -> tuple[str, pd.DataFrame]:
    from heedful.core.model.tokens import count_tokens
    from heedful.data.corpus import load_corpus

    corpus = load_corpus(source, count_tokens, arguments.text_column)
    kept = corpus.utterances(arguments.min_tokens)
    if left_out := len(corpus.table) - len(kept):
        least = arguments.min_tokens
        reason = "are empty" if least == 1 else f"have fewer than {least} tokens (--min-tokens)"
        note(f"Left out {left_out:,} of {len(corpus.table):,} utterances that {reason}.")
    return corpus.name, kept


def _sample(arguments: Namespace, default_limit: int | None = None) -> list[str]:
    from heedful.core.sampling import shuffled

    return shuffled(_utterances(arguments.source, arguments)[1], arguments.limit or default_limit)["text"].tolist()


def _analysis(arguments: Namespace) -> Any:
    from heedful.core.analysis import analyze
    from heedful.core.model.network import parse_heads

    return analyze(arguments.text, arguments.model, arguments.bos, parse_heads(arguments.ablate))


def score(arguments: Namespace) -> pd.DataFrame:
    if (arguments.text is None) == (arguments.file is None):
        raise InputError("Give either a text or --file.")
    if arguments.file is None:
        if os.path.isfile(arguments.text):  # noqa: PTH113 (Path raises for a long text)
            note("That is also a file's name. To score what is in it, use --file.")
        return _analysis(arguments).scores(arguments.method, arguments.unit, **_options(arguments))
    _, utterances = _utterances(arguments.file, arguments)
    from heedful.core.corpus_scores import score_utterances
    from heedful.core.model.network import parse_heads

    chosen = arguments.model, arguments.method, arguments.unit, arguments.bos, parse_heads(arguments.ablate)
    return score_utterances(utterances, *chosen, **_options(arguments))


def figure(arguments: Namespace) -> None:
    from heedful.core.figures.export import FORMATS

    path, _ = _output(arguments.output, FORMATS)
    options = _options(arguments)
    for name, default in _FIGURE_DEFAULTS.items():  # a kind of figure refuses options that it does not take
        if getattr(arguments, name) != default:
            options[name] = getattr(arguments, name)
    _analysis(arguments).figure(arguments.kind, **options).save(path, arguments.size, not arguments.no_heading)


def scan(arguments: Namespace) -> None:
    name, utterances = _utterances(arguments.source, arguments)
    from heedful.core.scan import run
    from heedful.core.scan.folder import ScanFolder

    folder = ScanFolder(arguments.output)
    done, total = folder.progress() if folder.exists else (0, min(len(utterances), arguments.limit or len(utterances)))
    arguments.bar.total, arguments.bar.unit = max(total - done, 1), " utterances"
    arguments.bar.bar_format += ", {rate_noinv_fmt}"
    run.scan(utterances, folder.path, arguments.model, arguments.limit, name, arguments.min_tokens, arguments.ray)
    manifest = folder.manifest()
    note(f"Scanned {manifest['utterances']:,} utterances into {folder.path}.")
    if manifest["skipped"]:
        note(f"Skipped {len(manifest['skipped']):,} that are too long for the model; _manifest.json lists them.")


def rank(arguments: Namespace) -> pd.DataFrame:
    from heedful.core.scan.rankings import Rankings

    rankings = Rankings(arguments.folder)
    if rankings.n_utterances < rankings.manifest["utterances"]:
        note(f"The scan is unfinished: {rankings.n_utterances:,} of {rankings.manifest['utterances']:,} utterances.")
    top = arguments.top or (25 if arguments.format == "table" else None)
    if arguments.claims:
        return rankings.claims()
    if arguments.group:
        groups = rankings.groups(arguments.group, None).sort_values(arguments.by, ascending=arguments.lowest)
        return groups[groups["count"] >= (arguments.min_count or 1)].iloc[:top]
    return rankings.words(arguments.min_count, arguments.by, top, arguments.lowest)


def finetune(arguments: Namespace) -> None:
    texts = _sample(arguments)
    from heedful.core.finetune import finetune

    record = finetune(texts, arguments.output, arguments.model, arguments.epochs, note)
    print(
        f"Perplexity on {record['held_out_utterances']:,} held-out utterances: "
        f"{record['perplexity_before']:.1f} before, "
        f"{record['perplexity_after']:.1f} after. Use it with --model {Path(arguments.output).resolve()}"
    )


def evaluate(arguments: Namespace) -> pd.DataFrame:
    texts = _sample(arguments, default_limit=100)
    from heedful.core import faithfulness

    table = faithfulness.evaluate(texts, arguments.model, arguments.methods)
    note(faithfulness.summarize(table))
    return table


def heads(arguments: Namespace) -> pd.DataFrame:
    from heedful.core.heads import roles

    return roles(arguments.model)


def _stimuli(arguments: Namespace) -> pd.DataFrame:
    from heedful.data.stimuli import read_stimuli

    return read_stimuli(File.at(arguments.file), arguments.group_by, arguments.text_column)


def predictors(arguments: Namespace) -> None:
    (path, form), stimuli = _output(arguments.output, ("tsv", "csv", "json")), _stimuli(arguments)
    if path.exists() and path.samefile(arguments.file):
        raise InputError("The output would overwrite the stimuli. Choose another name.")
    from heedful.core.model.loading import load_model
    from heedful.core.reading import predictors

    path.write_bytes(to_text(predictors.predictors(stimuli, arguments.model), form).encode())
    note(predictors.missing_note(load_model(arguments.model)))
    note(f"Wrote {len(stimuli):,} words in {stimuli['text_id'].nunique():,} texts to {path}.")


def regress(arguments: Namespace) -> pd.DataFrame:
    from heedful.data.stimuli import items, reading_times

    stimuli = _stimuli(arguments)
    times = reading_times(stimuli, arguments.rt)
    from heedful.core.reading import predictors, regression

    note(regression.shift_warning(stimuli, times))
    table = predictors.predictors(stimuli, arguments.model)
    return regression.regress(table, times, items(stimuli), not arguments.no_token_control)


def identify(arguments: Namespace) -> pd.DataFrame:
    from heedful.data.labelled import read_labelled

    train, test = (read_labelled(File.at(path)) for path in (arguments.train, arguments.test))
    from heedful.core.identifiability.experiment import identify

    return identify(train, test, arguments.key_size or [16], arguments.seeds, arguments.epochs)


_COMMANDS: dict[str, Any] = {
    command.__name__: command
    for command in (score, figure, scan, rank, finetune, evaluate, heads, predictors, regress, identify)
}
