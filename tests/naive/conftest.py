import pytest
from naive_models import CONFIGS, NaiveModel, save_random_model
from naive_reference import ABLATED


@pytest.fixture(scope="session")
def naive_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("naive")
    return {family: NaiveModel(save_random_model(folder / family, family)) for family in CONFIGS}


@pytest.fixture
def model(naive_models):
    return naive_models["gpt2"]


@pytest.fixture(params=CONFIGS)
def any_model(naive_models, request):
    return naive_models[request.param]


@pytest.fixture(params=[(), ABLATED], ids=["intact", "ablated"])
def ablate(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["bare", "start-token"])
def bos(request):
    return request.param
