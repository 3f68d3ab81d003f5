"""A model that the user brings: as an object or a folder, with its own tokenizer and template."""

import copy
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import peft
import pytest
import reference
import tiny_models
import torch
import transformers
from scipy.special import rel_entr

import heedful
from heedful import InputError, analyze, load_model
from heedful.core.model import trace

TEXT = "I kept the old letters in the box."


def plain_kl(network, ids):
    maps = network(torch.tensor([ids]), output_attentions=True).attentions
    return rel_entr(*(maps[layer][0].detach().double().mean(0).numpy() for layer in (0, -1))).sum(-1)


def state_of(network):
    modules = [(type(each), each.training, sorted(vars(each)), len(each._forward_hooks)) for each in network.modules()]
    weights = [(each.requires_grad, each.grad, each.dtype, each.tolist()) for each in network.parameters()]
    return modules, weights, network.config.to_dict(), network.config._attn_implementation


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.bfloat16, torch.float16])
@pytest.mark.parametrize("case", ["gpt2", "bloom"])
def test_an_object_works_in_its_own_precision_and_is_left_as_it_was(case, dtype):
    network, tokenizer = tiny_models.network(case).to(dtype), copy.deepcopy(tiny_models.sentence_pieces())
    expected = plain_kl(copy.deepcopy(network), tokenizer(TEXT)["input_ids"])[1:]
    tokenizer.backend_tokenizer.enable_truncation(4)
    before = state_of(network.train()), tokenizer.backend_tokenizer.to_str()
    analysis = analyze(TEXT, model=network, tokenizer=tokenizer, ablate=[(2, 0)])
    table = analysis.scores()
    np.testing.assert_allclose(table["score"], expected, atol=1e-4 if dtype.itemsize > 2 else 0.06)
    assert table.attrs.get("dtype", "float32") == str(dtype).removeprefix("torch.")
    for method in heedful.methods()["method"]:
        assert analysis.scores(method)["score"].count() >= len(analysis.ids) - 1
    assert analysis.explain().components()["score"].notna().all() and analysis.generate(2).ids
    assert heedful.predictors([TEXT], analysis.model)["surprisal"].gt(0).all()
    assert (state_of(network), tokenizer.backend_tokenizer.to_str()) == before


def test_gradients_work_inside_inference_mode():
    network, tokenizer = tiny_models.network("llama"), tiny_models.sentence_pieces()
    expected = analyze(TEXT, network, tokenizer=tokenizer, ablate=[(0, 1)]).scores("relevance")
    with torch.inference_mode():
        found = analyze(TEXT, network, tokenizer=tokenizer, ablate=[(0, 1)]).scores("relevance")
    np.testing.assert_allclose(found["score"], expected["score"], atol=1e-5)


def test_an_object_that_is_trained_on_gives_its_new_scores():
    network, tokenizer = tiny_models.network("llama"), tiny_models.sentence_pieces()
    before = analyze(TEXT, network, tokenizer=tokenizer).scores()
    network.model.layers[0].self_attn.q_proj.weight.data.mul_(3)
    after = analyze(TEXT, network, tokenizer=tokenizer).scores()
    np.testing.assert_allclose(after["score"], plain_kl(network, tokenizer(TEXT)["input_ids"])[1:], atol=1e-4)
    assert after.attrs["revision"] != before.attrs["revision"]


def test_lora_adapters_count_as_an_object_and_from_a_folder(tmp_path):
    base, tokenizer = tiny_models.saved(tmp_path / "base", "llama"), tiny_models.sentence_pieces()
    config = peft.LoraConfig(target_modules=["q_proj", "o_proj", "down_proj"], init_lora_weights=False)
    adapted = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(base), config)
    adapted.save_pretrained(tmp_path / "adapter")
    merged = copy.deepcopy(adapted).merge_and_unload()
    for method in ("kl", "norm", "relevance"):
        expected = analyze(TEXT, merged, tokenizer=tokenizer).scores(method)["score"]
        assert (expected - analyze(TEXT, base).scores(method)["score"]).abs().max() > 1e-3
        for model in (adapted, tmp_path / "adapter"):
            np.testing.assert_allclose(analyze(TEXT, model).scores(method)["score"], expected, atol=1e-4)
    prompted = peft.get_peft_model(merged, peft.PromptTuningConfig(task_type="CAUSAL_LM", num_virtual_tokens=2))
    with pytest.raises(InputError, match="adds tokens"):
        load_model(prompted)


