import threading
from http.server import ThreadingHTTPServer

import pytest

from agentkit.models import http
from tests.models.scripted_server import Handler


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(http, "RETRY_DELAYS", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.routes, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
