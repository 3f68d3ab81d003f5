"""Every score, written out from docs/methods.md with loops and SciPy. Shares no code with Heedful."""

import math

import numpy as np
import torch
from scipy import special, stats

# Model-written. It has a first word of several tokens, a contraction, a repeated word and punctuation.
TEXT = "The dog didn't see the old kettle, and the dog ran."
LONG_TEXT = TEXT + " a bird sang near the quiet harbour, and the cat was home before anybody saw the sunrise."
ABLATED = ((0, 1), (1, 2), (2, 0))
ADDING = ("surprisal", "gradient", "attention-gradient", "integrated-gradients", "reliance", "occlusion")


def assert_close(found, expected, atol=2e-5):
    """Within float32 rounding, and missing in the same places."""
    found, expected = np.asarray(found, float), np.asarray(expected, float)
    assert found.shape == expected.shape
    np.testing.assert_allclose(found, expected, rtol=2e-4, atol=atol)


def bootstrap_bounds(sums, counts):
    """A 95% interval for the overall mean, from many draws of whole groups."""
    draws = np.random.RandomState(1).randint(len(sums), size=(20_000, len(sums)))
    return np.quantile(np.asarray(sums)[draws].sum(1) / np.asarray(counts)[draws].sum(1), [0.025, 0.975])


def assert_same_intervals(found, expected):
    """Rows of bounds from other draws. A 90% interval is 16% narrower than a 95% one."""
    found, expected = np.asarray(found, float), np.asarray(expected)
    widths = np.diff(expected)
    assert (np.abs(found - expected) <= 0.12 * widths).all()
    assert abs(np.mean(np.diff(found) / widths) - 1) < 0.08


def by_word(scores, words, method):
    """Surprisal with a missing part is missing. Any other score is of the tokens that have one."""
    pooled = []
    for tokens in words:
        own = [scores[token] for token in tokens]
        known = [score for score in own if not math.isnan(score)]
        if method in ADDING:
            pooled.append(sum(own if method == "surprisal" or not known else known))
        else:
            pooled.append(np.mean(known) if known else math.nan)
    return np.array(pooled)


def word_map(weights, words, bos=False):
    if bos:
        words = [[0], *([token + 1 for token in tokens] for tokens in words)]
    return np.array([[weights[queries][:, keys].sum() / len(queries) for keys in words] for queries in words])


def attention_map(run, layer=-1, head=None):
    return run.attention[layer].mean(0) if head is None else run.attention[layer, head]


def kl_of_logs(log_p, log_q):
    return stats.entropy(np.exp(log_p), np.exp(log_q))


def _distribution(weights, token, received, drop_first):
    if drop_first:
        weights, token = weights[1:, 1:] / weights[1:, 1:].sum(1, keepdims=True), token - 1
    entries = weights[token:, token] if received else weights[token, : token + 1]
    return entries / entries.sum()


def _divergence(p, q, kind):
    if kind == "js":
        return (stats.entropy(p, (p + q) / 2) + stats.entropy(q, (p + q) / 2)) / 2
    return special.rel_entr(q, p).sum() if kind == "reverse" else special.rel_entr(p, q).sum()


def kl(run, adjusted=False, layers=(0, -1), head=None, per_head=False, divergence="kl", **reading):
    received, drop_first = reading.get("received", False), reading.get("drop_first", False)
    _, n_heads, n_tokens, _ = run.attention.shape
    scores = np.full(n_tokens, math.nan)
    for token in range(1 if drop_first else 0, n_tokens):
        by_head = []
        for chosen in range(n_heads) if per_head else [head]:
            p, q = (_distribution(attention_map(run, layer, chosen), token, received, drop_first) for layer in layers)
            by_head.append(_divergence(p, q, divergence))
        if not adjusted:
            scores[token] = np.mean(by_head)
        elif len(p) > 1:
            scores[token] = np.mean(by_head) / math.log(len(p))
    return scores


def attention_received(weights):
    scores = []
    for key in range(len(weights) - 1):
        later = range(key + 1, len(weights))
        scores.append(sum(weights[query, key] for query in later) / sum(1 / (query + 1) for query in later))
    return [*scores, math.nan]


def attention_gradient(model, ids, ablate, layer=-1):
    embeddings = model.embed(ids).requires_grad_()
    output, _ = model.forward(embeddings[None], ablate)
    focus = (output.attentions[layer][0].mean(0) ** 2).sum() / 2
    return torch.autograd.grad(focus, embeddings)[0].norm(dim=1).numpy()


def text_scores(model, text, method, bos=False, ablate=(), **options):
    """A score that has no target, for each token of the text."""
    ids = model.encode(text, bos)
    run = model.run(ids, ablate)
    if method in ("kl", "kl-adjusted"):
        scores = kl(run, method == "kl-adjusted", **options)
    elif method == "surprisal":
        scores = [math.nan] + [-run.log_probs[i - 1, ids[i]] / math.log(2) for i in range(1, len(ids))]
    elif method == "entropy":
        scores = [stats.entropy(row) for row in attention_map(run, **options)]
    elif method == "received":
        scores = attention_received(attention_map(run, **options))
    else:
        assert method == "attention-gradient"
        scores = attention_gradient(model, ids, ablate, **options)
    return np.array(scores[1:] if bos else scores)


