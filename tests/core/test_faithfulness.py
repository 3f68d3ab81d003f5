import numpy as np
import pandas as pd
import pytest
import reference
from scipy.stats import bootstrap, spearmanr

from heedful.core import analyze, faithfulness
from heedful.core.intervals import mean_with_interval
from heedful.errors import InputError


def test_the_measures_follow_their_definitions():
    context, word = reference.encode("Yesterday they went to see the"), reference.encode(" zookeeper")

    def probability(kept):
        log_probs = reference.log_probs([reference.START, *kept, *word])[-len(word) - 1 : -1]
        return log_probs[range(len(word)), word].sum().exp().item()

    counts = [1, 2, 2, 3, 3]  # 10% to 50% of six tokens, rounded up
    table = faithfulness.evaluate(["Yesterday they went to see the zookeeper.", "No."], methods=["kl"])
    recency, whole = table.set_index("method").loc["recency"], probability(context)
    assert table["method"].tolist() == ["kl", "random", "recency"]
    assert (table.attrs["utterances"], table.attrs["skipped"]) == (1, 1)
    assert recency["comprehensiveness"] == pytest.approx(
        whole - np.mean([probability(context[:-k]) for k in counts]), rel=1e-3
    )
    assert recency["sufficiency"] == pytest.approx(
        whole - np.mean([probability(context[-k:]) for k in counts]), rel=1e-3
    )
    occlusion = analyze("Yesterday they went to see the").scores("occlusion")["score"]
    assert recency["occlusion_correlation"] == pytest.approx(spearmanr(range(6), occlusion).statistic)


def test_with_a_contrast_the_curve_is_the_continuations_share():
    curves = faithfulness.deletion_table(
        analyze("The tower is in"), ["attention"], continuation=" Paris", contrast=" London"
    )
    both = reference.log_probs([reference.START, *reference.encode("The tower is in")])[
        -1, reference.encode(" Paris London")
    ]
    assert curves["deleted"][0] == pytest.approx(both.softmax(0)[0].item(), abs=1e-4)


def test_nothing_to_evaluate(tiny):
    with pytest.raises(InputError, match="before its last word"):
        faithfulness.evaluate(["Hi.", "...", ""], tiny)


def test_the_summary_says_where_kl_loses():
    rows = {"kl": 0.2, "attention": 0.7, "random": 0.0, "recency": 0.6}
    columns = {
        m + bound: [v + shift for v in rows.values()]
        for m in faithfulness.MEASURES
        for bound, shift in (("", 0), ("_low", -0.15), ("_high", 0.15))
    }
    summary = faithfulness.summarize(pd.DataFrame({"method": list(rows)} | columns))
    assert "loses to “most recent first” (0.20 against 0.60)" in summary
    assert "cannot be told apart from “random order”" in summary


def test_intervals_agree_with_scipy():
    values = np.random.default_rng(1).exponential(size=200)
    expected = bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert mean_with_interval(values) == pytest.approx((values.mean(), *expected), abs=0.015)


@pytest.mark.parametrize(("second", "has_winner"), [(0.212, False), (0.15, True)])
def test_the_summary_names_a_winner_only_where_intervals_support_it(second, has_winner):
    means = np.array([0.216, second, 0.0, 0.1])
    bounds = {"": means, "_low": means - 0.02, "_high": means + 0.02}
    columns = {measure + bound: values for measure in faithfulness.MEASURES for bound, values in bounds.items()}
    table = pd.DataFrame({"method": ["reliance", "gradient", "random", "recency"]} | columns)
    summary = faithfulness.summarize(table)
    assert ("that Reliance ranks highest" in summary) == ("Reliance agrees best" in summary) == has_winner
    assert summary.count("intervals of Reliance and Gradient overlap") == (0 if has_winner else 2)
    assert "too few" in faithfulness.summarize(table.assign(comprehensiveness_low=np.nan))
