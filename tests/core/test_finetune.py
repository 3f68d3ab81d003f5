import numpy as np
import pytest
import reference
from safetensors.torch import load_file

from heedful.core import analyze, finetune
from heedful.errors import InputError

TEXTS = reference.LINES[:60]


def test_an_interrupted_run_resumes_to_the_same_model(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(finetune, "_SAVE_EVERY", 3)
    said, steps = [], []
    record = finetune.finetune(TEXTS, tmp_path / "whole", tiny, 2, said.append)
    assert record["perplexity_after"] < record["perplexity_before"]
    assert said[0].startswith("8 steps on 54 utterances: about")

    def stop_once(_self, _arguments, state, *_, **__):
        steps.append(state.global_step)
        if steps == [1, 2, 3, 4, 5]:
            raise KeyboardInterrupt

    monkeypatch.setattr(finetune._Progress, "on_step_end", stop_once)
    with pytest.raises(KeyboardInterrupt):
        finetune.finetune(TEXTS, tmp_path / "cut", tiny, 2)
    (tmp_path / "cut/checkpoints/checkpoint-6").mkdir()  # as a kill while saving leaves it
    finetune.finetune(TEXTS, tmp_path / "cut", tiny, 2)
    assert steps[5:] == [4, 5, 6, 7, 8]
    whole, cut = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "cut"))
    for name, weights in whole.items():
        np.testing.assert_allclose(cut[name], weights, atol=1e-6)
    folder = str(tmp_path / "cut")
    np.testing.assert_allclose(
        analyze(TEXTS[0], folder).scores()["score"], reference.kl(reference.encode(TEXTS[0]), folder), atol=1e-4
    )
    with pytest.raises(InputError, match="differs in its epochs"):
        finetune.finetune(TEXTS, folder, tiny, 3)


def test_a_folder_with_other_files_is_left_alone(tiny):
    with pytest.raises(InputError, match="holds other files"):
        finetune.finetune(TEXTS, tiny, tiny)
