"""Tiny random models on which a mistake shows, and a slow, plain way to run them. Shares no code with Heedful."""

import functools
import re
import string
from dataclasses import dataclass

import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerFast

CONTEXT = 128
WHOLE_WORDS = ("the", "dog", "cat", "and", "did", "see", "saw", "old", "ran", "was", "home", "near", "bird", "sang")

# No two sizes are equal, so that a swapped axis shows. A quarter of eight layers is more than one, for reliance.
CONFIGS = {
    "gpt2": {"n_layer": 8, "n_head": 3, "n_embd": 18},
    "gpt_neox": {"num_hidden_layers": 3, "num_attention_heads": 4, "hidden_size": 32, "intermediate_size": 20},
    "llama": {
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "hidden_size": 24,
        "intermediate_size": 20,
    },
}
OUTPUT_PROJECTIONS = {"gpt2": "attn.c_proj", "gpt_neox": "attention.dense", "llama": "self_attn.o_proj"}


def small_tokenizer():
    """Bytes, a letter after a space, and a few words. Any other word takes several tokens."""
    spaced = [f"Ġ{word}" for word in (*string.ascii_lowercase, *WHOLE_WORDS)]
    merges = list(dict.fromkeys((word[:end], word[end]) for word in spaced for end in range(1, len(word))))
    pieces = [*sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges), "<|endoftext|>"]
    tokenizer = Tokenizer(models.BPE({piece: index for index, piece in enumerate(pieces)}, merges))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, bos_token=pieces[-1], eos_token=pieces[-1])


def save_random_model(folder, family):
    """Biases and gains are random too: a new model's are 0 and 1, which hides any formula that forgets them."""
    tokenizer, random = small_tokenizer(), np.random.RandomState(0)
    start = tokenizer.bos_token_id
    shared = {"vocab_size": len(tokenizer), "bos_token_id": start, "eos_token_id": start}
    config = AutoConfig.for_model(family, max_position_embeddings=CONTEXT, **shared, **CONFIGS[family])
    network = AutoModelForCausalLM.from_config(config).requires_grad_(False)
    for name, parameter in sorted(network.named_parameters()):
        is_gain = parameter.ndim == 1 and name.endswith("weight")
        is_embedding = any(part in name for part in ("wte", "wpe", "embed"))
        values = random.normal(1 if is_gain else 0, 0.5 if is_embedding else 0.25, parameter.shape)
        parameter.copy_(torch.from_numpy(values))
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@dataclass(frozen=True)
class Pass:
    log_probs: np.ndarray  # [token, vocabulary]
    attention: np.ndarray  # [layer, head, query, key]
    values: np.ndarray  # [layer, head, token, size]
    inputs: np.ndarray  # to each block: [layer, token, width]
    last_attention_output: np.ndarray  # [token, width]


class NaiveModel:
    """The stock model with eager attention, in float64."""

    def __init__(self, folder):
        self.folder, self.tokenizer = folder, AutoTokenizer.from_pretrained(folder)
        network = AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager", dtype=torch.float64)
        self.network, config = network.eval().requires_grad_(False), network.config
        self.family, self.start = config.model_type, self.tokenizer.bos_token_id
        self.n_layers, self.n_heads = config.num_hidden_layers, config.num_attention_heads
        self.head_size = config.hidden_size // self.n_heads
        suffix = OUTPUT_PROJECTIONS[self.family]
        self.projections = [module for name, module in network.named_modules() if name.endswith(suffix)]
        self._cached_run = functools.cache(self._run)

    def encode(self, text, bos=False):
        ids = self.tokenizer(text, add_special_tokens=False)["input_ids"]
        return [self.start, *ids] if bos else ids

    def tokens_of_words(self, text, pattern=r"\w+(?:'\w+)*|\S"):
        """For each word, the positions of the tokens that end in it."""
        offsets = self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        return [
            [position for position, (_, end) in enumerate(offsets) if word.start() < end <= word.end()]
            for word in re.finditer(pattern, text)
        ]

    def embed(self, ids):
        return self.network.get_input_embeddings().weight[list(ids)]

    def columns(self, head):
        return slice(head * self.head_size, (head + 1) * self.head_size)

    def output_weights(self, layer, head):
        """The head's rows of `W_O`, and the layer's `b_O`."""
        projection = self.projections[layer]
        weight = projection.weight if self.family == "gpt2" else projection.weight.T
        bias = 0 if projection.bias is None else projection.bias.numpy()
        return weight[self.columns(head)].numpy(), bias

    def _without(self, ablate, projection, joined):
        joined = joined.clone()
        for layer, head in ablate:
            if self.projections[layer] is projection:
                joined[..., self.columns(head)] = 0
        return joined

    def forward(self, embeddings, ablate=()):
        """The model's output for [batch, token, width], and each layer's joined head outputs before ablation."""
        head_outputs = []

        def zero_heads(projection, arguments):
            head_outputs.append(arguments[0])
            return self._without(ablate, projection, arguments[0])

        hooks = [projection.register_forward_pre_hook(zero_heads) for projection in self.projections]
        try:
            output = self.network(
                inputs_embeds=embeddings, output_attentions=True, output_hidden_states=True, use_cache=True
            )
        finally:
            for hook in hooks:
                hook.remove()
        return output, head_outputs

    def run(self, ids, ablate=()):
        return self._cached_run(tuple(ids), tuple(ablate))

    def _run(self, ids, ablate):
        output, head_outputs = self.forward(self.embed(ids)[None], ablate)
        values = torch.cat([layer.values for layer in output.past_key_values.layers]).numpy()
        last = self.projections[-1]
        return Pass(
            log_probs=output.logits[0].double().log_softmax(-1).numpy(),
            attention=torch.cat(output.attentions).numpy(),
            values=values.repeat(self.n_heads // values.shape[1], axis=1),  # Llama's heads share values
            inputs=torch.cat(output.hidden_states[:-1]).numpy(),
            last_attention_output=last(self._without(ablate, last, head_outputs[-1]))[0].numpy(),
        )

    def log_prob(self, context, continuation, ablate=()):
        log_probs = self.run([*context, *continuation[:-1]], ablate).log_probs
        return sum(log_probs[len(context) - 1 + step, token] for step, token in enumerate(continuation))
