"""Tiny random models of many families, with tiny tokenizers. Windows are shorter than a sentence, and caps bite."""

import functools

import reference
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

VOCABULARY, WINDOW = 400, 6
SIZES = {
    "vocab_size": VOCABULARY,
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "intermediate_size": 48,
    "max_position_embeddings": 160,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
MIXED = {"sliding_window": WINDOW, "layer_types": ["sliding_attention", "sliding_attention", "full_attention"]}
WINDOWED = MIXED | {"use_sliding_window": True}
EXPERTS = {"num_experts": 4, "num_local_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16}
LONGROPE = {
    "rope_type": "longrope",
    "rope_theta": 1e4,
    "short_factor": [1.0] * 4,
    "long_factor": [1.0, 3.0, 9.0, 27.0],
    "original_max_position_embeddings": 16,
}
# By the name of a case, which is the family's unless it has a colon.
DECODERS = {
    "bloom": {},
    "codegen": {"rotary_dim": 4},
    "cohere": {"logit_scale": 0.5},
    "cohere2": MIXED,
    "exaone4": MIXED,
    "falcon": {"alibi": True, "multi_query": False, "head_dim": None},
    "gemma": {},
    "gemma2": MIXED | {"attn_logit_softcapping": 1.5, "final_logit_softcapping": 2.0, "query_pre_attn_scalar": 4},
    "gemma3_text": MIXED | {"final_logit_softcapping": 2.0, "query_pre_attn_scalar": 4},
    "glm": {},
    "gpt2": {"scale_attn_by_inverse_layer_idx": True},
    "gpt_bigcode": {"num_key_value_heads": None},
    "gpt_neo": {"attention_types": [[["local", "local", "global"], 1]], "window_size": WINDOW, "num_layers": 3},
    "gpt_neox": {},
    "gptj": {"rotary_dim": 4},
    "granite": {"attention_multiplier": 0.2, "residual_multiplier": 0.5, "logits_scaling": 2.0},
    "llama": {},
    "mistral": {"sliding_window": WINDOW},
    "mixtral": EXPERTS | {"sliding_window": WINDOW},
    "mpt": {},
    "olmo": {"clip_qkv": 1.0},
    "olmo2": {},
    "olmo3": MIXED,
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 24},
    "phi": {},
    "phi3": {"sliding_window": WINDOW},
    "phi3:longrope": {"rope_parameters": LONGROPE, "original_max_position_embeddings": 16},
    "qwen2": WINDOWED,
    "qwen3": WINDOWED,
    "qwen3_moe": EXPERTS,
    "smollm3": {"no_rope_layers": [1, 0, 1]},
    "stablelm": {},
    "starcoder2": {"sliding_window": WINDOW},
}
ENCODERS = {
    "bert": {},
    "camembert": {},
    "deberta-v2": {"relative_attention": True, "pos_att_type": ["c2p", "p2c"], "pooler_hidden_size": 32},
    "distilbert": {"hidden_dim": 48},
    "electra": {"embedding_size": 24},
    "modernbert": {
        "local_attention": WINDOW,
        "layer_types": ["full_attention", "sliding_attention", "full_attention"],
        "cls_token_id": 2,
        "sep_token_id": 3,
    },
    "mpnet": {},
    "roberta": {},
    "xlm-roberta": {},
}
CLASSES = {
    "causal": transformers.AutoModelForCausalLM,
    "masked": transformers.AutoModelForMaskedLM,
    "classifier": transformers.AutoModelForSequenceClassification,
    "bare": transformers.AutoModel,
}
LABELS = ["bad", "fair", "good"]
CHAT_TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{{ m.role }}:\n{{ m.content | trim }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}assistant:\n{% endif %}"
)


def network(case, kind=None, **changes):
    """Eager, in evaluation mode, with biases and gains that are not the identity."""
    options = SIZES | (DECODERS | ENCODERS).get(case, {}) | changes
    if kind == "classifier":
        options = {"id2label": dict(enumerate(LABELS))} | options
    config = transformers.AutoConfig.for_model(
        case.partition(":")[0], **{k: v for k, v in options.items() if v is not None}
    )
    torch.manual_seed(0)
    built = CLASSES[kind or ("masked" if case in ENCODERS else "causal")].from_config(
        config, attn_implementation="eager"
    )
    with torch.no_grad():
        for weights in built.parameters():
            weights.add_(torch.randn_like(weights) * 0.2)
    return built.eval()


def tokenizer_for(case):
    return word_pieces() if case in ENCODERS else sentence_pieces()


@functools.cache
def sentence_pieces(has_start=True):
    """As Llama 2's: a space is "▁", one is put before the text, unknown characters are bytes, and <s> comes first."""
    backend = Tokenizer(models.BPE(unk_token="<unk>", byte_fallback=True))
    backend.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.Metaspace(prepend_scheme="first"), pre_tokenizers.Digits(individual_digits=True)]
    )
    backend.decoder = decoders.Metaspace(prepend_scheme="first")
    trainer = trainers.BpeTrainer(
        vocab_size=VOCABULARY,
        special_tokens=["<unk>", "<s>", "</s>"],
        initial_alphabet=list("\n0123456789"),
        show_progress=False,
    )
    backend.train_from_iterator(reference.LINES, trainer)
    if not has_start:
        return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="<unk>")
    backend.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)])
    special = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=CHAT_TEMPLATE, **special)


@functools.cache
def word_pieces():
    """As BERT's. The vocabulary is the characters and the commonest words: WordPiece's trainer is not repeatable."""
    words = [word for line in reference.LINES for word in line.lower().split() if word.isalpha()]
    letters = sorted(set("".join(reference.LINES).lower()) - {" "})
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    common = sorted(set(words), key=lambda word: (-words.count(word), word))
    pieces = list(dict.fromkeys([*special.values(), *letters, *(f"##{letter}" for letter in letters), *common]))
    backend = Tokenizer(models.WordPiece({piece: index for index, piece in enumerate(pieces[:VOCABULARY])}))
    backend.normalizer, backend.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    backend.decoder = decoders.WordPiece()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)


def saved(folder, case, kind=None, **changes):
    network(case, kind, **changes).save_pretrained(folder)
    tokenizer_for(case).save_pretrained(folder)
    return str(folder)
