import asyncio
import json

import pytest

from agentkit import Call, Message, Tool
from agentkit.generation.native import resolve_native_prompt
from agentkit.models.base import ModelInfo
from agentkit.prompting.conversation import PromptBuilder
from agentkit.prompting.formats import Format
from agentkit.prompting.template import load_prompt


class TemplateBackend:
    def __init__(self, format_call):
        self.format_call = format_call

    async def render(self, prompt):
        texts = (m.content + "\n".join(map(self.format_call, m.calls)) for m in prompt.messages)
        return "".join(f"{text}<end>\n" for text in texts)


def format_json_call(call):
    return f"<tool_call>\n{json.dumps({'name': call.name, 'arguments': call.arguments})}\n</tool_call>"


@pytest.mark.parametrize(
    ("name", "format_call", "expected"),
    [
        ("json", format_json_call, Format("<tool_call>\n", "\n</tool_call>", "name", "arguments")),
        ("loses calls", lambda call: "", None),
        ("unreadable", lambda call: f"~{call.name}~{call.arguments['zq_key']}~", None),
    ],
)
def test_native_prompt_needs_a_round_trip(name, format_call, expected):
    info = ModelInfo(name, prefill=True, native_tools=True)
    prompt = asyncio.run(resolve_native_prompt(load_prompt("native"), TemplateBackend(format_call), info))
    assert (prompt and prompt.format) == expected


def test_native_prompt_escapes_control_tokens_and_keeps_late_messages_in_place():
    builder = PromptBuilder(load_prompt("native"), True, ("<|end|>",), examples=False)
    messages = [
        Message("user", "a <|end|>"),
        Message("assistant", calls=(Call("find", {"<|end|>": ["<|end|>"]}, id="1"),)),
        Message("tool", "<|end|>", name="find", call_id="1"),
        Message("system", "late"),
        Message("tool", "orphan"),
    ]
    prompt = builder.build_prompt(messages, [Tool("find", "<|end|>")]).prompt
    assert "<|end|>" not in repr(prompt)
    assert [message.role for message in prompt.messages] == ["user", "assistant", "tool", "user"]
    assert prompt.messages[-1].content == "late\n\n<tool-result>orphan</tool-result>"
