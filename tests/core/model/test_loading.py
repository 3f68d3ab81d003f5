import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
import torch
from transformers import GPT2Config, GPT2LMHeadModel, T5Config

from heedful.core import analyze
from heedful.core.model import catalog, layers
from heedful.core.model.loading import is_loaded, load_model
from heedful.core.model.trace import Trace
from heedful.core.scores.divergence import kl
from heedful.core.scores.gradients import gradient
from heedful.core.scores.options import Options
from heedful.core.scores.target import Target
from heedful.errors import InputError


@pytest.mark.parametrize(("name", "tolerance"), [("distilgpt2", 1e-4), ("smollm2-135m", 1e-4), ("pythia-70m", 2e-2)])
def test_other_architectures_agree_with_transformers(name, tolerance):
    """Pythia's attention logits are so large that float32 itself is that far from float64."""
    source, analysis = catalog.HUB_NAMES[name], analyze(reference.SENTENCE, name)
    ids = reference.encode(reference.SENTENCE, source)
    np.testing.assert_allclose(analysis.scores()["score"], reference.kl(ids, source), atol=tolerance)
    bits = -reference.log_probs(ids, source)[range(len(ids) - 1), ids[1:]] / np.log(2)
    np.testing.assert_allclose(analysis.scores("surprisal")["score"][1:], bits, atol=10 * tolerance)
    for method in ("occlusion", "reliance", "gradient"):
        assert analysis.scores(method)["score"].gt(0).all()


@pytest.mark.parametrize(("packed", "onednn"), [(True, True), (True, False), (False, True)])
def test_every_linear_path_gives_the_same_scores_and_gradients(gpt2, monkeypatch, packed, onednn):
    monkeypatch.setattr(layers, "PACKING_PAYS", packed)
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", onednn)
    ids = reference.encode(reference.SENTENCE)
    trace = Trace(gpt2, tuple(ids))
    np.testing.assert_allclose(kl(trace, Options()), reference.kl(ids), atol=1e-4)
    embeddings = reference.network().transformer.wte(torch.tensor([ids])).requires_grad_()
    reference.network()(inputs_embeds=embeddings).logits[0, -1].log_softmax(-1)[314].backward()
    np.testing.assert_allclose(
        gradient(trace, Target((len(ids) - 1,), frozenset(), (314,))), embeddings.grad[0].norm(dim=-1), rtol=2e-3
    )


def test_a_model_loads_once_and_only_three_stay(tiny, tmp_path):
    folders = [str(shutil.copytree(tiny, tmp_path / str(index))) for index in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert len({id(model) for model in threads.map(load_model, [folders[0]] * 4)}) == 1
    for folder in folders:
        load_model(folder)
    assert [is_loaded(folder) for folder in folders] == [False, True, True, True]


def test_an_unsuitable_model_is_refused(tmp_path):
    T5Config().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="has an encoder and a decoder"):
        load_model(str(tmp_path))


@pytest.mark.parametrize("damaged", ["model.safetensors", "tokenizer.json"])
def test_a_damaged_model_is_refused(tiny, tmp_path, damaged):
    folder = shutil.copytree(tiny, tmp_path / "broken")
    (folder / damaged).write_text("rubbish")
    with pytest.raises(InputError, match="'broken' could not be loaded"):
        load_model(str(folder))


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    with pytest.raises(InputError):
        load_model(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_no_network_and_no_cache_gives_a_message(tmp_path):
    offline = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "heedful.cli", "score", "Hi"], env=offline, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "connection to huggingface.co" in done.stderr


def test_an_added_folder_is_offered_without_its_path(tiny, monkeypatch):
    monkeypatch.setenv("HEEDFUL_MODELS", f"{tiny}, gpt2")
    assert list(catalog.offered()) == [*catalog.HUB_NAMES, "tiny"]
    assert analyze("Hi there", tiny).scores().attrs["model"] == "tiny"


def test_a_model_of_one_layer_has_gradient_scores(tmp_path):
    torch.manual_seed(0)
    GPT2LMHeadModel(GPT2Config(n_layer=1, n_head=2, n_embd=16)).save_pretrained(tmp_path)
    reference.tokenizer().save_pretrained(tmp_path)
    for method in ("gradient", "reliance"):
        assert analyze("The cat sat", str(tmp_path)).scores(method)["score"].gt(0).all()
