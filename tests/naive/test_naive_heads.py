"""Head roles, effects, the walk-through and identifiability against their definitions."""

import math

import naive_reference as naive
import numpy as np
import pytest
import torch
from naive_reference import ABLATED, LONG_TEXT, TEXT, NaivePrediction, assert_close
from scipy import linalg, special, stats

from heedful.core import analyze, heads
from heedful.core.identifiability.head import HeadIdentifiability, kl_under_alternative
from heedful.core.walkthrough import walk_through


def check_by_head(table, model, columns, expected_for):
    every_head = list(np.ndindex(model.n_layers, model.n_heads))
    assert list(zip(table["layer"], table["head"], strict=True)) == every_head
    assert_close(table[columns], [expected_for(layer, head) for layer, head in every_head])


def test_roles(any_model):
    draws = np.random.RandomState(0).randint(100, len(any_model.tokenizer) - 100, (4, 50)).tolist()
    maps = [any_model.run([any_model.start, *ids, *ids]).attention for ids in draws]

    def roles(layer, head):
        rows = [(weights[layer, head, query], query) for weights in maps for query in range(51, 101)]
        return np.mean([(row[query - 1], row[query - 50], row[query - 50 + 1]) for row, query in rows], 0)

    check_by_head(heads.roles(any_model.folder), any_model, ["previous", "duplicate", "induction"], roles)


def test_behaviour(model, bos, ablate):
    weights = model.run(model.encode(LONG_TEXT, bos), ablate).attention

    def behaviour(layer, head):
        measures = []
        for query in range(1, weights.shape[2]):
            row, first = weights[layer, head, query], weights[0, :, query].mean(0)
            distance = sum(row[key] * (query - key) for key in range(query))
            measures.append([row[0], special.entr(row).sum(), distance, special.rel_entr(first, row).sum()])
        return np.mean(measures, 0)

    table = heads.behaviour(analyze(LONG_TEXT, model=model.folder, bos=bos, ablate=ablate))
    check_by_head(table, model, ["sink", "entropy", "distance", "kl"], behaviour)


@pytest.mark.parametrize("options", [{}, {"continuation": " cat"}, {"position": 8, "contrast": " dog"}], ids=str)
def test_effects(any_model, ablate, options):
    prediction = NaivePrediction(any_model, TEXT, ablate, **options)
    before, (token,) = prediction.run.log_probs[-1], prediction.continuation

    def effects(layer, head):
        after = any_model.run(prediction.context, (*ablate, (layer, head))).log_probs[-1]
        rival_change = sum(after[rival] - before[rival] for rival in prediction.contrast)
        return naive.kl_of_logs(before, after), after[token] - before[token] - rival_change

    table = heads.effects(analyze(TEXT, model=any_model.folder, ablate=ablate), **options)
    check_by_head(table, any_model, ["effect", "log_prob_change"], effects)


@pytest.mark.parametrize(("layer", "head", "query"), [(0, 0, 0), (5, 2, 9)])
def test_the_walk_through(model, bos, ablate, layer, head, query):
    steps = walk_through(analyze(TEXT, model=model.folder, bos=bos, ablate=ablate), layer=layer, head=head, query=query)
    row = query + 1 if bos else query  # the start token has a row, but takes no position of the text's

    ids, base = model.encode(TEXT, bos), model.network.transformer
    run, block = model.run(ids, ablate), base.h[layer]
    projected = block.attn.c_attn(block.ln_1(torch.tensor(run.inputs[layer]))).numpy()
    queries, keys, values = (part[:, model.columns(head)] for part in np.split(projected, 3, axis=1))
    token, position = base.wte.weight[ids[row]].numpy(), base.wpe.weight[row].numpy()
    dot, weights = keys @ queries[row], run.attention[layer, head, row]
    scaled = dot / math.sqrt(model.head_size)
    masked = [score if key <= row else -math.inf for key, score in enumerate(scaled)]
    weighted = [weights[key] * values[key] for key in range(row + 1)]

    assert_close(steps.embeddings, [token, position, token + position])
    assert_close(steps.vectors, [queries[row], *keys])
    assert_close(steps.products, keys * queries[row])
    assert_close(steps.scores[["dot_product", "scaled", "masked", "weight"]].T, [dot, scaled, masked, weights])
    assert_close(steps.values, [*weighted, sum(weighted)])


def test_the_walk_through_ends_at_the_heads_output_in_every_family(any_model):
    run = any_model.run(any_model.encode(TEXT), ABLATED)
    steps = walk_through(analyze(TEXT, model=any_model.folder, ablate=ABLATED), layer=2, head=1, query=12)
    assert_close(steps.scores["weight"], run.attention[2, 1, 12])
    assert_close(steps.values.iloc[-1], run.attention[2, 1, 12] @ run.values[2, 1])


@pytest.mark.parametrize(("layer", "head"), [(0, 0), (-1, 2)])
def test_identifiability(any_model, bos, ablate, layer, head):
    """Without added positions, a repeated token repeats its value in layer 0, and so adds to the nullity early."""
    text = "a dog dog saw the dog, and the old cat ran away home."
    run = any_model.run(any_model.encode(text, bos), ablate)
    weights = run.attention[layer, head]
    outputs = run.values[layer, head] @ any_model.output_weights(layer, head)[0]  # T
    effective, nullities = weights.copy(), []
    for row in range(len(weights)):
        seen = outputs[: row + 1]
        null_space = linalg.null_space(seen.T, rcond=1e-10)
        effective[row, : row + 1] -= null_space @ null_space.T @ weights[row, : row + 1]
        keeping_the_sum = linalg.null_space(np.vstack([seen.T, np.ones(row + 1)]), rcond=1e-10)
        nullities.append([row + 1, null_space.shape[1], keeping_the_sum.shape[1]])

    found = HeadIdentifiability(analyze(text, model=any_model.folder, bos=bos, ablate=ablate), layer=layer, head=head)
    assert found.nullity()[["tokens", "nullity", "alternatives"]].to_numpy().tolist() == nullities
    assert_close(found.raw(), weights)
    assert_close(found.effective, effective, atol=1e-4)

    alternative = found.alternative.to_numpy()
    assert_close(alternative @ outputs, weights @ outputs, atol=1e-4)
    assert_close(alternative.sum(1), np.ones(len(weights)))
    assert not np.triu(alternative, 1).any()
    assert_close((alternative[-1] / weights[-1]).min(), 0.1)  # nine tenths of the way to a corner, which has zeros
    assert_close(found.last_row_move, np.abs(alternative[-1] - weights[-1]).sum())
    assert 0 <= found.output_difference < 1e-9


def test_kl_under_the_alternative(model, bos):
    analysis = analyze(TEXT, model=model.folder, bos=bos, ablate=ABLATED)
    first = naive.attention_map(model.run(model.encode(TEXT, bos), ABLATED), 0)
    last = np.mean([HeadIdentifiability(analysis, layer=-1, head=head).alternative for head in range(model.n_heads)], 0)
    table = kl_under_alternative(analysis)
    assert_close(table["score"], naive.text_scores(model, TEXT, "kl", bos, ABLATED))
    assert_close(table["alternative_score"], stats.entropy(first, last, axis=1)[1 if bos else 0 :])