@pytest.mark.parametrize("kind", tiny_models.CLASSES)
def test_a_checkpoint_loads_as_what_it_is(kind, tmp_path):
    model = load_model(tiny_models.saved(tmp_path, "gpt2" if kind == "causal" else "bert", kind))
    assert (model.kind, model.labels) == (kind, tiny_models.LABELS if kind == "classifier" else [])
    assert f"{model.n_layers} layers" in repr(model)


def test_a_folder_that_is_saved_again_gives_its_new_scores(tmp_path):
    before = analyze(TEXT, tiny_models.saved(tmp_path, "llama")).scores()
    network = tiny_models.network("llama")
    network.model.layers[0].self_attn.q_proj.weight.data.mul_(3)
    network.save_pretrained(tmp_path)
    after = analyze(TEXT, tmp_path).scores()
    np.testing.assert_allclose(after["score"], plain_kl(network, analyze(TEXT, tmp_path).rows)[1:], atol=1e-4)
    assert after.attrs["revision"] != before.attrs["revision"]


def test_bfloat16_is_asked_for_and_recorded(tmp_path, heedful):
    folder = tiny_models.saved(tmp_path / "model", "llama")
    transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="bfloat16").save_pretrained(folder)
    assert load_model(folder).dtype == "float32"
    assert "dtype=bfloat16" in heedful("score", TEXT, "--model", folder, "--dtype", "bfloat16", "--format", "csv")[1]
    scan = ["scan", reference.SAMPLE, "--limit", 20, "--model", folder, "-o", tmp_path / "scan"]
    assert heedful(*scan, "--dtype", "bfloat16")[0] == 0
    assert "dtype=bfloat16" in heedful("rank", tmp_path / "scan", "--format", "csv")[1]
    assert "dtype bfloat16" in heedful(*scan)[2]


def test_an_encoders_special_tokens_are_in_its_maps_and_out_of_its_ranking():
    analysis = analyze("Zoë kept it.", tiny_models.network("bert"), tokenizer=tiny_models.word_pieces())
    words = analysis.scores(unit="word")
    assert words["token"].tolist() == analysis.labels("word") == ["[CLS]", "Zoë", "kept", "it", ".", "[SEP]"]
    assert words["rank"].isna().tolist() == words["template"].tolist() == [True, False, False, False, False, True]
    assert analysis.scores(unit="word", template=True)["rank"].count() == 6 and "bos" not in words.attrs
    np.testing.assert_allclose(analysis.attention(unit="word").sum(axis=1), 1, atol=1e-5)
    for refused in (analysis.perplexity, analysis.generate, lambda: heedful.predictors([TEXT], analysis.model)):
        with pytest.raises(InputError, match="from those before it, and BertForMaskedLM is a masked language model"):
            refused()


def test_a_chat_has_the_ids_of_its_template_and_knows_which_are_the_users():
    model = load_model(tiny_models.network("llama"), tokenizer := tiny_models.sentence_pieces())
    chat = [{"role": "system", "content": "Be kind. "}, {"role": "user", "content": "user"}]
    analysis = analyze(chat, model)
    assert analysis.rows == tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
    assert analysis.explain().context.ids == tuple(analysis.rows)
    words = analysis.scores(unit="word").dropna(subset="rank")
    assert words["token"].tolist() == ["Be", "kind", ".", "user"] and words["start"].iloc[-1] == analysis.text.rindex(
        "user"
    )
    with pytest.raises(InputError, match="no chat template"):
        analyze(chat)
    with pytest.raises(InputError, match="is not one"):
        analyze(["one text", "another"], model)


