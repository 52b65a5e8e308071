"""What agentkit itself tells a user, in the user's language, and how a confirmation is read back."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from agentkit.messages import Call
from agentkit.prompting.wording import read_builtin
from agentkit.threads import in_thread

_DEFAULT_LANGUAGE = "en"
_MIN_PROBABILITY = 0.7  # A few words often look like several languages.
_CALL_LINE = regex.compile(r"([^\n]+?) (\{.*\})")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Cc}\p{Zl}\p{Zp}]")


async def get_phrase(name: str, user_text: str) -> str:
    """Return the phrase `name` of prompts/guidance/phrases.yaml in the language of `user_text`."""
    return _load_phrases()[await in_thread(lambda: detect_language(user_text))][name]


def detect_language(text: str) -> str:
    """Return the ISO 639-1 code of one of the languages that have phrases."""
    language, probability = _load_language_identifier().classify(text[-500:].encode(errors="replace"))
    return str(language) if probability >= _MIN_PROBABILITY else _DEFAULT_LANGUAGE


def format_confirmation(question: str, calls: Sequence[Call]) -> str:
    """State each call whole, with invisible characters escaped, so that the user sees all that would run."""
    arguments = (json.dumps(call.arguments, ensure_ascii=False) for call in calls)
    visible = (_INVISIBLE.sub(lambda match: json.dumps(match[0])[1:-1], text) for text in arguments)
    lines = (f"{call.name} {text}" for call, text in zip(calls, visible, strict=True))
    return "\n".join([question, "```", *lines, "```"])


def parse_confirmation(text: str) -> list[tuple[str, dict[str, Any]]]:
    """Return the name and arguments of each call, or nothing if `text` is not exactly a confirmation."""
    if not text.rstrip().endswith("```"):
        return []
    question, *lines = text.strip().replace("\r\n", "\n").split("\n")
    if (
        lines[:1] != ["```"]
        or lines[-1] != "```"
        or all(question != p["confirm"] for p in _load_phrases().values())
    ):
        return []
    matches = [_CALL_LINE.fullmatch(line) for line in lines[1:-1]]
    try:
        return [(match[1], json.loads(match[2])) for match in matches if match] if all(matches) else []
    except ValueError, RecursionError:
        return []


@cache
def _load_phrases() -> dict[str, dict[str, str]]:
    import yaml

    return dict(yaml.safe_load(read_builtin("guidance/phrases.yaml")))


@cache
def _load_language_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(_load_phrases()))
    return identifier
