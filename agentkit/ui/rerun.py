"""Replay a run with edited prompts on the page's model."""

import os
from typing import Any

from agentkit.loop.agent import Agent
from agentkit.loop.policy import Policy
from agentkit.loop.replay import replayer
from agentkit.prompting.template import builtin_prompts, prompt_source
from agentkit.runs.store import Record


def get_editable_prompts(record: Record) -> dict[str, Any]:
    """Return the run's `system` prompt, the `templates` by name, and the `current` one to start from."""
    templates = {name: prompt_source(name) for name in builtin_prompts()}
    current, source = _get_run_template(record)
    if templates.get(current, source) != source:
        current += " (as recorded)"
    templates = {current: source} | templates
    return {"system": record.setup["system"] or "", "templates": templates, "current": current}


def _get_run_template(record: Record) -> tuple[str, str]:
    """Return a label and the source of the template that the run used, or of the nearest substitute."""
    if source := record.metadata.get("template"):
        return "edited", source
    if template := record.setup.get("template"):
        return template["name"], template["source"]
    # Format 1 recorded only a name or path, and a run that never reached its model may have no template.
    name = record.setup["prompt"]
    if name not in builtin_prompts() and not os.path.isfile(name or ""):
        name = "default"
    return f"{name} (the run's own text was not recorded)", prompt_source(name)


def make_rerun_agent(
    record: Record, agent: Agent, *, system: str, template: str, is_same_agent: bool
) -> Agent:
    """The answer checks of `agent` apply again, so that the two runs differ only in what was edited."""
    return replayer(
        record,
        model=agent.model,
        system=system,
        template=template,
        policy=Policy(answer_checks=agent.policy.answer_checks if is_same_agent else ()),
        store=agent.store,
        timeout=agent.timeout,
    )
