"""Downloads, with the real client against a stand-in for the Hub."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agentkit import ModelError
from agentkit.models.hub import find_gguf, select_gguf
from tests import servers

CONTENT = bytes(range(256)) * 4096


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        missing = not self.path.endswith(".bin")
        self.send_response(404 if missing else 200)
        headers = {"x-repo-commit": "a" * 40, "etag": '"e1"', "content-length": str(len(CONTENT))}
        for name, value in ({"x-error-code": "EntryNotFound"} if missing else headers).items():
            self.send_header(name, value)
        self.end_headers()
        return not missing

    def do_GET(self):
        if self.do_HEAD():
            self.wfile.write(CONTENT[:1000])
            self.server.sending = True
            self.server.flowing.wait()
            self.wfile.write(CONTENT[1000:])

    def log_message(self, *_):
        pass


def test_a_killed_download_is_made_good_and_later_runs_are_offline_and_quiet(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.requests, hub.sending, hub.flowing, hub.handle_error = (
            0,
            False,
            threading.Event(),
            lambda *_: None,
        )
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "hf")}
        env |= {"AGENTKIT_HOME": str(tmp_path), "NO_PROXY": "127.0.0.1"}

        def start(name="sub/w.bin"):
            script = f"from agentkit.models.hub import fetch; print(fetch('o/r', [{name!r}]) / {name!r})"
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            return subprocess.Popen([sys.executable, "-c", script], env=env, text=True, **pipes)

        with start() as killed:
            servers.wait_until(lambda: hub.sending)
            killed.kill()
        hub.flowing.set()
        (path,) = {process.communicate()[0] for process in [start(), start()]}
        with open(path.strip(), "rb") as file:
            assert file.read() == CONTENT

        before = hub.requests
        assert start().communicate() == (path, "") and hub.requests == before
        assert "o/r has no absent.json" in start("absent.json").communicate()[1]
        hub.shutdown()


FILES = ["README.md", "mmproj-Q8_0.gguf", "m-IQ4_K_M.gguf", "m-Q4_K_M.gguf", "m-Q8_0.gguf", "m.f16.gguf"]


@pytest.mark.parametrize(
    ("filenames", "quantization", "expected"),
    [
        (FILES, None, "m-Q4_K_M.gguf"),
        (FILES, "Q8_0", "m-Q8_0.gguf"),
        (FILES, "F16", "m.f16.gguf"),
        (["Q6_K/m-00002-of-00002.gguf", "Q6_K/m-00001-of-00002.gguf"], None, "Q6_K/m-00001-of-00002.gguf"),
        (["model.gguf"], None, "model.gguf"),
        (["model.safetensors"], "Q4_0", None),
    ],
)
def test_gguf_is_selected_by_quantization(filenames, quantization, expected):
    assert select_gguf("o/r", filenames, quantization) == expected


def test_missing_quantization_lists_the_files():
    with pytest.raises(ModelError, match=r"no Q2_K file.*m-Q8_0\.gguf"):
        select_gguf("o/r", FILES, "Q2_K")


def test_unsupported_checkpoint_says_how_to_get_a_gguf(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    (tmp_path / "model.safetensors").touch()
    with pytest.raises(ModelError, match="hf:OWNER/REPO:Q4_K_M"):
        find_gguf(str(tmp_path))
