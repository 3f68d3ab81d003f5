"""One score for every utterance of a table."""

from typing import Any, cast

import pandas as pd

from heedful.core.analysis import analyze
from heedful.core.inputs import as_message
from heedful.core.model.ablation import LayerAndHead
from heedful.core.model.catalog import DEFAULT_MODEL
from heedful.core.model.loading import ModelLike, load_model
from heedful.core.provenance import Settings, record, settings_of
from heedful.core.scores import checked_options, find_score
from heedful.core.scores.divergence import paper_kl_of_many
from heedful.core.scores.options import Options
from heedful.errors import InputError
from heedful.progress import track

_AT_ONCE = 2000
_OWN = ("target", "residual")  # these differ between utterances, so they are columns and not settings


def score_utterances(
    utterances: pd.DataFrame,
    model: ModelLike = DEFAULT_MODEL,
    method: str = "kl",
    unit: str = "token",
    bos: bool | None = None,
    ablate: tuple[LayerAndHead, ...] = (),
    *,
    ablation: str = "zero",
    chat: bool = False,
    template: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """The rows of `Analysis.scores` for each utterance in order, with its `utterance_id`.

    With `chat`, each is a user's message in the model's template.
    """
    chosen = checked_options(method, options)
    used = {name: value for name, value in options.items() if name in find_score(method).options}
    model, analyses = load_model(model), []
    for identifier, text in zip(utterances["utterance_id"], utterances["text"], strict=True):
        try:  # all are checked before any is run
            given = as_message(text) if chat else text
            analyses.append((identifier, analyze(given, model, bos, ablate, ablation=ablation)))
        except InputError as error:
            raise InputError(f"Utterance {identifier}: {error}") from error
    if not analyses:
        raise InputError("No utterance is long enough. Lower --min-tokens.")
    can_pack = method == "kl" and not ablate and chosen == Options()
    tables = []
    for start in track(range(0, len(analyses), _AT_ONCE), "Scoring"):
        batch = analyses[start : start + _AT_ONCE]
        if can_pack:
            packed = paper_kl_of_many(model, [analysis.rows for _, analysis in batch])
            found = [
                analysis.tabulate(values, method, unit, Options(), template)
                for (_, analysis), values in zip(batch, packed, strict=True)
            ]
        else:
            found = [
                analysis.scores(method, unit, template=template, **used) for _, analysis in track(batch, "Scoring")
            ]
        shared = {key: value for key, value in settings_of(found[0]).items() if key not in ("position", *_OWN)}
        found = [_with_own_settings(table) for table in found]
        tables.append(pd.concat(found, keys=[identifier for identifier, _ in batch], names=["utterance_id", None]))
    table = pd.concat(tables).reset_index(level=0).reset_index(drop=True)
    if "template" in table:  # an utterance without such tokens has no such column
        table["template"], shared["template_ranked"] = table["template"].eq(True), template
    prediction = {
        name: getattr(chosen, name) for name in ("position", "continuation", "contrast", "label") if name in used
    }
    return record(table, cast(Settings, shared | prediction))


def _with_own_settings(table: pd.DataFrame) -> pd.DataFrame:
    own = {key: value for key, value in settings_of(table).items() if key in _OWN}
    return table.assign(**own) if own else table
