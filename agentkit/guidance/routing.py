"""Select a tool from example requests, for an agent that also has examples of what it must decline."""

from collections.abc import Sequence

from agentkit.generation.decoding import select_option
from agentkit.guidance.context import TurnContext
from agentkit.guidance.retrieval import summarize_tool
from agentkit.messages import Message
from agentkit.models.regression import score_labels
from agentkit.prompting import say
from agentkit.prompting.conversation import PromptBuilder
from agentkit.tools import Tool

_CANDIDATE_COUNT = _EXAMPLES_PER_CANDIDATE = 3
_SCORE_TO_LOGPROB = 10.0
_NO_TOOL_BONUS = 0.1  # A request that resembles no example is probably off topic.
_MIN_FURTHER_SCORE = 0.4  # A second tool for the same request must score this well.


async def route_request(
    context: TurnContext, builder: PromptBuilder, tools: Sequence[Tool], off_topic: Sequence[str]
) -> Tool | None:
    """A regression on the examples proposes candidates, and the model selects after seeing the nearest."""
    examples: list[tuple[str, Tool | None]] = [(text, None) for text in off_topic]
    examples += [(text, tool) for tool in tools for text in tool.examples or [summarize_tool(tool)]]
    request = context.request.text
    scores, similarities = await score_labels(examples, request)
    if context.calls:
        called = {call.name for call in context.calls}
        further = [t for t in tools if t.name not in called and scores[t] >= _MIN_FURTHER_SCORE]
        return max(further, key=scores.__getitem__, default=None)
    scores[None] += _NO_TOOL_BONUS
    candidates = sorted(scores, key=lambda tool: -scores[tool])[:_CANDIDATE_COUNT]
    nearest = sorted(range(len(examples)), key=lambda index: -similarities[index])
    shown = {
        i for c in candidates for i in [n for n in nearest if examples[n][1] is c][:_EXAMPLES_PER_CANDIDATE]
    }
    shots = [(examples[i][0], _format_label(examples[i][1])) for i in reversed(nearest) if i in shown]
    prompt = builder.build_prompt(
        [Message("user", say("guidance/samples", shots=shots, request=request))], None
    )
    lead = say("guidance/label_start")
    labels = {f" {_get_label(tool)}\n": tool for tool in candidates}
    bonuses = {label: _SCORE_TO_LOGPROB * scores[tool] for label, tool in labels.items()}
    label, _ = await select_option(context.session, prompt, lead, bonuses)
    rounded = {option.strip(): round(scores[tool], 2) for option, tool in labels.items()}
    context.report("shortlist", "routed", changed=False, tool=label.strip(), scores=rounded)
    return labels[label]


def _get_label(tool: Tool | None) -> str:
    return tool.name if tool else say("guidance/no_tool")


def _format_label(tool: Tool | None) -> str:
    return f"{say('guidance/label_start')} {_get_label(tool)}"