def test_a_tokenizers_own_start_token_is_on_by_default_and_in_a_scan(tmp_path):
    network, tokenizer = tiny_models.network("llama"), tiny_models.sentence_pieces()
    model, expected = load_model(network, tokenizer), plain_kl(network, tokenizer(TEXT)["input_ids"])[1:]
    assert analyze(TEXT, model).bos and analyze(TEXT, model, bos=False).rows == tokenizer(TEXT)["input_ids"][1:]
    np.testing.assert_allclose(
        pd.read_parquet(heedful.scan([TEXT], tmp_path, model=model).path)["kl"], expected, atol=1e-4
    )


def test_a_scan_of_an_encoder_has_rows_for_the_users_tokens(tmp_path):
    model = load_model(tiny_models.network("bert"), tiny_models.word_pieces())
    rows = pd.read_parquet(heedful.scan([TEXT, "\u200b"], tmp_path, model=model).path)
    expected = analyze(TEXT, model).scores().query("not template")
    np.testing.assert_allclose(rows[["position", "kl"]], expected[["position", "score"]], atol=1e-5)


def test_sentencepiece_continuations_are_encoded_and_shown_in_their_context():
    analysis = analyze(
        "I kept the", tiny_models.network("llama"), tokenizer=(tokenizer := tiny_models.sentence_pieces())
    )
    for typed, pieces, shown in ((",", [","], ","), ("ing", ["ing"], "…ing"), (" the", ["▁the"], "the")):
        prediction = analysis.explain(continuation=typed)
        assert (tokenizer.convert_ids_to_tokens(list(prediction.target.wanted)), prediction.label) == (pieces, shown)


def test_the_sentencepiece_correction_counts_the_first_words_space_and_the_end_token():
    network, tokenizer = tiny_models.network("llama"), tiny_models.sentence_pieces()
    ids = tokenizer("I the")["input_ids"]
    probabilities = network(torch.tensor([ids])).logits[0].softmax(-1).detach()
    boundaries = [index for token, index in tokenizer.get_vocab().items() if token[0] == "▁" or token == "</s>"]
    boundary, bits = -probabilities[:, boundaries].sum(-1).log2(), -probabilities[[0, 1], ids[1:]].log2()
    table = heedful.predictors(["I the"], load_model(network, tokenizer))
    np.testing.assert_allclose(table["surprisal_corrected"], bits + boundary.diff(), atol=1e-4)


def test_a_model_without_a_start_or_end_token_works_without_one():
    network, tokenizer = tiny_models.network("llama"), tiny_models.sentence_pieces(has_start=False)
    analysis, ids = analyze(TEXT, network, tokenizer=tokenizer), tokenizer(TEXT)["input_ids"]
    assert analysis.explain().context.ids == tuple(ids)
    for method in ("influence", "erasure", "occlusion", "relevance", "integrated-gradients"):
        assert analysis.scores(method)["score"].notna().all()
    table = heedful.predictors(["I", reference.text_of(150)], analysis.model)
    assert table["surprisal"].isna().tolist() == (table["word_position"] == 0).tolist()
    first_words = analyze(reference.text_of(20), analysis.model).scores("surprisal", "word")
    assert table["surprisal"][2] == pytest.approx(first_words["score"][1], abs=1e-3)
    with pytest.raises(InputError, match="No start token"):
        analyze(TEXT, analysis.model, bos=True)


def test_a_lone_space_belongs_to_the_word_after_it():
    words = analyze("In 2024", "smollm2-135m", bos=True).scores("surprisal", "word")
    assert words["token"].tolist() == ["In", "2024"] and words["score"][1] == pytest.approx(14.29, abs=0.01)


def test_layers_that_are_too_large_to_keep_are_computed_again(monkeypatch):
    def results():
        analysis = analyze(
            TEXT, tiny_models.network("gpt_neo"), tokenizer=tiny_models.sentence_pieces(), ablate=[(0, 1)]
        )
        return analysis.attention(1, 2).to_numpy(), analysis.scores("rollout")["score"], len(analysis.trace._kept)

    kept = results()
    monkeypatch.setattr(trace, "_KEEP_ALL_UP_TO", 0)
    again = results()
    assert (kept[2], again[2]) == (3, 2)
    np.testing.assert_allclose(again[0], kept[0], atol=1e-6)
    np.testing.assert_allclose(again[1], kept[1], atol=1e-6)


