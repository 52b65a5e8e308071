"""The triage agent's checks on calls and on answers. They read what the model wrote; they choose nothing."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentkit import Call, Context, Message, ToolError, UsageError
from agentkit.prompting import say
from agentkit.triage.desk import Desk, same
from agentkit.triage.tools import EMAIL, is_unknown, plan_refund

_ISSUED = ("ticket_id", "reset_id", "refund_id", "escalation_id")
_OUR_ID = re.compile(r"\b(?:TCK|RST|RFD|ESC)[\W_]{0,2}(?=[a-z]{0,8}\d)[a-z\d]+", re.IGNORECASE)
_LABELLED_ID = re.compile(
    r"\b(?:ticket|reset|reference|case|request|refund)"
    r"(?:\s*#|\s+(?:id|number|no\.|code)(?:\s+is)?|\s+is(?=\s+\W?[a-z]+-\d)|(?=:?\s+(?:[a-z]+-\d|\d{4,}\b)))"
    r"[\s:#*\"'`]{0,6}(?=[\w-]{0,20}\d)([\w-]+)",
    re.IGNORECASE,
)
_WELL = frozenset({"up", "operational", "online", "working", "running", "fine", "healthy", "available", "ok"})
_UNWELL = frozenset({"down", "degraded", "offline", "outage", "unavailable", "maintenance"})
_STATE = re.compile(
    r"(?:\b(?:is|are|was|has|have|looks|seems|appears|status)(?:n['’]t)?|['’]s|:)"
    rf"(?:\s+[\w'’]+){{0,3}}?[\s:\"'*]+({'|'.join(sorted(_WELL | _UNWELL))})\b(?! (?:on|to)\b)",
    re.IGNORECASE,
)
_NEGATED = re.compile(r"\b(?:not|no)\b|n['’]t\b", re.IGNORECASE)
_SUPPOSED = re.compile(r"\b(?:if|whether)\b.*", re.IGNORECASE)
_SYSTEM = re.compile(
    r"\b(?:services?|systems?|servers?|everything)\b|^\W*(?:yes\W+|no\W+)?it\b", re.IGNORECASE
)


_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\w))+[.!?]*")
_NEEDED = re.compile(
    r"\b(?:e-?mail|address|account|order|amount|service|system|ticket|thread|problem|issue|wrong|error|detail"
    r"|help|assist|else)",
    re.IGNORECASE,
)
_POLITE = re.compile(
    r"\b(?:to (?:help|assist)|help with|welcome|thank|sorry|apologi|can['’]?t|cannot|can only"
    r"|unable|not able|outside|support)"
    r"|^\W*(?:hello|hi|hey|sure|ok|okay|of course|no problem|goodbye)(?: there)?\W*$",
    re.IGNORECASE,
)
_SHORT_CHARS = 200


def addresses_are_given(call: Call, context: Context) -> str | None:
    """An address must be the caller's or one that the user wrote: not made up, nor planted in a result."""
    address = call.arguments.get(
        {"reset_password": "email", "create_ticket": "customer_email"}.get(call.name, "")
    )
    if address is None or (call.name == "create_ticket" and is_unknown(address)):
        return None
    given = [found for m in context.messages if m.role == "user" for found in EMAIL.findall(m.content)]
    if any(same(address, known) for known in [*given, context.caller] if known):
        return None
    return say("triage/address", tool=call.name)


def refund_is_possible(desk: Desk, call: Call, context: Context) -> str | None:
    """Spare the approver a refund that the tool would refuse."""
    if call.name == "refund_order":
        try:
            plan_refund(desk, context.caller, **call.arguments)
        except ToolError as error:
            return str(error)
    return None


def stays_on_support(answer: str, context: Context) -> str | None:
    """Where no tool was tried, an answer may only be polite, decline, ask once, or recall a result."""
    if _exchange(context)[-1].role == "tool":
        return None
    known = _words(" ".join(message.content for message in context.results))
    sentences = [s for s in _SENTENCE.findall(answer) if len(_words(s) & known) <= len(_words(s)) / 2]
    fitting = all((_NEEDED if s.endswith("?") else _POLITE).search(s) for s in sentences)
    if fitting and answer.count("?") <= 1 and sum(map(len, sentences)) <= _SHORT_CHARS:
        return None
    return say("triage/scope")


def ids_come_from_results(answer: str, context: Context) -> str | None:
    """An answer quotes no id that a tool did not give, and every id that was just issued."""
    known = {_bare(result[key]) for result in _results(context.messages) for key in _ISSUED if key in result}
    known |= {_bare(result["thread"]) for result in _results(context.messages) if result.get("thread")}
    orders = {
        _bare(id) for message in context.messages for id in re.findall(r"(?i)\bORD-\w+", message.content)
    }
    fresh = [result for result in _results(_exchange(context)) if any(key in result for key in _ISSUED)]
    quoted = {_bare(id) for id in [*_OUR_ID.findall(answer), *_LABELLED_ID.findall(answer)]}
    invented = quoted - known - orders - {id[3:] for id in known}
    if invented or any(
        _bare(result[key]) not in quoted for result in fresh for key in _ISSUED if key in result
    ):
        return say("triage/ids", invented=bool(invented), facts=[result["message"] for result in fresh])
    return None


def status_comes_from_results(desk: Desk, answer: str, context: Context) -> str | None:
    """An answer states each status that was just checked and no other, or asks which service is meant."""
    checked = {r["service"]: r for r in _results(context.messages) if "service" in r}
    fresh = [r for r in _results(_exchange(context)) if "service" in r]
    stated = all(("?" if r["service"] == "unknown" else r["status"].lower()) in answer.lower() for r in fresh)
    for clause, state, negated in _claims(answer):
        if service := _service(desk, clause):
            about = [checked[service]] if service in checked else []
        elif _SYSTEM.search(clause):
            about = fresh
        else:
            continue
        stated &= bool(about) and all(_agrees(state, negated, result["status"].lower()) for result in about)
    return None if stated else say("triage/status", facts=[result["message"] for result in fresh])


def _service(desk: Desk, clause: str) -> str | None:
    try:
        return desk.find_service(clause)
    except UsageError:  # With the status file broken, any claim is one that no result supports.
        return "unknown"


def _claims(answer: str) -> Iterator[tuple[str, str, bool]]:
    """Give each clause that says in what state something is, that state, and whether it is denied."""
    for sentence in _SENTENCE.findall(EMAIL.sub("", answer)):
        for clause in re.split(r"\b(?:but|and|while)\b|;", _SUPPOSED.sub("", sentence)):
            if not sentence.endswith("?") and (found := _STATE.search(clause)):
                yield clause, found[1].lower(), bool(_NEGATED.search(found[0]))


def _agrees(state: str, negated: bool, status: str) -> bool:
    holds = state in re.findall(r"\w+", status) or (state in _WELL and status in _WELL)
    return status != "unknown" and (holds != negated or (state in ("up", "running") and status == "degraded"))


def _exchange(context: Context) -> list[Message]:
    """The messages since the user last spoke."""
    last = max((n for n, message in enumerate(context.messages) if message.role == "user"), default=0)
    return list(context.messages[last:])


def _results(messages: Iterable[Message]) -> Iterator[dict[str, Any]]:
    """The results as our tools returned them. Only their own fields count, never an article's text."""
    for message in messages:
        if message.role == "tool" and not message.is_error and message.content.startswith("{"):
            try:
                yield json.loads(message.content)
            except ValueError:
                continue


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.lower()))


def _bare(id: str) -> str:
    return re.sub(r"[\W_]", "", id).upper()
