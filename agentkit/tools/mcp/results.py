"""Convert the result of an MCP call to what the model reads."""

import json
from typing import Any

from agentkit.tools.values import json_equal

_MAX_RESULT_LENGTH = 1_000_000  # Characters. The dispatcher truncates further, to what the model can read.


def convert_result(result: Any) -> Any:
    """Return the text, followed by the structured content unless the text already states it."""
    texts = [_format_block(block) for block in result.content]
    structured = result.structured_content
    if structured is not None and not any(texts):
        return structured
    if structured is not None and not _is_stated(structured, texts):
        texts.append(json.dumps(structured, ensure_ascii=False))
    text = "\n".join(texts)
    excess = len(text) - _MAX_RESULT_LENGTH
    return text if excess <= 0 else f"{text[:_MAX_RESULT_LENGTH]}… [+{excess}]"


def _is_stated(structured: Any, texts: list[str]) -> bool:
    """SDKs wrap a value that is not an object under one key, and send a list as one block for each item."""
    values = [_parse_text(text) for text in texts]
    candidates = [
        structured,
        *(structured.values() if isinstance(structured, dict) and len(structured) == 1 else ()),
    ]
    readings = [*texts, *values, texts, values]
    return any(json_equal(candidate, reading) for candidate in candidates for reading in readings)


def _parse_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return text


def _format_block(block: Any) -> str:
    """Return a block's text, or for binary data its type and URI."""
    item = getattr(block, "resource", block)
    if isinstance(text := getattr(item, "text", None), str):
        return text
    attributes = (block.type, getattr(item, "mime_type", None), getattr(item, "uri", None))
    return f"[{' '.join(str(attribute) for attribute in attributes if attribute)}]"