@pytest.mark.parametrize("case", ["bloom", "phi3:longrope"])
def test_threads_do_not_disturb_each_other(case):
    network, tokenizer = tiny_models.network(case), tiny_models.sentence_pieces()
    model, texts = load_model(network, tokenizer), [reference.text_of(length) for length in range(2, 26)]
    with ThreadPoolExecutor(6) as threads:
        together = list(threads.map(lambda text: analyze(text, model).scores()["score"], texts))
    for text, found in zip(texts, together, strict=True):
        np.testing.assert_allclose(found, plain_kl(network, tokenizer(text)["input_ids"])[1:], atol=1e-4)


def test_a_tokenizer_of_only_a_sentencepiece_file_is_named(tmp_path):
    tiny_models.network("llama").save_pretrained(tmp_path)
    (tmp_path / "tokenizer.model").write_bytes(b"not one")
    with pytest.raises(InputError, match="only a SentencePiece file"):
        load_model(tmp_path)


def test_an_unfinished_fine_tuning_is_to_be_resumed(tiny, tmp_path):
    folder = shutil.copytree(tiny, tmp_path / "cut")
    (folder / "heedful-finetune.json").write_text(json.dumps({"epochs": 1}))
    with pytest.raises(InputError, match="it resumes"):
        load_model(folder)


def test_a_float16_mask_hides_later_tokens_too():
    network, tokenizer = tiny_models.network("bloom"), tiny_models.sentence_pieces()
    expected = analyze(TEXT, network, tokenizer=tokenizer).scores("received")["score"]
    found = analyze(TEXT, network.half(), tokenizer=tokenizer).scores("received")["score"]
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_a_revision_is_that_of_the_weights_and_adapter_that_were_loaded(tmp_path):
    model = load_model(tiny_models.saved(tmp_path, "llama"))
    tiny_models.saved(tmp_path, "llama", intermediate_size=16)
    assert model.revision != load_model(tmp_path).revision
    config = peft.LoraConfig(target_modules=["q_proj"], init_lora_weights=False)
    adapted = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(tmp_path), config)
    adapted.add_adapter("other", config)
    first = load_model(adapted).revision
    adapted.set_adapter("other")
    assert first != load_model(adapted).revision


def test_a_chat_is_compared_as_a_chat():
    model = load_model(tiny_models.network("llama"), tiny_models.sentence_pieces())
    for analysis in (analyze([{"role": "user", "content": TEXT}], model), analyze(TEXT, model, bos=False)):
        assert heedful.compare(analysis, against=model).scores["difference"].eq(0).all()


def test_infinite_kl_is_left_out_of_rankings_and_of_the_regression(tmp_path):
    windowed = tiny_models.network("qwen3", layer_types=["full_attention"] * 2 + ["sliding_attention"])
    model = load_model(windowed, tiny_models.sentence_pieces())
    ranked = heedful.Rankings(heedful.scan([TEXT], tmp_path, model=model)).words(min_count=1)
    shown = analyze(TEXT, model).scores(unit="word")[1:].dropna(subset="rank")
    assert sorted(ranked["word"]) == sorted(shown["token"]) and 0 < len(shown) < 7
    words = heedful.read_stimuli(reference.LINES[:20])
    effects = heedful.regress(words.assign(rt=np.random.default_rng(0).normal(300, 30, len(words))), model)
    assert effects["predictor"][effects["effect"].isna()].tolist() == ["kl"]


@pytest.mark.parametrize("case", ["gpt2", "gpt_neo"])
def test_an_object_in_training_mode_is_explained_as_in_evaluation_mode(case, tiny):
    network = tiny_models.network(case) if case != "gpt2" else transformers.AutoModelForCausalLM.from_pretrained(tiny)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny) if case == "gpt2" else tiny_models.sentence_pieces()
    modes = (network.eval, network.train)
    calm, training = (analyze(TEXT, mode(), tokenizer=tokenizer).explain().scores("relevance") for mode in modes)
    np.testing.assert_allclose(training["score"], calm["score"], atol=1e-5)
    assert training.attrs["in_memory"]
