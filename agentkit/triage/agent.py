"""The support agent: its tools, its prompt and its policy."""

from functools import partial
from pathlib import Path
from typing import Any

import yaml

from agentkit import Agent, Policy, RateLimit, tool
from agentkit.paths import data_dir
from agentkit.prompting import say
from agentkit.prompting.wording import read_builtin
from agentkit.triage import checks
from agentkit.triage.desk import Desk
from agentkit.triage.tools import support_tools

EXAMPLES = (
    "my email tech@example.com is locked and i cant login",
    "is the api service down?",
    "The export button fails every time I download a report.",
    "Please refund order ORD-1002.",
)


def triage_agent(
    model: Any = None, *, data: str | Path | None = None, system: str | None = None, **options: Any
) -> Agent:
    """Make the agent for the desk in the folder `data`. Other keywords are `Agent`'s.

    Pass the signed-in customer's address as the `caller` of each run. `system` adds to its prompt.
    """
    desk = Desk(data or data_dir() / "triage")
    reach = {key: options[key] for key in ("base_url", "context") if key in options}
    summarizer = Agent(model, system=say("triage/summarize"), max_tokens=300, **reach)
    examples = yaml.safe_load(read_builtin("triage/examples.yaml"))
    tools = [tool(one, examples=examples[one.name]) for one in support_tools(desk, summarizer)]
    policy = Policy(
        rate_limits=[
            RateLimit("60/hour", tool="reset_password"),
            RateLimit("10/hour", tool="refund_order"),
            RateLimit("120/minute"),
        ],
        call_checks=[checks.addresses_are_given, partial(checks.refund_is_possible, desk)],
        answer_checks=[
            checks.stays_on_support,
            checks.ids_come_from_results,
            partial(checks.status_comes_from_results, desk),
        ],
    )
    options = {
        "prompt": "action",
        "max_steps": 5,
        "policy": policy,
        "off_topic": examples["off_topic"],
        "name": "support triage",
        **options,
    }
    options["metadata"] = {**options.get("metadata", {}), "agent": f"triage: {desk.folder}"}
    return Agent(model, tools=tools, system=say("triage/system", more=system), **options)
