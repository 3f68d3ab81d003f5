"""What a prediction's results come to, in a sentence each. The Explain page and `heedful explain` share them."""

import pandas as pd

from heedful.core.check import Check
from heedful.core.figures.predictions import quoted_target
from heedful.core.provenance import settings_of

_LONGEST_QUOTE = 60


def percent(probability: float) -> str:
    if probability < 0.001:
        return "<0.1%"
    if probability > 0.999:
        return ">99.9%"
    return f"{probability:.0%}" if 0.1 <= probability <= 0.99 else f"{probability:.1%}"


def _quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= _LONGEST_QUOTE else f"“{text[: _LONGEST_QUOTE - 1]}…”"


def without_the_top(check: Check, target: str, unit: str) -> str:
    """`target` is the prediction's label."""
    before, after = check.probability, check.probability_without
    if pd.isna(after):
        return f"{_quoted(check.top)} is all that the model reads, so deleting it tests nothing."
    is_tiny = max(before, after) < 0.001
    old, new = (f"{chance:.1e}" if is_tiny else percent(chance) for chance in (before, after))
    change = f"stays at {old}" if old == new else f"{'falls' if after < before else 'rises'} from {old} to {new}"
    return f"Without the top {unit}, {_quoted(check.top)}, the chance of {quoted_target(target)} {change}."


def agreement(check: Check, unit: str) -> str:
    """Whether relevance and erasure tell the same story."""
    if check.top_by_erasure is None:
        return f"There are too many {unit}s to set relevance against erasure. Score sentences to do so."
    by_relevance, by_erasure = _quoted(check.top_by_relevance), _quoted(check.top_by_erasure)
    if check.agree and by_relevance == by_erasure:
        return f"Relevance and erasure agree: both put {by_relevance} first."
    if check.agree:
        return f"Relevance and erasure broadly agree: both rank {by_relevance} and {by_erasure} near the top."
    if by_relevance == by_erasure:
        return f"Relevance and erasure do not bear each other out on {by_relevance}. Read this ranking with care."
    return (
        f"Relevance and erasure disagree: relevance puts {by_relevance} first, and erasure {by_erasure}. "
        "Read this ranking with care."
    )


def of_lens(table: pd.DataFrame) -> str:
    target = quoted_target(settings_of(table)["target"]).partition(" rather than ")[0]
    behind = table.loc[table["target_rank"] > 1, "layer"]
    if behind.empty:
        return f"{target} is the likeliest answer after every layer."
    if behind.max() < table["layer"].max():
        return f"{target} is the likeliest answer from layer {behind.max() + 1} on."
    best, last = table.loc[table["target_rank"].idxmin()], table.iloc[-1]
    ending = f"{target} ends at rank {last['target_rank']:,}, behind {_quoted(last['token'])}."
    if best["target_rank"] == last["target_rank"]:
        return ending
    return f"{ending} It does best after layer {best['layer']}, at rank {best['target_rank']:,}."


def strongest_head(table: pd.DataFrame) -> tuple[int, int]:
    """Of `components`, or of `patch` by head: the one that does most for the target."""
    best = table.loc[table.loc[table["head"].notna(), "score"].idxmax()]
    return int(best["layer"]), int(best["head"])


def of_components(table: pd.DataFrame) -> str:
    totals, (layer, head) = table.groupby("component")["score"].sum(), strongest_head(table)
    most = table.loc[table["component"] == "head", "score"].max()
    return (
        f"Of the heads, layer {layer}, head {head} adds most ({most:+.2f}). All heads add {totals['head']:+.2f}, the "
        f"MLPs {totals['mlp']:+.2f}, the embedding {totals['embedding']:+.2f} and biases {totals['biases']:+.2f}, "
        f"which makes the logit difference of {totals.sum():+.2f}."
    )


def of_patch(table: pd.DataFrame) -> str:
    settings, best = settings_of(table), table.loc[table["score"].idxmax()]
    first, second = settings["target_values"]
    scores = (
        f"{quoted_target(settings['target'])} scores {first:+.2f} in the first text and {second:+.2f} in the second."
    )
    if best["score"] < 0.005:
        return f"{scores} No patch raises it."
    place = f"head {int(best['head'])}" if settings["patched"] == "head" else f"at {_quoted(best['token'])}"
    return f"{scores} Layer {int(best['layer'])}, {place} brings back most ({best['score']:+.2f})."
