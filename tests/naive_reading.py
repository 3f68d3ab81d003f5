"""Oh and Schuler's predictors and the regression, one token and one fold at a time. Shares no code with Heedful."""

import math

import naive_reference as naive
import numpy as np
import pandas as pd
from naive_models import CONTEXT
from scipy import stats
from wordfreq import word_frequency

MEASURES = ("nae", "dnae", "md", "emd")


def formulations(model, run):
    """The last layer's rows for each formulation that applies: [head, query, key]."""
    weights = run.attention[-1]
    carried = np.array([naive.carried_vectors(model, run, -1, head) for head in range(model.n_heads)])
    found = {"w": weights, "n": weights * np.linalg.norm(carried, axis=2)[:, None, :]}
    if model.family == "gpt2":
        found["rln"] = _after_residual_and_norm(model, run, carried)
    return {suffix: rows / rows.sum(2, keepdims=True) for suffix, rows in found.items()}


def _after_residual_and_norm(model, run, carried):
    norm = model.network.transformer.h[-1].ln_2
    gain, bias = norm.weight.numpy(), norm.bias.numpy()
    lengths = np.zeros_like(run.attention[-1])
    for query, x in enumerate(run.inputs[-1]):
        sigma = math.sqrt((x + run.last_attention_output[query]).var() + 1e-5)
        for head in range(model.n_heads):
            weights = run.attention[-1, head, query, :, None]
            parts = weights * (carried[head] - carried[head].mean(1, keepdims=True))  # [key, width]
            parts[query] += (x - x.mean()) / model.n_heads
            lengths[head, query] = np.linalg.norm(gain * parts / sigma + weights * bias / model.n_heads, axis=1)
    return lengths


def _nae(rows, i):
    if i < 2:
        return np.zeros(len(rows))
    earlier = rows[:, i, :i] / rows[:, i, :i].sum(1, keepdims=True)
    return -(earlier * np.log(earlier)).sum(1) / math.log(i)


def _measures(rows, i):
    """Summed over heads."""
    change = rows[:, i, : i + 1] - rows[:, i - 1, : i + 1]
    return {
        "nae": _nae(rows, i).sum(),
        "dnae": np.abs(_nae(rows, i) - _nae(rows, i - 1)).sum(),
        "md": np.abs(change).sum(),
        "emd": np.abs(change.cumsum(1)).sum() / i,
    }


def _windows(ids):
    """Each window's tokens, and how many of its outputs the one before has given."""
    size, stride, covered = CONTEXT - 1, CONTEXT // 2, 0
    while len(ids) > size:
        yield ids[:size], covered
        ids, covered = ids[stride:], size - stride
    yield ids, covered


def _by_token(model, ids):
    spaced = [index for token, index in model.tokenizer.get_vocab().items() if token.startswith("Ġ")]
    tokens = []
    for window, covered in _windows(ids):
        run = model.run([model.start, *window])
        rows, kl, probabilities = formulations(model, run), naive.kl(run), np.exp(run.log_probs)
        space = probabilities[:, spaced].sum(1)
        boundary = space + probabilities[:, model.tokenizer.eos_token_id]
        for i in range(covered + 1, len(window) + 1):
            token = {
                "surprisal": -math.log2(probabilities[i - 1, window[i - 1]]),
                "before": -math.log2(boundary[i - 1] if tokens else 1 - space[0]),  # no space begins a text
                "after": -math.log2(boundary[i]),
                "kl": kl[i],
            }
            for suffix in rows:
                token |= {f"{measure}_{suffix}": value for measure, value in _measures(rows[suffix], i).items()}
            tokens.append(token)
    return tokens


def predictors(model, text):
    """One row for each space-delimited word."""
    by_token, words = _by_token(model, model.encode(text)), []
    for positions in model.tokens_of_words(text, r" ?\S+"):
        own = [by_token[position] for position in positions]
        word = {name: sum(token[name] for token in own) for name in own[0] if name not in ("before", "after")}
        word["kl"] /= len(own)
        word["surprisal_corrected"] = word["surprisal"] + own[-1]["after"] - own[0]["before"]
        words.append(word | {"n_tokens": len(own)})
    return pd.DataFrame(words)


def baseline(text, control_tokens):
    """A row for each word of one text but the first two. `text` is a list of word records."""
    features, places, place = [], [], 0
    for word in text:
        unigram = -math.log2(word_frequency(word["word"], "en", minimum=1e-8))
        features.append([len(word["word"]), round_to_zipf(unigram), word["surprisal"]])
        if control_tokens:
            features[-1].append(word["n_tokens"])
        places.append(place)
        place = 0 if word["word"].rstrip('"').endswith((".", "?", "!")) else place + 1
    return [[1, places[i], *features[i], *features[i - 1], *features[i - 2]] for i in range(2, len(text))]


def round_to_zipf(bits):
    """`wordfreq` knows a frequency only to a hundredth of a power of ten."""
    return round(bits * math.log10(2), 2) / math.log10(2)


def held_out_log_likelihood(times, design, folds):
    found = np.zeros(len(times))
    for fold in set(folds):
        test, train = folds == fold, folds != fold
        coefficients, _, rank, _ = np.linalg.lstsq(design[train], times[train])
        variance = ((times[train] - design[train] @ coefficients) ** 2).sum() / (train.sum() - rank)
        found[test] = stats.norm.logpdf(times[test], design[test] @ coefficients, math.sqrt(variance))
    return found


def clustered_effect(times, design, items):
    """The last coefficient and its 95% bounds, by the sandwich estimator with the usual small-sample factor."""
    bread = np.linalg.inv(design.T @ design)
    coefficients = bread @ design.T @ times
    residuals = times - design @ coefficients
    sums = [design[items == item].T @ residuals[items == item] for item in set(items)]
    (n_rows, n_columns), n_items = design.shape, len(sums)
    covariance = bread @ sum(np.outer(total, total) for total in sums) @ bread
    variance = covariance[-1, -1] * n_items / (n_items - 1) * (n_rows - 1) / (n_rows - n_columns)
    margin = stats.t.ppf(0.975, n_items - 1) * math.sqrt(variance)
    return coefficients[-1], coefficients[-1] - margin, coefficients[-1] + margin
