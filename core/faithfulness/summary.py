"""What a table from `evaluate` supports, in plain words."""

import pandas as pd

from heedful.core.faithfulness.scores import BASELINES, TITLES
from heedful.core.scores import SCORES

# The tests that a recommendation may rest on, the most telling first. Plain deletion and agreement with occlusion
# reward any score that puts the last token first, so they come last or not at all.
_TESTS = {
    "known_answers": ("at finding the word that is known to decide a prediction", "{:.0%}"),
    "flips": ("at changing the class when its top fifth of words is deleted", "{:.0%}"),
    "comprehensiveness_last_kept": (
        "at lowering the prediction when its top tokens, other than the last, are deleted",
        "{:.2f}",
    ),
    "comprehensiveness": ("at lowering the prediction when its top tokens are deleted", "{:.2f}"),
}
_NEVER_RECOMMENDED = [name for name, score in SCORES.items() if score.favours_last_token]
_MOST_NAMED = 4


def deciding_test(table: pd.DataFrame) -> str | None:
    """The column that the recommendation rests on."""
    return next((test for test in _TESTS if test in table and table[f"{test}_low"].notna().any()), None)


def summarize(table: pd.DataFrame, recommends: bool = True) -> str:
    """A recommendation, and then how KL fares. Two scores are told apart only if their intervals do not overlap.

    Without `recommends` it only reports, for a table that lacks the most telling test.
    """
    if (test := deciding_test(table)) is None:
        return "There are too few cases for intervals, so no score can be called better than another."
    rows = table.set_index("method").sort_values(test, ascending=False, kind="stable")
    mean, low, high = (rows[test + bound] for bound in ("", "_low", "_high"))
    task, form = _TESTS[test]

    def named(methods: list[str]) -> str:
        names = [f"{TITLES[name]} ({form.format(mean[name])})" for name in methods]
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} others"]
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

    baseline = str(high[list(BASELINES)].idxmax())
    scores = [name for name in rows.index if name not in (*BASELINES, *_NEVER_RECOMMENDED)]
    proven = [name for name in scores if low[name] > high[baseline]]
    if not proven:
        sentences = [f"No score can be recommended over {named([baseline])} {task}. Try a larger sample."]
    else:
        best = proven[0]
        unbeaten = [name for name in rows.index if name != best and not high[name] < low[best]]
        beaten = "the baselines" if unbeaten or len(rows) == len(BASELINES) + 1 else "every other score here"
        subject = f"Use {named([best])}: it" if recommends else named([best])
        sentences = [f"{subject} clearly beats {beaten} {task}."]
        if close := [name for name in unbeaten if name in scores]:
            sentences.append(f"This sample cannot tell it apart from {named(close)}.")
    if "kl" in rows.index and proven[:1] != ["kl"]:
        verb = "beats" if "kl" in proven else "loses to" if high["kl"] < low[baseline] else "cannot be told apart from"
        sentences.append(f"{named(['kl'])} {verb} {named([baseline])}.")
    return " ".join(sentences)
