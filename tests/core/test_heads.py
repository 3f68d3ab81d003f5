import numpy as np
import pytest
import reference
from reference import SENTENCE
from scipy.special import entr, rel_entr

from heedful.core import analyze, heads
from heedful.core.walkthrough import walk_through

SHORT = "The cat sat on the"


def top(table, column, count):
    return {f"{row.layer}.{row.head}" for row in table.nlargest(count, column).itertuples()}


def test_gpt2s_known_heads_come_out_on_top():
    roles = heads.roles()
    assert top(roles, "previous", 1) == {"4.11"}
    assert top(roles, "induction", 5) == {"5.5", "5.1", "6.9", "7.10", "7.2"}
    assert top(roles, "duplicate", 2) == {"3.0", "0.5"}


def without(layer, head, ids):
    def zero(_module, inputs):
        inputs[0][..., 64 * head : 64 * head + 64] = 0

    hook = reference.network().transformer.h[layer].attn.c_proj.register_forward_pre_hook(zero)
    try:
        return reference.log_probs(ids)[-1], reference.kl(ids)
    finally:
        hook.remove()


@pytest.mark.parametrize("head", [(0, 7), (11, 0)])
def test_ablation_agrees_with_zeroing_before_the_projection(head):
    ids = [reference.START, *reference.encode(SHORT)]
    (log_probs, kl), intact = without(*head, ids), reference.log_probs(ids)[-1]
    ablated = analyze(SHORT, bos=True, ablate=[head])
    np.testing.assert_allclose(ablated.explain().log_distribution, log_probs, atol=1e-3)
    np.testing.assert_allclose(ablated.scores()["score"], kl[1:], atol=1e-4)
    effects = heads.effects(analyze(SHORT)).set_index(["layer", "head"])
    assert effects.loc[head, "effect"] == pytest.approx((intact.exp() * (intact - log_probs)).sum().item(), abs=1e-4)


def test_ablating_nothing_changes_nothing_and_an_ablation_leaves_no_trace():
    assert analyze(SENTENCE, ablate=[(0, 0), (4, 11)]).perplexity() != analyze(SENTENCE).perplexity()
    text = "A sentence that no other test has cached."
    np.testing.assert_allclose(
        analyze(text, ablate=[]).scores()["score"], reference.kl(reference.encode(text)), atol=1e-4
    )


def test_behaviour():
    maps = reference.attentions(reference.encode(SENTENCE))
    own, back = maps[7, 3, 1:], np.subtract.outer(range(1, 12), range(12))
    expected = [own[:, 0], entr(own).sum(1), (own * back).sum(1), rel_entr(maps[0].mean(0)[1:], own).sum(1)]
    found = heads.behaviour(analyze(SENTENCE)).set_index(["layer", "head"]).loc[7, 3]
    np.testing.assert_allclose(found, np.mean(expected, 1), atol=1e-4)


def test_the_walkthrough_adds_up_to_the_real_head():
    ids, base = reference.encode(SENTENCE), reference.network().transformer
    steps, outputs = walk_through(analyze(SENTENCE), 5, 1, 8), []
    hook = base.h[5].attn.c_proj.register_forward_pre_hook(lambda _, inputs: outputs.append(inputs[0][0, 8, 64:128]))
    maps = reference.attentions(ids)
    hook.remove()
    np.testing.assert_allclose(steps.embeddings.loc["position"], base.wpe.weight[8], atol=1e-6)
    np.testing.assert_allclose(steps.products.sum(axis=1) / 8, steps.scores["scaled"], atol=1e-4)
    np.testing.assert_allclose(steps.scores["weight"], maps[5, 1, 8], atol=1e-5)
    np.testing.assert_allclose(steps.values.iloc[-1], outputs[0], atol=1e-4)
