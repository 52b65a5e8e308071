"""Fixtures for every test: a private home, and real models and servers, each started once."""

import shutil
from types import SimpleNamespace

import pytest

from agentkit.models import DEFAULT_MODEL, open_model
from agentkit.models.hub import find_gguf
from agentkit.paths import cache_dir
from tests import servers

UNTRAINED_MODEL = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"  # It has no tool training.
BASE_MODEL = "hf:HuggingFaceTB/SmolLM2-360M"


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Only converted models are shared with the user's own cache, since they are slow to make."""
    home = tmp_path_factory.mktemp("home")
    (models := cache_dir() / "models").mkdir(parents=True, exist_ok=True)
    (home / "cache").mkdir()
    (home / "cache" / "models").symlink_to(models)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AGENTKIT_HOME", str(home))
        for name in (
            "AGENTKIT_MODEL",
            "AGENTKIT_STORE",
            "AGENTKIT_REDIS",
            "AGENTKIT_API_KEY",
            "AGENTKIT_SERVE_KEYS",
            "OLLAMA_API_KEY",
        ):
            patch.delenv(name, raising=False)
        yield home
    shutil.rmtree(home)


@pytest.fixture(autouse=True)
def agentkit_home(_session_home, tmp_path_factory, monkeypatch):
    """Each test has its own data and config folders."""
    home = tmp_path_factory.mktemp("home")
    (home / "cache").symlink_to(_session_home / "cache")
    monkeypatch.setenv("AGENTKIT_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def gguf():
    """The path of the default model, fetched and converted if need be."""
    return find_gguf(DEFAULT_MODEL)


@pytest.fixture(scope="session")
def embedded(gguf):
    """The default model. `Agent()` shares this loaded copy."""
    return open_model(DEFAULT_MODEL)


@pytest.fixture(scope="session")
def base_model():
    """A base model, which has no chat template."""
    return open_model(BASE_MODEL)


@pytest.fixture(scope="session")
def ollama_server(gguf, tmp_path_factory):
    """A real Ollama at `.url`, holding the default model as `.name`, and "smollm2"."""
    port, folder = servers.free_port(), tmp_path_factory.mktemp("ollama")
    url = f"http://127.0.0.1:{port}"
    env = {"OLLAMA_HOST": url, "HOME": str(folder), "OLLAMA_MODELS": str(folder), "OLLAMA_NO_CLOUD": "1"}
    with servers.running([servers.program("ollama"), "serve"], port, health="/", env=env):
        servers.ollama_create(url, "granite", gguf, folder)
        servers.ollama_create(url, "smollm2", find_gguf(UNTRAINED_MODEL), folder)
        yield SimpleNamespace(url=url, name="granite")
    shutil.rmtree(folder)


@pytest.fixture
def ollama_model(ollama_server, monkeypatch):
    """The name "ollama:granite", with OLLAMA_HOST set for this process and its children."""
    monkeypatch.setenv("OLLAMA_HOST", ollama_server.url)
    return f"ollama:{ollama_server.name}"


@pytest.fixture(scope="session")
def llama_server(gguf):
    """The URL of a real llama-server with the default model."""
    with servers.llama_server(gguf) as (url, _):
        yield url


@pytest.fixture(scope="session")
def redis_url():
    port = servers.free_port()
    command = [servers.program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with servers.running(command, port):
        yield f"redis://127.0.0.1:{port}"


@pytest.fixture(scope="session")
def chromium():
    """The path of the browser."""
    return servers.program("chromium")
