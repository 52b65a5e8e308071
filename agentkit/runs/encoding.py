"""The JSON form of events, as the store keeps them and as the terminal and the page show them."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from agentkit.events import CallFinished, Event, RunEnded, RunStarted
from agentkit.history import plain


def encode(event: Event) -> dict[str, Any]:
    if isinstance(event, RunEnded):  # Its calls and messages are in the events before it.
        run = event.run
        data = {"answer": run.answer, "stop_reason": run.stop_reason, "usage": plain(run.usage)}
    elif isinstance(event, CallFinished):
        # Converted separately, so that a value without a JSON form does not turn the whole event into text.
        data = {"result": plain(replace(event.result, result=None)) | {"result": plain(event.result.result)}}
    else:
        data = plain(event)
        for message in data["messages"] if isinstance(event, RunStarted) else ():
            del message["provenance"]  # It holds secrets.
    return {"kind": _to_snake_case(type(event).__name__), **data}


@cache
def _to_snake_case(class_name: str) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", class_name).lower()
