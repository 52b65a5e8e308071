"""One proxy for each test module, in front of a scripted model."""

import pytest

from agentkit.server import Proxy
from tests.server.harness import ScriptedModel, serve_app


@pytest.fixture(scope="module")
def scripted_proxy():
    script = ScriptedModel()
    with serve_app(Proxy(script)) as url:
        yield url, script


@pytest.fixture
def url(scripted_proxy):
    return scripted_proxy[0]


@pytest.fixture
def script(scripted_proxy):
    scripted_proxy[1].__init__()
    return scripted_proxy[1]


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param
