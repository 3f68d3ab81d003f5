"""Each score against its definition, written out on an untouched `transformers` model."""

import numpy as np
import pytest
import reference
import torch
from reference import SENTENCE, START
from scipy.spatial.distance import jensenshannon
from scipy.special import entr, rel_entr

from heedful.core import analyze
from heedful.core.model.trace import Trace
from heedful.core.scores import attention, divergence
from heedful.core.scores.options import Options
from heedful.errors import NoEffectWarning

PROMPT = "The Eiffel Tower is in"


def check(text, method, expected, bos=False, tolerance=1e-4, **options):
    found = analyze(text, bos=bos).scores(method, **options)["score"]
    np.testing.assert_allclose(found, expected, atol=tolerance * max(1, np.nanmax(np.abs(expected))))


@pytest.fixture(scope="module")
def maps():
    return reference.attentions(reference.encode(SENTENCE)).astype(float)


@pytest.fixture(scope="module")
def ids():
    return [START, *reference.encode(PROMPT)]


def embedded(ids):
    return reference.network().transformer.wte(torch.tensor([ids])).requires_grad_()


def log_prob(embeddings, continuation):
    following = reference.encode(continuation)
    whole = torch.cat([embeddings, embedded(following).expand(len(embeddings), -1, -1)], 1)
    log_probs = reference.network()(inputs_embeds=whole).logits[:, -len(following) - 1 : -1].log_softmax(-1)
    return log_probs[:, range(len(following)), following].sum()


def test_kl_options(maps):
    p, q = maps[0].mean(0), maps[-1].mean(0)
    check(SENTENCE, "kl", rel_entr(maps[3].mean(0), maps[8].mean(0)).sum(1), layers=(3, 8))
    check(SENTENCE, "kl", rel_entr(maps[0, 4], maps[-1, 4]).sum(1), head=4)
    check(SENTENCE, "kl", rel_entr(maps[0], maps[-1]).sum(-1).mean(0), per_head=True)
    check(SENTENCE, "kl", rel_entr(q, p).sum(1), divergence="reverse")
    check(SENTENCE, "kl", jensenshannon(p, q, axis=1) ** 2, divergence="js")
    check(SENTENCE, "kl", rel_entr(p / p.sum(0), q / q.sum(0)).sum(0), received=True)
    check(SENTENCE, "kl", reference.kl([START, *reference.encode(SENTENCE)])[1:], bos=True)
    check(SENTENCE, "kl-adjusted", [np.nan, *rel_entr(p, q).sum(1)[1:] / np.log(np.arange(2, 13))])
    p, q = (rows[1:, 1:] / rows[1:, 1:].sum(1, keepdims=True) for rows in (p, q))
    check(SENTENCE, "kl", [np.nan, *rel_entr(p, q).sum(1)], drop_first=True)
    check(SENTENCE, "kl", [np.nan, *rel_entr(p / p.sum(0), q / q.sum(0)).sum(0)], drop_first=True, received=True)


def test_kl_stays_finite_where_weights_underflow():
    analysis = analyze(reference.text_of(200))
    assert (analysis.attention(4, 11).to_numpy()[np.tril_indices(200)] == 0).any()
    assert np.isfinite(analysis.scores(layers=(0, 4), head=11)["score"]).all()


def test_the_explanation_of_a_score_ends_in_that_score():
    options = {"per_head": True, "layers": (1, 9), "drop_first": True}
    by_layer, distributions = divergence.explain(analyze(SENTENCE).trace, 8, Options(**options))
    assert by_layer[[1, 9]].tolist() == pytest.approx([0, analyze(SENTENCE).scores(**options)["score"][8]], abs=1e-5)
    assert distributions.sum(1).tolist() == pytest.approx([1, 1])


def test_surprisal_and_perplexity():
    ids = reference.encode(SENTENCE)
    bits = -reference.log_probs(ids)[range(11), ids[1:]].numpy() / np.log(2)
    check(SENTENCE, "surprisal", [np.nan, *bits])
    assert analyze(SENTENCE).perplexity() == pytest.approx(2 ** bits.mean(), rel=1e-4)


def test_entropy_and_received(maps):
    check(SENTENCE, "entropy", entr(maps[5, 2]).sum(1), layer=5, head=2)
    last = maps[-1].mean(0)
    received = [last[j + 1 :, j].sum() / sum(1 / (i + 1) for i in range(j + 1, 12)) for j in range(11)]
    check(SENTENCE, "received", [*received, np.nan])


def test_uniform_attention_favours_no_token(gpt2):
    trace = Trace(gpt2, tuple(range(9)))
    trace.heads(11).query.zero_()
    np.testing.assert_allclose(attention.received(trace, Options())[:-1], 1, atol=1e-6)


