import json
import shutil

import numpy as np
import pytest
import reference
from full_disk import files_up_to
from safetensors.torch import load_file

from heedful.core import analyze, training
from heedful.core.finetune import finetune
from heedful.core.finetune_record import RECORD, check_finished
from heedful.errors import InputError

TEXTS = [" ".join(line.split()[: 2 + index % 3]) + f" {index}" for index, line in enumerate(reference.LINES[:60])]


class Cut(BaseException):
    pass


@pytest.fixture(scope="module", autouse=True)
def small_steps():
    """An epoch has 7 batches, and the checkpoints are in the first, within the second and at the second's end."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "_BATCH", 8)
        patch.setattr(training, "_SAVE_EVERY", 2)
        yield


@pytest.fixture(scope="module")
def whole(small_steps, tiny, tmp_path_factory):
    folder, said = tmp_path_factory.mktemp("whole"), []
    record = finetune(TEXTS, folder, tiny, 3, said.append)
    assert record["perplexity_after"] < record["perplexity_before"]
    assert said[0].startswith("21 steps on 54 utterances: about")
    return folder


def run(folder, model, cut_at=None):
    """The steps that were trained."""
    steps = []

    def on_step_end(_self, _arguments, state, *_, **__):
        steps.append(state.global_step)
        if state.global_step == cut_at:
            raise Cut

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training._Progress, "on_step_end", on_step_end)
        if cut_at:
            with pytest.raises(Cut):
                finetune(TEXTS, folder, model, 3)
        else:
            finetune(TEXTS, folder, model, 3)
    return steps


def assert_same_weights(folder, expected):
    found = load_file(folder / "model.safetensors")
    for name, weights in load_file(expected / "model.safetensors").items():
        if "c_attn.bias" not in name:  # the keys' bias has no effect, so it learns only rounding noise
            np.testing.assert_allclose(found[name], weights, atol=1e-6)


def test_a_run_cut_in_each_epoch_ends_with_the_same_model(whole, tiny, tmp_path):
    run(tmp_path, tiny, cut_at=5)
    (tmp_path / "checkpoints/checkpoint-6").mkdir()  # as a kill while saving leaves it
    assert run(tmp_path, tiny, cut_at=11)[0] == 5
    assert run(tmp_path, tiny, cut_at=15)[0] == 11
    assert run(tmp_path, tiny, cut_at=17)[0] == 15
    with pytest.raises(InputError, match="Run the same `heedful finetune` command"):
        check_finished(tmp_path)
    assert run(tmp_path, tiny) == [17, 18, 19, 20, 21]
    assert_same_weights(tmp_path, whole)
    assert not (tmp_path / "checkpoints").exists()
    folder = str(tmp_path)
    np.testing.assert_allclose(
        analyze(TEXTS[0], folder).scores()["score"], reference.kl(reference.encode(TEXTS[0]), folder), atol=1e-4
    )
    with pytest.raises(InputError, match="differs in its epochs"):
        finetune(TEXTS, folder, tiny, 2)


@pytest.mark.parametrize("megabytes", [1, 5], ids=["no room for weights", "none for the optimiser"])
def test_a_full_disk_gives_one_line(tiny, tmp_path, megabytes):
    with files_up_to(megabytes * 10**6), pytest.raises(InputError, match=r"^Cannot write to .*same command again\.$"):
        finetune(TEXTS, tmp_path, tiny, 3)


def test_a_run_cut_while_it_measures_trains_no_more(whole, tiny, tmp_path):
    folder = shutil.copytree(whole, tmp_path / "model")
    finished = json.loads((folder / RECORD).read_text())
    settings = {key: finished[key] for key in ("model", "revision", "epochs", "texts")}
    (folder / RECORD).write_text(json.dumps(settings | {"weights_saved": True}))
    check_finished(folder)
    assert run(folder, tiny) == []
    assert json.loads((folder / RECORD).read_text()) == pytest.approx(finished)


def test_other_models_pass_as_finished(whole, tiny):
    assert [check_finished(name) for name in (whole, tiny, "gpt2", "someone/model")] == [None] * 4


def test_a_folder_with_other_files_is_left_alone(tiny):
    with pytest.raises(InputError, match="holds other files"):
        finetune(TEXTS, tiny, tiny)
