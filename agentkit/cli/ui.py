"""`agentkit ui`."""

import secrets
import socket
import sys
import webbrowser
from typing import Any

import click

from agentkit.cli import options
from agentkit.errors import UsageError

_DEFAULT_PORT = 8765


@click.command("ui")
@options.together(options.tools, options.allow, options.data, options.customer)
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help=f"[default: {_DEFAULT_PORT}, if free]"
)
@click.option(
    "--open/--no-open", "open_browser", default=True, help="Open a browser, when run from a terminal."
)
@options.together(options.running, options.timeout, options.store)
def command(port: int | None, open_browser: bool, customer: str | None, **agent_options: Any) -> None:
    """Watch, approve and browse runs in a web page: the triage agent's, or with --tools your own.

    \b
    Examples:
      agentkit ui --customer ana@example.com
      agentkit ui --tools calc --model ollama:llama3.1
    """
    import uvicorn

    from agentkit.ui import create_app

    examples: tuple[str, ...] = ()
    if not agent_options["tools"]:
        from agentkit.triage.agent import EXAMPLES as examples

        del agent_options["tools"]
        if agent_options.pop("allow"):
            raise UsageError("--allow goes with --tools. The triage agent's refunds always need approval.")
    elif agent_options["data"]:
        raise UsageError("--data belongs to the triage agent, so it cannot go with --tools.")
    token = secrets.token_urlsafe(24)
    app = create_app(
        options.make_agent(**agent_options, approvals="wait"), token=token, caller=customer, examples=examples
    )
    with _create_listener(port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
        click.echo(url)
        click.echo("Open this address in a browser. Ctrl-C stops the server.", err=True)
        if open_browser and sys.stdout.isatty():
            webbrowser.open(url)
        # At a level below "warning", the access log would contain the token.
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)
        uvicorn.Server(config).run([listener])


def _create_listener(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _create_listener(0)
        raise UsageError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
