"""The logit lens: what the model would predict if it stopped after each layer."""

import torch
from torch import Tensor

from heedful.core.model.probe import Probe, keeping
from heedful.core.model.trace import Trace
from heedful.core.scores.target import Target


def logits_by_layer(trace: Trace, target: Target) -> Tensor:
    """The final norm and output head on the stream after each layer: [layer, vocabulary or class]."""
    model, depth, streams = trace.model, trace.model.n_layers, dict[int, Tensor]()
    trace.resume(depth - 1, [keeping("stream", streams)])
    after = [trace.inputs[layer] for layer in range(1, depth)] + [streams[depth]]  # each [1, row, width]
    if model.kind != "classifier":
        return model.logits(torch.cat([stream[:, target.output_row(model)] for stream in after]))
    pooled = model.run([trace.ids] * depth, Probe(start_at=depth, stream=torch.cat(after)))
    return model.logits(pooled[:, 0])
