"""State the outcome of an exchange in fixed phrases, where a model cannot."""

import json
from contextlib import suppress

from agentkit.messages import Message
from agentkit.prompting.phrases import get_phrase
from agentkit.text.conversation import ConversationIndex
from agentkit.text.spans import iterate_leaves, split_identifiers

_MAX_STATED_CHARS = 200


async def state_results(conversation: ConversationIndex) -> str:
    """The last resort: a short statement of each result, or that nothing was done."""
    request = conversation.request.text
    if not conversation.results:
        return await get_phrase("not_done", request)
    lines = []
    for result in conversation.results[-4:]:
        if result.status not in (
            "",
            "policy",
            "rate_limit",
            "repeat",
        ):  # An exception's text is not for users.
            lines.append(await get_phrase("unable", request))
        elif result.status != "repeat":
            lines.append(
                f"{await get_phrase('failed' if result.is_error else 'result', request)} {_summarize(result)}"
            )
    return "\n".join(dict.fromkeys(lines))


def _summarize(result: Message) -> str:
    text = result.content
    with suppress(ValueError, RecursionError):
        leaves = iterate_leaves("", json.loads(text))
        text = ", ".join(f"{split_identifiers(key)} {value}".strip() for key, value in leaves) or text
    text = " ".join(text.split())
    return text if len(text) <= _MAX_STATED_CHARS else f"{text[:_MAX_STATED_CHARS]}…"
