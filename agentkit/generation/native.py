"""Derive a model's call format from its own chat template, and check that a call survives the round trip."""

import re
from dataclasses import replace

from agentkit.errors import ModelError
from agentkit.extraction import extract
from agentkit.messages import Call, Message
from agentkit.models.base import ChatPrompt, Model, ModelInfo, shared_start
from agentkit.prompting.formats import Format
from agentkit.prompting.native import format_definition
from agentkit.prompting.template import Prompt
from agentkit.tools import Tool, Toolbox

_CALLS = tuple(Call("zq_tool", {"zq_key": f"zq{index}"}, id=f"zq000000{index}") for index in (1, 2))
_RESULT = "zq_result"
_TWO_CALLS = re.compile(
    r'\s*(?P<opener>[^{\s][^{]*)\{"name": ?"zq_tool", ?"(?P<key>\w+)": ?\{"zq_key": ?"zq1"\}\}'
    r"(?P<closer>[^{]*?)\s*(?P=opener)\{"
)
_CACHE_SIZE = 64
_formats: dict[ModelInfo, Format | None] = {}


async def resolve_native_prompt(prompt: Prompt, model: Model, info: ModelInfo) -> Prompt | None:
    """Return `prompt` with the model's own format, or None if sample calls do not survive the template."""
    if info not in _formats:
        if len(_formats) >= _CACHE_SIZE:
            _formats.clear()
        _formats[info] = await _detect_format(model) if info.native_tools and info.prefill else None
    return replace(prompt, format=call_format) if (call_format := _formats[info]) else None


async def _detect_format(model: Model) -> Format | None:
    tool = Tool("zq_tool", "-", {"properties": {"zq_key": {"type": "string"}}, "required": ["zq_key"]})
    request, tools = Message("user", "?"), (format_definition(tool),)
    results = [Message("tool", _RESULT, name=call.name, call_id=call.id) for call in _CALLS]
    opening = await model.render(ChatPrompt((request,), tools))
    try:
        whole = await model.render(ChatPrompt((request, Message("assistant", calls=_CALLS), *results), tools))
    except ModelError:  # Some templates refuse two calls in one message.
        return None
    reply, found, _ = whole.removeprefix(shared_start(opening, whole)).partition(_RESULT)
    if not found or tuple(extract(reply, Toolbox([tool])).calls) != _CALLS:
        return None
    if not (found_calls := _TWO_CALLS.match(reply)):
        return None
    return Format(found_calls["opener"], found_calls["closer"], "name", found_calls["key"])