def test_attention_and_rollout(ids):
    maps, product = reference.attentions(ids), np.eye(len(ids))
    for layer in maps:
        product = (layer.mean(0) + np.eye(len(ids))) / 2 @ product
    check(PROMPT, "attention", maps[:, :, -1, 1:].mean((0, 1)), tolerance=1e-6)
    check(PROMPT, "rollout", product[-1, 1:], tolerance=1e-6)
    check(PROMPT, "attention", [*maps[:, :, 3, 1:4].mean((0, 1)), *[np.nan] * (len(ids) - 4)], position=2)


def norm_weighted(ids):
    base, rows = reference.network().transformer, []
    output = base(torch.tensor([ids]), output_attentions=True, output_hidden_states=True)
    for block, x, weights in zip(base.h, output.hidden_states, output.attentions, strict=False):
        values = block.attn.c_attn(block.ln_1(x[0]))[:, 1536:].view(-1, 12, 64)
        carried = (
            torch.einsum("jhs,hsw->hjw", values, block.attn.c_proj.weight.view(12, 64, 768))
            + block.attn.c_proj.bias / 12
        )
        row = weights[0, :, -1] * carried.norm(dim=-1)
        rows.append(row / row.sum(1, keepdim=True))
    return torch.cat(rows).mean(0)


def test_norm(ids):
    check(PROMPT, "norm", norm_weighted(ids)[1:].numpy(), tolerance=1e-5)


@pytest.mark.parametrize(
    ("continuation", "contrast"), [(" Paris", None), (" Paris", " London"), (" central Paris", " New York City")]
)
def test_gradient(ids, continuation, contrast):
    embeddings = embedded(ids)
    (log_prob(embeddings, continuation) - (log_prob(embeddings, contrast) if contrast else 0)).backward()
    check(
        PROMPT,
        "gradient",
        embeddings.grad[0, 1:].norm(dim=-1).numpy(),
        tolerance=1e-3,
        continuation=continuation,
        contrast=contrast,
    )


def test_the_default_target_is_the_next_token_of_the_text_or_else_the_likeliest(ids):
    analysis = analyze(PROMPT)
    assert analysis.explain().target.wanted == (int(reference.log_probs(ids)[-1].argmax()),)
    assert analysis.explain(position=3).label == "Tower"


def test_attention_gradient():
    embeddings = embedded(reference.encode(SENTENCE))
    weights = reference.network()(inputs_embeds=embeddings, output_attentions=True).attentions[6][0].mean(0)
    (weights.square().sum() / 2).backward()
    check(SENTENCE, "attention-gradient", embeddings.grad[0].norm(dim=-1).numpy(), tolerance=1e-3, layer=6)


def test_integrated_gradients(ids):
    whole = embedded(ids).detach()
    blank = torch.cat([whole[:, :1], 0 * whole[:, 1:]], 1)
    nodes, weights = (torch.tensor(part).float()[:, None, None] for part in np.polynomial.legendre.leggauss(50))
    path = (blank + (nodes + 1) / 2 * (whole - blank)).requires_grad_()
    log_prob(path, " Paris").backward()
    expected = ((path.grad * weights / 2).sum(0) * (whole - blank)[0]).sum(-1)[1:]
    check(PROMPT, "integrated-gradients", expected.numpy(), tolerance=2e-3, continuation=" Paris")
    change = (log_prob(whole, " Paris") - log_prob(blank, " Paris")).item()
    residual = analyze(PROMPT).scores("integrated-gradients", continuation=" Paris").attrs["residual"]
    assert residual == pytest.approx(expected.sum().item() - change, abs=1e-2)


def test_occlusion(ids):
    whole = reference.log_probs(ids)[-1]
    expected = [
        (whole.exp() * (whole - reference.log_probs(ids[:i] + ids[i + 1 :])[-1])).sum() for i in range(1, len(ids))
    ]
    check(PROMPT, "occlusion", np.array(expected))
    with pytest.warns(NoEffectWarning, match="same for any continuation"):
        check(PROMPT, "occlusion", np.array(expected), continuation=" London")


def test_reliance(ids):
    outputs = []
    hooks = [
        block.attn.c_attn.register_forward_hook(lambda _, __, output: outputs.append(output))
        for block in reference.network().transformer.h[1:4]
    ]
    target = log_prob(embedded(ids), " Paris")
    for hook in hooks:
        hook.remove()
    sizes = [
        torch.cat(parts)[:, : len(ids), 1536:].unflatten(-1, (12, 64)).norm(dim=-1)
        for parts in (outputs, torch.autograd.grad(target, outputs))
    ]
    expected = ((sizes[0] * sizes[1]).sum((0, 2)) * norm_weighted(ids))[1:].detach().numpy()
    expected[-1] = 2 * expected.max()
    check(PROMPT, "reliance", expected / expected.sum(), tolerance=1e-3, continuation=" Paris")
