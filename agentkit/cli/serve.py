"""`agentkit serve`: the proxy."""

import os
import socket
from contextlib import suppress
from typing import Any

import click

from agentkit.cli import options
from agentkit.cli.terminal import printable
from agentkit.errors import ModelError, ModelNotFoundError, UsageError
from agentkit.files import read_text
from agentkit.network import is_loopback

_POSITIVE = click.IntRange(min=1)
_SHUTDOWN_SECONDS = 5  # Less than the 10 seconds after which `docker stop` sends SIGKILL.


@click.command("serve")
@options.generation
@options.think
@options.think_budget
@options.system
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs API keys.")
@click.option("--port", type=click.IntRange(0, 65535), default=11435, show_default=True, help="0 picks one.")
@click.option(
    "--api-key",
    "keys",
    multiple=True,
    metavar="KEY",
    help="A key for clients. It shows in `ps`, unlike those in $AGENTKIT_SERVE_KEYS (with commas).",
)
@click.option("--key-file", metavar="FILE", help="Keys that clients may use, one on each line.")
@click.option("--allow-host", "hosts", multiple=True, metavar="NAME", help="Accept this name in Host.")
@click.option("--allow-origin", "origins", multiple=True, metavar="URL", help="Accept calls from this site.")
@click.option("--rate", metavar="RATE|off", help="Requests for each key. [default: 600/minute with keys]")
@click.option("--redis", metavar="URL", envvar="AGENTKIT_REDIS", help="Share the rate with other replicas.")
@click.option("--max-body", type=_POSITIVE, metavar="BYTES", help="[default: 8 MiB]")
@click.option("--max-tools", type=_POSITIVE, metavar="N", help="[default: 512]")
@click.option("--concurrency", type=_POSITIVE, metavar="N", help="Turns at once. [default: 256; embedded 1]")
@click.option(
    "--max-queue", type=click.IntRange(min=0), metavar="N", help="Turns that may wait. [default: 256]"
)
@click.option(
    "--timeout", type=click.FloatRange(min=0, min_open=True), metavar="SECONDS", help="[default: 900]"
)
@click.option("--quiet", "-q", is_flag=True, help="Do not log each request.")
def command(host: str, port: int, key_file: str | None, quiet: bool, **arguments: Any) -> None:
    """Give OpenAI, Ollama and Anthropic clients tool calling on a model that has none.

    \b
    Examples:
      agentkit serve                  # the embedded model
      agentkit serve --model ollama:  # every model installed in Ollama
    """
    import asyncio
    import logging

    import uvicorn

    from agentkit.loop.settings import Settings
    from agentkit.server import Limits, Proxy

    arguments = options.given(arguments)
    arguments["keys"] = _read_keys(arguments["keys"], key_file)
    if not is_loopback(host):
        if not arguments["keys"]:
            raise UsageError(
                f"On {host} others can reach the proxy, so it needs API keys. "
                "Set AGENTKIT_SERVE_KEYS, or give --key-file."
            )
        arguments["hosts"] = arguments["hosts"] or (
            "*",
        )  # The public names are unknown, and keys are required.
    limits = Limits(
        **{name: arguments.pop(name) for name in Limits.__dataclass_fields__ if name in arguments}
    )
    settings = Settings(
        **{name: arguments.pop(name) for name in Settings.__dataclass_fields__ if name in arguments}
    )
    proxy = Proxy(**arguments, settings=settings, limits=limits)

    with _bind_socket(host, port) as listener:
        try:
            asyncio.run(proxy.prepare())
        except ModelError as error:
            if proxy.is_embedded or isinstance(error, ModelNotFoundError):
                raise
            click.echo(f"Warning: {printable(str(error))} Until then, /health gives 503.", err=True)
        listener.listen(2048)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        click.echo(
            f"Serving {url}/v1 to OpenAI clients, and {url} to Ollama and Anthropic clients.", err=True
        )
        config = uvicorn.Config(
            proxy,
            access_log=not quiet,
            log_level="warning" if quiet else "info",
            ws="none",
            server_header=False,
            proxy_headers=False,  # Otherwise a local client could spoof its address to evade the rate limit.
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        # Requests that are cancelled at shutdown would each log a traceback.
        logging.getLogger("uvicorn.error").addFilter(
            lambda record: not (record.exc_info and record.exc_info[0] is asyncio.CancelledError)
        )
        with suppress(KeyboardInterrupt):  # Ctrl-C is the normal way to stop the server.
            uvicorn.Server(config).run([listener])


def _read_keys(given: tuple[str, ...], key_file: str | None) -> list[str]:
    lines = [line.strip() for line in read_text(key_file).split("\n")] if key_file else []
    from_file = [line for line in lines if line and not line.startswith("#")]
    if key_file and not from_file:
        raise UsageError(f"{key_file} holds no key. Write one on each line.")
    if not all(key.strip() for key in given):
        raise UsageError("--api-key is empty.")
    listed = (*given, *from_file, *os.environ.get("AGENTKIT_SERVE_KEYS", "").split(","))
    keys = [key.strip() for key in listed if key.strip()]
    if not all(key.isascii() and key.isprintable() for key in keys):
        raise UsageError("An API key must be printable ASCII, since it is sent in a header.")
    return keys


def _bind_socket(host: str, port: int) -> socket.socket:
    """Bind before the model loads, so that a port in use is reported immediately."""
    # asyncio turns Nagle's algorithm off only where the protocol is named.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise UsageError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port."
        ) from None
    return listener
