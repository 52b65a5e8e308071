"""Convert the content of a request's messages into text."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from agentkit.messages import Role
from agentkit.prompting import say
from agentkit.server.errors import UnsupportedFeatureError
from agentkit.server.fields import RequestModel

TEXT_TYPES = ("text", "input_text", "output_text", "refusal")
MEDIA_TYPES = ("image", "image_url", "input_image", "input_audio", "input_file", "file", "document")
_ROLE_ALIASES = {"developer": "system", "function": "tool"}


def _normalize_role(role: Any) -> Any:
    return _ROLE_ALIASES.get(role.lower(), role.lower()) if isinstance(role, str) else role


type RoleField = Annotated[Role, BeforeValidator(_normalize_role)]
type SpeakerRole = Annotated[Literal["system", "user", "assistant"], BeforeValidator(_normalize_role)]


class ContentPart(RequestModel):
    type: str
    text: str = ""
    refusal: str = ""
    tool_name: str = ""


def format_content(content: str | Sequence[ContentPart], current_path: str | None = None) -> str:
    """Join the text parts, and replace each other part with a note.

    `current_path` is given for the user message that is being answered, where other parts are refused.
    Elsewhere a refusal would fail every later request of the conversation.
    """
    if isinstance(content, str):
        return content
    return "\n".join(_format_part(part, current_path) for part in content)


def find_current_index(roles: Sequence[str]) -> int | None:
    """Return the index of the user message that ends the conversation, apart from system messages."""
    index = next((index for index in reversed(range(len(roles))) if roles[index] != "system"), None)
    return index if index is not None and roles[index] == "user" else None


def format_omission(content_type: str) -> str:
    return say("proxy/omitted", type=content_type[:100])


def _format_part(part: ContentPart, current_path: str | None) -> str:
    if part.type in TEXT_TYPES:
        return part.text or part.refusal
    if part.type == "tool_reference":
        return say("proxy/tool_reference", name=part.tool_name)
    if current_path is not None:
        raise UnsupportedFeatureError(current_path, f"content of type {part.type[:100]!r}; send text only")
    return format_omission(part.type)
