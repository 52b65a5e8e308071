"""Propose the dates that a request may mean, such as "tomorrow" or "March 17", in any language."""

from contextlib import suppress
from datetime import datetime

import regex

from agentkit.prompting.phrases import detect_language

ISO_DATE = regex.compile(r"\d{4}-\d\d-\d\d")
_MAX_CHARS = 400


def list_dates(request: str, conversation: str) -> list[str]:
    """Return ISO dates. Relative ones count from the conversation's first date, or else from today."""
    from dateparser.search import search_dates  # type: ignore[import-untyped]

    today = datetime.now()
    with suppress(ValueError):
        today = datetime.fromisoformat(found[0]) if (found := ISO_DATE.search(conversation)) else today
    dates = ISO_DATE.findall(request)
    text = ISO_DATE.sub("", request[-_MAX_CHARS:])
    for preference in ("future", "current_period"):
        settings = {"RELATIVE_BASE": today, "PREFER_DATES_FROM": preference}
        with suppress(ValueError, OverflowError):
            matches = search_dates(text, languages=[detect_language(text)], settings=settings) or ()
            dates += [moment.date().isoformat() for _, moment in matches]
    return list(dict.fromkeys(dates))
