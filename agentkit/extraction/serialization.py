"""Write calls as models do, in each dialect and with their typical damage. The inverse of the scanner."""

import html
import json
import re
from collections.abc import Callable, Collection
from typing import Any

from agentkit.messages import Call

DAMAGE = (
    *("single_quotes", "smart_quotes", "unquoted_keys", "python_literals", "raw_control", "comments"),
    *("trailing_comma", "missing_comma", "doubled_braces", "missing_close", "extra_close"),
)

# NAME and the body's placeholder are filled in. Models write these in any mix with prose.
TEMPLATES = {
    "tool-call": "<tool-call>CALL</tool-call>",
    "backslash": "<\\tool-call>\nCALL",
    "bare": "CALL",
    "fenced": "```json\nCALL\n```",
    "hermes": "<tool_call>\nCALL\n</tool_call>",
    "qwen-xml": "<tool_call>\n<function=NAME>\nTAGS</function>\n</tool_call>",
    "llama": "<|python_tag|>CALL",
    "llama-function": "<function=NAME>ARGUMENTS</function>",
    "mistral": "[TOOL_CALLS]NAME[ARGS]ARGUMENTS",
    "mistral-list": "[TOOL_CALLS] [CALL]",
    "granite": "<|tool_call|>[CALL]",
    "deepseek": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>NAME\n"
    "```json\nARGUMENTS\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "glm": "<tool_call>NAME\nTAGS</tool_call>",
    "kimi": "<|tool_calls_section_begin|><|tool_call_begin|>functions.NAME:0"
    "<|tool_call_argument_begin|>ARGUMENTS<|tool_call_end|><|tool_calls_section_end|>",
    "kimi-3": '<|open|>tools<|sep|><|open|>call tool="NAME" index="1"<|sep|>TAGS'
    "<|close|>call<|sep|><|close|>tools<|sep|>",
    "gpt-oss": "<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>ARGUMENTS<|call|>",
    "gemma": "<|tool_call>call:NAMETOKENS<tool_call|>",
    "tool-code": "```tool_code\nprint(NAME(KEYWORDS))\n```",
    "python": "[NAME(KEYWORDS)]",
    "invoke": '<function_calls>\n<invoke name="NAME">\nTAGS</invoke>\n</function_calls>',
    "seed": "<seed:tool_call>\n<function=NAME>\nTAGS</function>\n</seed:tool_call>",
    "hunyuan": "<tool_calls:hy>\n<tool_call:hy>NAME<tool_sep:hy>\nTAGS</tool_call:hy>\n</tool_calls:hy>",
    "minicpm": '<function name="NAME">TAGS</function>',
    "minimax-3": ']<]minimax[>[<tool_call>\n]<]minimax[>[<invoke name="NAME">TAGS]<]minimax[>[</invoke>\n'
    "]<]minimax[>[</tool_call>",
    "apertus": '<|tools_prefix|>[{"NAME": ARGUMENTS}]<|tools_suffix|>',
    "solar": "<|tool_calls|><|tool_call:begin|>0<|tool_call:name|>NAME<|tool_call:args|>ARGUMENTS"
    "<|tool_call:end|>",
    "react": "Action: NAME\nAction Input: ARGUMENTS",
}
_TAGS = {
    "qwen-xml": "<parameter={key}>\n{text}\n</parameter>\n",
    "glm": "<arg_key>{key}</arg_key>\n<arg_value>{text}</arg_value>\n",
    "kimi-3": '<|open|>argument key="{attribute}"<|sep|>{text}<|close|>argument<|sep|>',
    "invoke": '<parameter name="{attribute}">{text}</parameter>\n',
    "seed": "<parameter={key}>{text}</parameter>\n",
    "hunyuan": "<arg_key:hy>{key}</arg_key:hy>\n<arg_value:hy>{text}</arg_value:hy>\n",
    "minicpm": '<param name="{attribute}">{cdata}</param>',
    "minimax-3": "]<]minimax[>[<{key}>{text}]<]minimax[>[</{key}>",
}
_PLACEHOLDER = re.compile(r"NAME|(?<!TOOL_)CALL|ARGUMENTS|TAGS|TOKENS|KEYWORDS")


def write(call: Call, dialect: str, damage: Collection[str] = ()) -> str:
    """The call in one of `TEMPLATES`. `damage` applies where the dialect holds JSON."""
    arguments = call.arguments
    parts: dict[str, Callable[[], str]] = {
        "NAME": lambda: call.name,
        "CALL": lambda: _format_document({"name": call.name, "arguments": arguments}, damage),
        "ARGUMENTS": lambda: _format_document(arguments, damage),
        "KEYWORDS": lambda: ", ".join(f"{key}={value!r}" for key, value in arguments.items()),
        "TOKENS": lambda: _format_token_quoted(arguments),
        "TAGS": lambda: "".join(
            _TAGS[dialect].format(
                key=key,
                attribute=html.escape(key),
                text=format_raw_value(value),
                cdata=f"<![CDATA[{value}]]>" if isinstance(value, str) else format_raw_value(value),
            )
            for key, value in arguments.items()
        ),
    }
    return _PLACEHOLDER.sub(lambda part: parts[part[0]](), TEMPLATES[dialect])


def format_raw_value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _format_document(value: dict[str, Any], damage: Collection[str]) -> str:
    text = _format_json(value, damage)
    if "missing_close" in damage:
        return text[:-1]
    return text + "}" * ("extra_close" in damage)


def _format_json(value: Any, damage: Collection[str]) -> str:
    if isinstance(value, str):
        return _format_string(value, damage)
    if isinstance(value, dict):
        items = [
            f"{key if 'unquoted_keys' in damage and key.isidentifier() else _format_string(key, damage)}: "
            + _format_json(item, damage)
            for key, item in value.items()
        ]
        braces = 2 if "doubled_braces" in damage else 1
        return (
            "{" * braces
            + _join_items(items, "\n" if "missing_comma" in damage else ", ", damage)
            + "}" * braces
        )
    if isinstance(value, list):
        return "[" + _join_items([_format_json(item, damage) for item in value], ", ", damage) + "]"
    return repr(value) if "python_literals" in damage else json.dumps(value)


def _join_items(items: list[str], separator: str, damage: Collection[str]) -> str:
    comment = " // a note\n" if "comments" in damage else ""
    return (separator + comment).join(items) + "," * bool(items and "trailing_comma" in damage)


def _format_string(text: str, damage: Collection[str]) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    if "raw_control" in damage:
        quoted = re.sub(r"\\.", lambda escape: {"\\n": "\n", "\\t": "\t"}.get(escape[0], escape[0]), quoted)
    if "single_quotes" in damage:
        return "'" + quoted[1:-1].replace("'", "\\'") + "'"
    if "smart_quotes" in damage and not {"“", "”"} & set(text):
        return f"“{quoted[1:-1]}”"
    return quoted


def _format_token_quoted(value: Any) -> str:
    if isinstance(value, dict):
        members = (
            f"{key if key.isidentifier() else _format_token_quoted(key)}:{_format_token_quoted(item)}"
            for key, item in value.items()
        )
        return "{" + ",".join(members) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_format_token_quoted, value)) + "]"
    return f'<|"|>{value}<|"|>' if isinstance(value, str) else json.dumps(value)
