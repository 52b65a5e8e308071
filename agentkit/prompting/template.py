"""Read a prompt file: front matter, then sections headed [system], [user] and [assistant]."""

import os
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

from agentkit.errors import UsageError
from agentkit.files import read_text
from agentkit.messages import Message, Role
from agentkit.prompting.formats import FORMATS, Format
from agentkit.prompting.wording import compile_template, read_builtin

_FRONT = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*\n(.*)", re.DOTALL)
_HEADING = re.compile(r"^[ \t]*\[(system|user|assistant)\][ \t]*$", re.MULTILINE | re.IGNORECASE)
_KEYS = ("description", "format", "results")
_PROBE = "\0"


@dataclass(frozen=True, eq=False)
class Prompt:
    name: str
    description: str
    format: Format
    results: tuple[str, str]
    """What goes before and after a result."""
    sections: tuple[tuple[Role, str], ...]

    @property
    def is_native(self) -> bool:
        """The model's own chat template shows the tools, calls and results."""
        return not self.sections

    def result(self, text: str) -> str:
        return text.join(self.results)

    def opening(self, tools: str, *, examples: bool = False) -> tuple[Message, ...]:
        """The system message and the example turns. Each is its own template, so no value can add one."""
        form = self.format
        values = {"call": form.call, "answer": form.answer, "result": self.result, "examples": examples}
        return tuple(
            Message(role, _render(source, self.name, tools=tools, **values)) for role, source in self.sections
        )


@cache
def builtin_prompts() -> list[str]:
    entries = files("agentkit.prompts").iterdir()
    return sorted(entry.name.removesuffix(".md") for entry in entries if entry.name.endswith(".md"))


def prompt_source(prompt: str | os.PathLike[str]) -> str:
    if prompt in builtin_prompts():
        return _builtin_source(str(prompt))
    if not os.path.isfile(prompt):
        raise UsageError(
            f"There is no prompt {str(prompt)!r}. Give a file, or {', '.join(builtin_prompts())}."
        )
    return read_text(Path(prompt))


def load_prompt(prompt: str | os.PathLike[str] | Prompt) -> Prompt:
    """Give a built-in prompt by name, or the one in a file as it is now."""
    return prompt if isinstance(prompt, Prompt) else parse_prompt(prompt_source(prompt), str(prompt))


@lru_cache(maxsize=64)
def parse_prompt(source: str, name: str) -> Prompt:
    if not (parts := _FRONT.fullmatch(source.replace("\r\n", "\n"))):
        raise UsageError(
            f"The prompt {name} must open with `format` and `results` between two lines of ---. "
            "`agentkit prompts show default` is an example."
        )
    front = _front_matter(parts[1], name)
    if front["format"].lower() == "native":
        if parts[2].strip():
            raise UsageError(f"The prompt {name} has the format native, which takes no sections.")
        return Prompt(
            name, front.get("description", ""), FORMATS["tool-call"], load_prompt("default").results, ()
        )
    if (form := FORMATS.get(front["format"].lower())) is None:
        raise UsageError(
            f"The prompt {name} has the format {front['format']!r}. Use {', '.join(FORMATS)} or native."
        )
    before, found, after = _render(front["results"], name, result=_PROBE).partition(_PROBE)
    if not found or _PROBE in after:
        raise UsageError(f"In the prompt {name}, `results` must hold {{{{ result }}}} once.")
    loose, *rest = _HEADING.split(parts[2])
    pairs = [("system", loose), *zip(rest[::2], rest[1::2], strict=True)]
    sections = tuple((cast(Role, role.lower()), text) for role, text in pairs if text.strip())
    roles = [role for role, _ in sections]
    if roles != ["system", *["user", "assistant"] * (len(roles) // 2)]:
        raise UsageError(
            f"The prompt {name} needs one [system] section, then [user] and [assistant] in pairs."
        )
    prompt = Prompt(name, front.get("description", ""), form, (before, after), sections)
    if not any(_PROBE in message.content for message in prompt.opening(_PROBE)):
        raise UsageError(f"The prompt {name} never shows the tools. Put {{{{ tools }}}} in it.")
    return prompt


@cache
def _builtin_source(name: str) -> str:
    return read_builtin(f"{name}.md")


def _front_matter(text: str, name: str) -> dict[str, str]:
    import yaml

    try:
        front = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise UsageError(f"The front matter of the prompt {name} is not YAML: {cause}") from None
    fields = {str(key).lower(): str(value) for key, value in front.items()} if isinstance(front, dict) else {}
    required = {"format"} if fields.get("format", "").lower() == "native" else {"format", "results"}
    if not required <= fields.keys() <= set(_KEYS):
        raise UsageError(
            f"The front matter of the prompt {name} needs `format` and `results`, and may have a "
            f"`description`. It has: {', '.join(fields) or 'nothing'}."
        )
    return fields


def _render(source: str, name: str, **values: Any) -> str:
    try:
        return compile_template(source).render(values).strip()
    except Exception as error:  # A template is the user's code, and can raise anything.
        raise UsageError(f"The prompt {name} cannot be rendered: {error}.") from None
