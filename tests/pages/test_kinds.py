"""The pages, over a tiny model of each kind."""

import pytest
import tiny_models
from apptest import control, figures, words

TEXT = "The old man saw the dog. It was not hungry."


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("kinds")
    cases = {
        "masked": ("bert", "masked"),
        "classifier": ("distilbert", "classifier"),
        "bare": ("bert", "bare"),
        "eager": ("gpt_neo", "causal"),
        "startless": ("qwen2", "causal"),
    }
    made = [tiny_models.saved(root / name, *case) for name, case in cases.items()]
    tiny_models.sentence_pieces(has_start=False).save_pretrained(root / "startless")
    return [*made, tiny_models.saved(root / "chat", "llama", max_position_embeddings=4096)]


@pytest.fixture
def look(visit, folders, monkeypatch):
    monkeypatch.setenv("HEEDFUL_MODELS", ",".join(folders))
    return lambda model, page="explore", **query: visit(page, **{"model": model, "text": TEXT} | query)


def test_a_class_and_its_rival_are_chosen_from_menus(look):
    app = look("classifier", method="relevance", label="good", rival="bad", bos="1")
    assert "Explaining “good rather than bad”" in words(app) and len(figures(app)) == 2
    assert "good" not in control(app, "rival").options and "Surprisal" not in control(app, "method").options


def test_a_whole_word_is_masked(look):
    app = look("masked", method="relevance")
    assert "Explaining “hungry”" in words(app) and len(figures(app)) == 2
    assert not any("[CLS]" in option for option in control(app, "position").options)


def test_the_dashboard_keeps_its_limit_and_the_tokenizers_start_token(look):
    assert control(look("chat"), "bos").value
    assert "reads at most 2,048" in look("chat", text="1 " * 1500).error[0].value.replace("\\", "")
