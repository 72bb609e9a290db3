import pytest
from asking import Asker, Witness, listen
from scripted_model import ScriptedModel

from support.lab import Lab


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab.host("laptop", names={"gateway": "127.0.5.9"})


@pytest.fixture
def dialect():
    """A test overrides this by parametrizing it."""
    return "ollama"


@pytest.fixture
def model(host, dialect):
    with ScriptedModel(listen(host), dialect) as model:
        yield model
    assert model.faults == []


@pytest.fixture
def bare(host, tmp_path):
    """mcp-ask with no flags."""
    return Asker(host, tmp_path)


@pytest.fixture
def ask(host, tmp_path, model):
    """mcp-ask with the scripted model."""
    return Asker(host, tmp_path, [*model.flags, "--model", "scripted"])


@pytest.fixture
def witness(tmp_path):
    return Witness(tmp_path / "witness.log")
