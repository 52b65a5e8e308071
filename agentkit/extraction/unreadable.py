"""Detect a call in an unsupported format, so that it gets a correction instead of passing as an answer."""

import re
from collections.abc import Iterator

from agentkit.tools import Tool, Toolbox

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]{1,400}`", re.DOTALL)
_KEYWORD = r"(?:tool|func|invoke|call|action|plugin)"
# Markup that is specific to models: a special token, a namespaced or compound tag, or an upper-case label.
_MARKER = rf"<(?:[|｜]|[\w-]{{0,40}}(?:[:|_]|(?i:{_KEYWORD}|name)))[^<>\n]{{0,80}}|\[[A-Z_]{{2,30}}[\]: ]"
_AFTER_MARKER = re.compile(rf"""(?:{_MARKER})>?\s{{0,8}}["']?\Z""")
_AFTER_CALL_MARKER = re.compile(
    rf"""(?:\A|[\n>])[ \t]*<[^<>\s]{{0,40}}(?i:{_KEYWORD})[^<>\n]{{0,80}}>?\s{{0,8}}["']?\Z"""
)
_BEFORE_MARKUP = re.compile(r"""["']?\s{0,8}(?:/>|>?\s{0,8}[<{(])""")
_AT_LINE_START = re.compile(r"(?:\A|\n)[^\w\n{\"]{0,8}(?:\w{1,16}[:=]\W{0,4})?\Z")
_AFTER_YAML_KEY = re.compile(r"(?im)^[ \t-]*(?:tool|function)(?:_name)?: *\Z|\A[ -]*(?:name|action): *\Z")
_CALL_TOKEN = re.compile(
    rf"(?<![ \"*(])<[|｜](?![^<>]{{0,40}}(?i:result|response|output|end))"
    rf"[^<>\s]{{0,40}}(?i:{_KEYWORD})[^<>\s]{{0,40}}>\n?[\w{{\[<]"
)
_LOOKBEHIND, _LOOKAHEAD = 160, 300
_MAX_OCCURRENCES = 200


def find_unreadable_calls(prose: str, toolbox: Toolbox) -> Iterator[tuple[str | None, str]]:
    """Yield the tool name, if known, and the text of each apparent call outside code spans and fences."""
    if "`" in prose:
        prose = _CODE.sub("`", prose)
    prose = prose.strip()
    for tool in toolbox:
        start = -1
        for _ in range(_MAX_OCCURRENCES):
            if (start := prose.find(tool.name, start + 1)) < 0:
                break
            end = start + len(tool.name)
            before, after = prose[max(start - _LOOKBEHIND, 0) : start], prose[end : end + _LOOKAHEAD]
            if _is_call(tool, before, after):
                yield tool.name, (before.rpartition("\n")[2][-40:] + tool.name + after)
    if ("<|" in prose or "<｜" in prose) and (token := _CALL_TOKEN.search(prose)):
        yield None, prose[token.start() : token.start() + _LOOKAHEAD]


def _is_call(tool: Tool, before: str, after: str) -> bool:
    """Whether the tool's name, between `before` and `after`, is part of a call and not of a sentence."""
    if before[-1:].isalnum() or after[:1].isalnum() or "_" in (before[-1:], after[:1]):
        return False
    if _AFTER_CALL_MARKER.search(before) and _BEFORE_MARKUP.match(after):
        return True
    key = "(?:" + "|".join(map(re.escape, tool.parameters["properties"])) + ")"
    if not tool.parameters["properties"]:
        key = "(?!)"
    if before.endswith("<"):
        return bool(re.match(rf"""\s+{key} ?=|>\s*(?:<{key}>|\{{\s*["']{key}["'])""", after))
    if _AFTER_MARKER.search(before):
        return bool(re.search(rf"""[<>="'{{(\]]\s?{key}["']?\s?[<>=:\[]""", after))
    if _AFTER_YAML_KEY.search(before):
        return bool(re.match(rf"[ \r]*\n\s*(?:{key}|arg(?:ument)?s|parameters|input):", after))
    return bool(
        _AT_LINE_START.search(before) and re.match(rf"""[^\w{{]{{0,8}}\{{\s*["']?{key}["']?\s?:""", after)
    )
