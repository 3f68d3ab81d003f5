"""Scores read off the model's predictions."""

import math

import torch
from torch import Tensor

from heedful.core.model.batch import last_hidden, log_prob_chunks, log_probs_of
from heedful.core.model.trace import Trace
from heedful.core.scores.divergence import diverge
from heedful.core.scores.options import Options


def surprisal(trace: Trace, _options: Options) -> Tensor:
    bits = -log_probs_of(trace.model, trace.hidden[:-1], trace.ids[1:]) / math.log(2)
    return torch.cat([bits.new_full((1,), math.nan), bits])


def occlusion(trace: Trace, _options: Options) -> Tensor:
    """KL from the next-token distribution to the one without each token. The start token stays."""
    ids, model = trace.ids, trace.model
    without = [ids[:index] + ids[index + 1 :] for index in range(1, len(ids))]
    hidden = torch.cat(last_hidden(model, without, "Deleting each token", head_mask=trace.head_mask))
    scores = [diverge(trace.next_log_probs, log_probs) for _, log_probs in log_prob_chunks(model, hidden)]
    return torch.cat([hidden.new_full((1,), math.nan), *scores])
