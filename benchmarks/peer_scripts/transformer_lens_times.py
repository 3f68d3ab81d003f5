"""Run by the Python that has TransformerLens. Prints the seconds and the scores of each kind of patching."""

import json
import sys
import time

import torch
from transformer_lens import patching
from transformer_lens.model_bridge import TransformerBridge

first, second, wanted, rival = json.loads(sys.argv[1])
model = TransformerBridge.boot_transformers("openai-community/gpt2", device="cpu")
torch.set_grad_enabled(False)
tokens, other = model.to_tokens(first), model.to_tokens(second)
wanted, rival = model.to_single_token(wanted), model.to_single_token(rival)


def difference(logits: torch.Tensor) -> torch.Tensor:
    return logits[0, -1, wanted] - logits[0, -1, rival]


own, results = difference(model(other)), {}
for name, patch in (
    ("head", patching.get_act_patch_attn_head_out_all_pos),
    ("residual", patching.get_act_patch_resid_pre),
):
    started = time.perf_counter()
    scores = patch(model, other, model.run_with_cache(tokens)[1], difference) - own
    results[name] = time.perf_counter() - started, scores.flatten().tolist()
print(json.dumps(results))
