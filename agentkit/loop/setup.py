"""What the record keeps of an agent, under the names of `Agent`'s keywords, so that a run can be replayed."""

import os
from dataclasses import replace
from typing import Any

from agentkit.loop.settings import Settings
from agentkit.models.base import ModelInfo
from agentkit.prompting.template import Prompt, builtin_prompts, parse_prompt, prompt_source
from agentkit.tools import Toolbox

_SETTING_NAMES = (
    *("guidance", "off_topic", "temperature", "max_tokens", "max_corrections", "max_result_chars"),
    *("think", "think_budget"),
)
_TOOL_FIELDS = (
    *("name", "description", "parameters", "repeatable", "secret", "examples"),
    *("read_only", "read_only_hint", "terminal", "requires"),
)


class RunSetup:
    """The setup of one recorded run. Its `settings` hold the prompt file as it was when the run started.

    The setup's `template` has the `name` and `source` of the prompt. Where the model's profile selects the
    prompt, that is known only after `add_model_info`.
    """

    def __init__(
        self, settings: Settings, toolbox: Toolbox, options: dict[str, Any], model_name: str
    ) -> None:
        prompt = settings.prompt.name if isinstance(settings.prompt, Prompt) else settings.prompt
        setup = {
            **options,
            **{name: getattr(settings, name) for name in _SETTING_NAMES},
            **settings.sampling,
            "prompt": prompt if prompt in builtin_prompts() else _get_file_path(prompt),
            "profile": _get_file_path(settings.profile),
            "tools": [{name: getattr(tool, name) for name in _TOOL_FIELDS} for tool in toolbox],
        }
        if template := _read_template(settings.prompt):
            setup["template"] = template
            if prompt not in builtin_prompts():
                settings = replace(settings, prompt=parse_prompt(template["source"], template["name"]))
        self.settings = settings
        self._snapshot = model_name, setup

    def add_model_info(self, info: ModelInfo) -> None:
        setup = self._snapshot[1]
        if self.settings.prompt is None and (template := _read_template(self.settings.resolve(info)[0].name)):
            setup = setup | {"template": template}
        self._snapshot = info.name, setup

    def get_snapshot(self) -> tuple[str, dict[str, Any]]:
        """Return the model's name and the setup. The tuple is the same object until one of them changes."""
        return self._snapshot


def _read_template(prompt: str | os.PathLike[str] | Prompt | None) -> dict[str, str] | None:
    if prompt is None or isinstance(prompt, Prompt):
        return None
    return {"name": str(prompt), "source": prompt_source(prompt)}


def _get_file_path(path: object) -> str | None:
    return os.path.abspath(path) if isinstance(path, str | os.PathLike) and os.path.isfile(path) else None
