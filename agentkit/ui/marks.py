"""Locate the calls in a raw reply, and the repairs within them, for highlighting."""

import json
import re
from difflib import SequenceMatcher
from typing import Any

from agentkit.runs.masking import MASK

_MAX_DIFF_CHARS = 2000  # SequenceMatcher takes quadratic time.
_MIN_SIMILARITY = 0.5  # Below this ratio the call is in another notation, and a diff would be noise.
_TOKEN = re.compile(r"\w+|\S")
_NAME_KEY = re.compile(r"""["']?\b(name|tool|function|action)["']?\s*:""")
_ARGUMENTS_KEY = re.compile(r"""\b(arguments|args|parameters|input|action_input)["']?\s*:""")
_ANSWER_KEY = re.compile(r"""final_answer["']?\s*:\s*(null)?""")
_CLOSING_MARKER = re.compile(r"\s*(</[\w-]+>|```)?\s*$")


def mark_reply(reply: str, call_events: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Split `reply` into segments of prose, calls, rejected calls and repairs."""
    segments: list[dict[str, Any]] = []
    offset = 0
    for event in call_events:
        subject = event.get("call") or event["correction"]
        # Masking changes the length of the text, which invalidates the recorded offsets.
        start, end = (0, len(reply)) if MASK in reply else subject["span"] or (0, 0)
        if not offset <= start < end <= len(reply):
            continue
        segments.append({"text": reply[offset:start]})
        if "call" not in event:
            segments.append({"text": reply[start:end], "mark": "rejected", "note": subject["kind"]})
        elif subject["repairs"]:
            segments += _mark_repairs(reply[start:end], subject)
        else:
            segments.append({"text": reply[start:end], "mark": "call"})
        offset = end
    return [
        segment for segment in [*segments, {"text": reply[offset:]}] if segment["text"] or "mark" in segment
    ]


def _mark_repairs(raw: str, call: dict[str, Any]) -> list[dict[str, Any]]:
    """Mark where `raw` differs from the parsed `call`, or all of `raw` if they cannot be aligned."""
    repaired = {"mark": "repaired", "note": ", ".join(call["repairs"])}
    if "{" not in raw or len(raw) > _MAX_DIFF_CHARS:
        return [{"text": raw, **repaired}]
    start, serialized = _serialize_call(raw, call)
    raw_tokens, parsed_tokens = (
        list(_TOKEN.finditer(_CLOSING_MARKER.sub("", raw), start)),
        _TOKEN.findall(serialized),
    )
    matcher = SequenceMatcher(None, [token[0] for token in raw_tokens], parsed_tokens, autojunk=False)
    if not _MIN_SIMILARITY <= matcher.ratio() < 1:
        return [{"text": raw, **repaired}]
    segments: list[dict[str, Any]] = []
    offset = 0
    for opcode, first, last, left, right in matcher.get_opcodes():
        if opcode != "equal":
            previous_end = raw_tokens[first - 1].end() if first else start
            begin = raw_tokens[first].start() if first < last else previous_end
            segments.append({"text": raw[offset:begin], "mark": "call"})
            offset = raw_tokens[last - 1].end() if first < last else begin
            segments.append({"text": raw[begin:offset], **repaired, "to": "".join(parsed_tokens[left:right])})
    return [*segments, {"text": raw[offset:], "mark": "call"}]


def _serialize_call(raw: str, call: dict[str, Any]) -> tuple[int, str]:
    """Return the offset in `raw` to compare from, and `call` as JSON with the keys that `raw` uses."""
    name_key, arguments_key = _NAME_KEY.search(raw), _ARGUMENTS_KEY.search(raw)
    if not name_key or (name_key[1] in call["arguments"] and not arguments_key):
        return raw.index("{"), json.dumps(call["arguments"], ensure_ascii=False)
    fields = {name_key[1]: call["name"]} | (
        {arguments_key[1]: call["arguments"]} if arguments_key else call["arguments"]
    )
    if arguments_key and arguments_key.start() < name_key.start():
        return raw.index("{"), json.dumps(dict(reversed(fields.items())), ensure_ascii=False)
    if answer_key := _ANSWER_KEY.search(raw, name_key.end()):
        fields["final_answer"] = None if answer_key[1] else ""
    return name_key.start(), json.dumps(fields, ensure_ascii=False)[1:]  # A thought may come before the name.
