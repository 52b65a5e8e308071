"""Mask known secret values, and the credentials in URLs."""

import json
import re
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from typing import Any

MASK = "[secret]"

# Values below these keys are the user's and the tools' data, so their keys and numbers are masked too.
_PAYLOAD_KEYS = frozenset({"arguments", "result", "detail", "caller", "preview"})
# Outside a payload, these keys hold identifiers and enumerations that readers of the record depend on.
_STRUCTURAL_KEYS = frozenset(
    {"kind", "id", "run", "call_id", "role", "name", "tool", "reason", "finish", "stop_reason", "repairs"}
    | {"status", "failure", "purpose", "step", "what"}
)
_MIN_SUBSTRING_LENGTH = 4  # A shorter secret is masked only as a whole word: "1" would split every number.
_FRAGMENT_LENGTH = 12  # Corrections and truncated results quote parts of a value.
_ESCAPE = r"(?:\u200b|\\{1,4}u200b)*"  # What prompts insert into text that resembles a marker.
# Database URLs often have an unescaped "/" in the password. Digits before one are a port.
_URL_USER_INFO = re.compile(r"(?<=://)(?:[^\s/:]*:(?!\d+/)(?:(?!://)\S)*|[^\s/]+)(?=@)")
_URL_QUERY = re.compile(r"(://(?:(?!://)[^\s?])*\?)[^\s\"']+")


class SecretRedactor:
    """The secret values of one conversation. A run shares it with the runs that its tools start."""

    def __init__(self) -> None:
        self.values: set[str] = set()
        self.secret_arguments: dict[str, Collection[str]] = {}
        """The names of the secret arguments, by tool name."""
        self.listeners: list[Callable[[], Awaitable[None]]] = []
        """Awaited after each new value, to mask what was stored before the value was known."""
        self._pattern: re.Pattern[str] | None = None
        self._fragments: frozenset[str] = frozenset()

    async def add_secrets(self, values: Iterable[str]) -> None:
        new_values = {value for value in values if value.strip() and MASK not in value} - self.values
        if not new_values:
            return
        self.values = self.values | new_values  # Replaced, not updated: a writer thread may be reading it.
        forms = sorted({form for value in self.values for form in _list_encodings(value)}, key=len)
        self._pattern = re.compile("|".join([re.escape(MASK), *map(_to_pattern, forms[::-1])]), re.IGNORECASE)
        self._fragments = frozenset(
            form[start : start + _FRAGMENT_LENGTH]
            for form in forms
            for start in range(len(form) - _FRAGMENT_LENGTH + 1)
        )
        for listener in list(self.listeners):
            await listener()

    def find_secrets(self, value: Any) -> list[str]:
        """Return the known secrets that occur in a JSON value."""
        text = "\0".join(iterate_scalars(value)).casefold()
        return sorted(secret for secret in self.values if secret.casefold() in text)

    def mask_text(self, text: str) -> str:
        """Masking is idempotent, because the pattern matches `MASK` itself first."""
        if self._pattern is None:
            return text
        spans = [match.span() for match in self._pattern.finditer(text)]
        if fragments := self._fragments:
            starts = range(len(text) - _FRAGMENT_LENGTH + 1)
            spans += [
                (i, i + _FRAGMENT_LENGTH) for i in starts if text[i : i + _FRAGMENT_LENGTH] in fragments
            ]
        parts, position = [], 0
        for start, end in sorted(spans):
            if start >= position:
                parts += [text[position:start], MASK]
            position = max(position, end)
        return "".join(parts) + text[position:]

    def mask_json(self, value: Any, *, is_payload: bool = False) -> Any:
        """Mask the JSON form of an event."""
        if self._pattern is None:
            return value
        if isinstance(value, str):
            return self.mask_text(value)
        if isinstance(value, list):
            return [self.mask_json(item, is_payload=is_payload) for item in value]
        if not isinstance(value, dict):
            return MASK if is_payload and not self.values.isdisjoint(iterate_scalars(value)) else value
        if is_payload:
            return {self.mask_text(key): self.mask_json(item, is_payload=True) for key, item in value.items()}
        masked = {key: self._mask_field(key, item) for key, item in value.items()}
        if isinstance(value.get("arguments"), dict):
            secret_names = self.secret_arguments.get(value.get("name", ""), ())
            masked["arguments"] = {
                key: MASK if key in secret_names else self.mask_json(item, is_payload=True)
                for key, item in value["arguments"].items()
            }
        return masked

    def _mask_field(self, key: str, item: Any) -> Any:
        if key in _STRUCTURAL_KEYS:
            return item
        # `CallFinished.result` is a `Result`, whose own `result` is the payload.
        is_record = key == "result" and isinstance(item, dict) and item.keys() >= {"arguments", "is_error"}
        return self.mask_json(item, is_payload=key in _PAYLOAD_KEYS and not is_record)


def mask_url_credentials(text: str) -> str:
    """Replace the user information and the query of each URL, either of which can hold a credential."""
    return _URL_QUERY.sub(r"\1***", _URL_USER_INFO.sub("***", text))


def mask_metadata_credentials(metadata: dict[str, Any]) -> dict[str, Any]:
    """Mask URLs in a run's metadata. A query is the application's data, except in the model's address."""
    masked: dict[str, Any] = map_strings(lambda text: _URL_USER_INFO.sub("***", text), metadata)
    if isinstance(options := masked.get("options"), dict):
        for key in options.keys() & {"model", "base_url"}:
            options[key] = map_strings(mask_url_credentials, options[key])
    return masked


def map_strings(function: Callable[[str], str], value: Any) -> Any:
    """Apply `function` to each string in a JSON value, except for keys."""
    if isinstance(value, dict):
        return {key: map_strings(function, item) for key, item in value.items()}
    if isinstance(value, list):
        return [map_strings(function, item) for item in value]
    return function(value) if isinstance(value, str) else value


def iterate_scalars(value: Any) -> Iterator[str]:
    """Yield the strings and numbers in a JSON value, as text."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_scalars(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _list_encodings(value: str) -> set[str]:
    """Return `value` as it appears in prose, in a JSON or Python string, and in a string within a string."""
    forms = {value}
    for _ in range(2):
        for form in list(forms):
            forms |= {json.dumps(form)[1:-1], json.dumps(form, ensure_ascii=False)[1:-1], repr(form)[1:-1]}
    return forms


def _to_pattern(form: str) -> str:
    pattern = _ESCAPE.join(map(re.escape, form))
    return pattern if len(form) >= _MIN_SUBSTRING_LENGTH else rf"(?<!\w){pattern}(?!\w)"
