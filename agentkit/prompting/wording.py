"""Render the files in `prompts/`. Values are only ever substituted, never read as templates."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from agentkit.messages import Correction

if TYPE_CHECKING:
    from jinja2 import Environment, Template


def read_builtin(name: str) -> str:
    return files("agentkit.prompts").joinpath(name).read_text("utf-8")


def say(template: str, /, **values: Any) -> str:
    """Render `prompts/<template>.md`."""
    return _builtin(template).render(values).strip()


def describe_correction(correction: Correction) -> str:
    return say("turn/correction", c=correction)


@lru_cache(maxsize=256)
def compile_template(source: str) -> Template:
    return _environment().from_string(source)


@cache
def _builtin(name: str) -> Template:
    return compile_template(read_builtin(f"{name}.md"))


@cache
def _environment() -> Environment:
    from jinja2 import StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    return ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True)
