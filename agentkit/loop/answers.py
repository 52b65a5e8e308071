"""Rules for answers that hold for every model, and need no further request to it.

An answer states each denied call, and does not quote the exception that a tool raised.
"""

import re
from collections.abc import Hashable, Sequence

from agentkit.history import result_text
from agentkit.loop.duplicates import get_call_key, get_current_exchange
from agentkit.messages import Message
from agentkit.prompting import say

# The shortest text that counts as a quote: any part of an exception, one of its sentences, an identifier.
_MIN_FRAGMENT_LENGTH = 24
_MIN_PHRASE_LENGTH = 10
_MIN_TERM_LENGTH = 4
_SENTENCE = re.compile(r"\S.*?(?:[.!?؟।](?=\s)|[。！？]|$)", re.MULTILINE)
# Hosts, paths, keys and class names: words joined by punctuation, and words with a digit or an inner capital.
_IDENTIFIER = re.compile(r"\b\w+(?:[./\\:@=]+\w+)+|\b(?=\w*(?:[\d_]|[a-z][A-Z]))(?!\d+\b)\w+", re.ASCII)


def list_denied_tools(messages: Sequence[Message]) -> list[str]:
    """Name the tools with a call that was denied since the last user message, and did not succeed later."""
    keys: dict[str, Hashable] = {}
    denied: dict[Hashable, str] = {}
    exchange = get_current_exchange(messages)
    if all(message.status != "denied" for message in exchange):
        return []
    for message in exchange:
        keys |= {call.id: get_call_key(call) for call in message.calls}
        if message.status == "denied":
            denied[keys.get(message.call_id, "")] = message.name
        elif message.role == "tool" and not message.is_error:
            denied.pop(keys.get(message.call_id, ""), None)
    return list(dict.fromkeys(denied.values()))


def state_denials(answer: str, messages: Sequence[Message], *, is_verified: bool) -> str:
    """Put a statement of the denied calls before `answer`, or in its place unless guidance `is_verified` it.

    Code cannot tell an apology from a claim of success in an arbitrary language.
    """
    if not (denied := list_denied_tools(messages)):
        return answer
    results = [item for item in get_current_exchange(messages) if item.role == "tool" and not item.is_error]
    completed = [] if is_verified else list(dict.fromkeys(result.name for result in results))
    statement = say("dispatcher/denied_answer", denied=denied, completed=completed)
    return f"{statement}\n\n{answer}" if is_verified else statement


def has_exceptions(messages: Sequence[Message]) -> bool:
    return any(message.status == "exception" for message in messages)


def remove_exception_text(answer: str, messages: Sequence[Message]) -> str:
    """Replace each sentence that quotes a tool's exception with a statement that the tool failed."""
    exceptions = [message for message in messages if message.status == "exception"]
    if not exceptions:
        return answer
    # What the user wrote, or a tool returned, may be repeated even if an exception contains it too.
    public_text = "\n".join(
        message.content
        for message in messages
        if message.role != "assistant" and message.status != "exception"
    )
    public_text += "".join(
        result_text(call.arguments) + call.name for item in messages for call in item.calls
    )
    public_text = public_text.casefold()
    current = get_current_exchange(messages)
    quotes = []
    for message in reversed(exceptions):
        found = _list_quotes(message.content, answer, is_current=message in current)
        quotes.append((message.name, {quote for quote in found if quote not in public_text}))
    reported: set[str] = set()

    def replace_sentence(match: re.Match[str]) -> str:
        sentence = match[0].casefold()
        name = next((name for name, found in quotes if any(quote in sentence for quote in found)), None)
        if name is None:
            return match[0]
        is_first = name not in reported
        reported.add(name)
        return say("dispatcher/failed_answer", tool=name) if is_first else ""

    replaced = _SENTENCE.sub(replace_sentence, answer)
    return replaced.strip() if reported else answer


def _list_quotes(exception_text: str, answer: str, *, is_current: bool) -> set[str]:
    """Return the parts of `exception_text`, casefolded, that `answer` contains.

    Ordinary words and short phrases count only if the exception `is_current`: in the answer to a later
    message they are probably about something else.
    """
    terms = _IDENTIFIER.findall(exception_text)
    terms += [
        part for term in terms for word in re.split(r"[/\\:@=]", term) for part in _IDENTIFIER.findall(word)
    ]
    if is_current:
        sentences = _SENTENCE.findall(exception_text.partition(": ")[2])
        terms += [sentence for sentence in sentences if len(sentence) >= _MIN_PHRASE_LENGTH]
        terms += re.findall(r"=(\w+)", exception_text)
    text, answer = exception_text.casefold(), answer.casefold()
    starts = range(len(answer) - _MIN_FRAGMENT_LENGTH + 1)
    fragments = {answer[start : start + _MIN_FRAGMENT_LENGTH] for start in starts}
    quotes = {term.strip("'\". ").casefold() for term in terms}
    quotes = {term for term in quotes if len(term) >= _MIN_TERM_LENGTH and term in answer}
    return quotes | {fragment for fragment in fragments if fragment in text}
