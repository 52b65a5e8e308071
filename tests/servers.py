"""Start and stop the real programs that tests talk to."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest


def program(name):
    """Find a program on PATH. Without it the test is skipped, except in CI."""
    if path := shutil.which(name):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)


@contextmanager
def running(command, port, *, health=None, env=None, output=subprocess.DEVNULL):
    """Run a server until the block ends. It is up once it accepts connections, and `health` gives 200."""
    process = subprocess.Popen(
        [str(word) for word in command],
        env=os.environ | (env or {}),
        stdout=output,
        stderr=output,
        start_new_session=True,
    )

    def is_up():
        assert process.poll() is None, f"{command[0]} ended with {process.returncode}"
        with suppress(OSError, httpx.TransportError), socket.create_connection(("127.0.0.1", port)):
            return not health or httpx.get(f"http://127.0.0.1:{port}{health}", trust_env=False).is_success
        return False

    try:
        wait_until(is_up, 180)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # The group, since Ollama's runners are its children.
        process.wait()


def threads():
    return os.environ.get("AGENTKIT_THREADS", "2")


@contextmanager
def llama_server(gguf):
    port = free_port()
    command = [program("llama-server"), "-m", gguf, "--port", port, "-c", 4096, "-np", 1, "-t", threads()]
    with running(command, port, health="/health") as process:
        yield f"http://127.0.0.1:{port}", process


def ollama_create(url, name, gguf, folder):
    """Import `gguf`, with the documented template of its model family if there is one."""
    modelfiles = (Path(__file__).parent.parent / "docs" / "ollama").glob("*.Modelfile")
    template = "".join(path.read_text() for path in modelfiles if path.stem in Path(gguf).name.lower())
    (folder / "Modelfile").write_text(f"FROM {gguf}\nPARAMETER num_thread {threads()}\n{template}")
    command = [program("ollama"), "create", name, "-f", folder / "Modelfile"]
    subprocess.run(command, env=os.environ | {"OLLAMA_HOST": url}, check=True, capture_output=True)