def carried_vectors(model, run, layer, head):
    """`f_j` for each key: [key, width]."""
    weight, bias = model.output_weights(layer, head)
    return run.values[layer, head] @ weight + bias / model.n_heads


class NaivePrediction:
    """The scores that explain a prediction. Each method gives a value for the start token too."""

    def __init__(self, model, text, ablate=(), position=None, continuation=None, contrast=None):
        ids = model.encode(text)
        seen = len(ids) if position is None else position + 1
        self.model, self.ablate, self.n_unseen = model, ablate, len(ids) - seen
        self.context = [model.start, *ids[:seen]]
        self.run = model.run(self.context, ablate)
        if continuation:
            self.continuation = model.encode(continuation)
        else:
            self.continuation = [ids[seen] if self.n_unseen else int(self.run.log_probs[-1].argmax())]
        self.contrast = model.encode(contrast) if contrast else []

    def scores(self, method):
        """For each token of the text."""
        return np.array([*getattr(self, method.replace("-", "_"))()[1:], *[math.nan] * self.n_unseen])

    def probability(self, ids):
        """Of the target after other tokens; with a contrast, its share of the two."""
        own = math.exp(self.model.log_prob([self.model.start, *ids], self.continuation, self.ablate))
        if not self.contrast:
            return own
        return own / (own + math.exp(self.model.log_prob([self.model.start, *ids], self.contrast, self.ablate)))

    def target(self, embeddings):
        """Summed over a batch of contexts, with the passes that it took."""
        total, passes = 0, []
        for sign, ids in ((1, self.continuation), (-1, self.contrast)):
            if ids:
                forced = self.model.embed(ids).expand(len(embeddings), -1, -1)
                output, head_outputs = self.model.forward(torch.cat([embeddings, forced], 1), self.ablate)
                for step, token in enumerate(ids):
                    total += sign * output.logits[:, len(self.context) - 1 + step].log_softmax(-1)[:, token].sum()
                passes.append((output.attentions, head_outputs))
        return total, passes

    def attention(self):
        return self.run.attention[:, :, -1].mean((0, 1))

    def norm(self):
        rows = []
        for layer, head in np.ndindex(self.model.n_layers, self.model.n_heads):
            lengths = np.linalg.norm(carried_vectors(self.model, self.run, layer, head), axis=1)
            row = self.run.attention[layer, head, -1] * lengths
            rows.append(row / row.sum())
        return np.mean(rows, 0)

    def rollout(self):
        product = identity = np.eye(len(self.context))
        for weights in self.run.attention:
            product = (weights.mean(0) / 2 + identity / 2) @ product
        return product[-1]

    def gradient(self):
        embeddings = self.model.embed(self.context).requires_grad_()
        return torch.autograd.grad(self.target(embeddings[None])[0], embeddings)[0].norm(dim=1).numpy()

    def faded(self, strength):
        embeddings = self.model.embed(self.context)
        return torch.cat([embeddings[:1], strength * embeddings[1:]])

    def integrated_gradients(self):
        nodes, weights = special.roots_sh_legendre(50)
        path = torch.stack([self.faded(node) for node in nodes]).requires_grad_()
        gradients = torch.autograd.grad(self.target(path)[0], path)[0].numpy()
        mean = sum(weight * gradient for weight, gradient in zip(weights, gradients, strict=True))
        return (mean * self.faded(1).numpy()).sum(1)

    def change_from_blank(self):
        return float(self.target(self.faded(1)[None])[0] - self.target(self.faded(0)[None])[0])

    def reliance(self):
        """A head outputs `A·V`, so the gradient at its values is `Aᵀ` times the gradient at its output."""
        target, passes = self.target(self.model.embed(self.context).requires_grad_()[None])
        sensitivity = np.zeros(len(self.context))
        for layer in range(1, max(self.model.n_layers // 4, 1) + 1):
            at_outputs = torch.autograd.grad(target, [outputs[layer] for _, outputs in passes], retain_graph=True)
            for head in range(self.model.n_heads):
                at_values = 0
                for (attentions, _), at_output in zip(passes, at_outputs, strict=True):
                    weights = attentions[layer][0, head, :, : len(self.context)].detach()
                    at_values += (weights.T @ at_output[0, :, self.model.columns(head)]).numpy()
                sensitivity += np.linalg.norm(at_values, axis=1) * np.linalg.norm(self.run.values[layer, head], axis=1)
        scores = self.norm() * sensitivity
        scores[-1] = 2 * scores[1:].max()
        return scores / scores[1:].sum()

    def occlusion(self):
        scores = [math.nan]
        for deleted in range(1, len(self.context)):
            without = self.model.run(self.context[:deleted] + self.context[deleted + 1 :], self.ablate)
            scores.append(kl_of_logs(self.run.log_probs[-1], without.log_probs[-1]))
        return scores
