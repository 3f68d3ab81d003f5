"""Run by the Python that has LXT. Prints its relevance for each token: CP-LRP on GPT-2, and AttnLRP on a Llama."""

import json
import sys
import types
from pathlib import Path
from sysconfig import get_path

import torch
from transformers import AutoModelForCausalLM

# LXT 2.1 imports its rules for every family at once, and its copy of BERT does not import under transformers 5.
for name in ("lxt.efficient", "lxt.efficient.models"):
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [str(Path(get_path("purelib"), *name.split(".")))]

from lxt.efficient.models import gpt2, llama  # noqa: E402

source, ids, wanted, rival = json.loads(sys.argv[1])
for target, patch in (gpt2.cp_LRP if "gpt2" in source else llama.attnLRP).items():
    registry = getattr(target, "ALL_ATTENTION_FUNCTIONS", None)
    patch(target)
    if registry is not None:  # it puts a plain dict here; eager attention is patched by name
        target.ALL_ATTENTION_FUNCTIONS = registry
model = AutoModelForCausalLM.from_pretrained(source, attn_implementation="eager", dtype=torch.float32)
embeddings = model.requires_grad_(False).get_input_embeddings()(torch.tensor([ids])).requires_grad_()
logits = model(inputs_embeds=embeddings).logits[0, -1]
(logits[wanted] - logits[rival]).backward()
print(json.dumps((embeddings.grad * embeddings).sum(-1)[0].tolist()))
