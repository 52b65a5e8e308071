"""Check an answer against the results."""

from collections.abc import Sequence
from typing import Literal

from agentkit.guidance.context import TurnContext
from agentkit.models.embeddings import get_embedding_model
from agentkit.text.spans import SourceIndex, split_sentences

type AnswerFault = Literal["claim", "figures"]

_MIN_CLAIM_LOGIT = 1.5
_MAX_SHORT_RESULT_CHARS = 200


async def find_fault(context: TurnContext, answer: str, *, is_declined: bool = False) -> AnswerFault | None:
    """`is_declined` says that guidance withheld a call with side effects, so that a claim is likely."""
    results = context.results
    is_expected = is_declined or bool(results)  # A claim is likelier after a call that did not succeed.
    has_no_calls = all(message.role != "tool" for message in context.messages)
    is_unsupported = all(result.is_error for result in results) and (is_expected or has_no_calls)
    if is_unsupported and await _has_claim(answer, 0.0 if is_expected else _MIN_CLAIM_LOGIT):
        return "claim"
    if results and is_unsupported and SourceIndex(answer).digit_runs - context.sources.digit_runs:
        return "claim"  # Every call failed, so not even a small number can be a result.
    if results and has_invented_figures(context, answer):
        # A figure may be derived, such as a sum or another unit, if a figure of the results stands beside it.
        returned = SourceIndex("\n".join(result.content for result in results))
        new = [one for one in SourceIndex(answer).figures if not _is_stated(one, context.request)]
        is_short = len(returned.text) <= _MAX_SHORT_RESULT_CHARS * len(results)
        if is_short and not any(_is_stated(readings, returned) for readings in new):
            return "figures"
    return None


def has_invented_figures(context: TurnContext, answer: str) -> bool:
    """Whether `answer` has a number or an identifier that the conversation lacks."""
    return not all(_is_stated(readings, context.sources) for readings in SourceIndex(answer).figures)


async def _has_claim(answer: str, threshold: float) -> bool:
    sentences = await get_embedding_model().embed(split_sentences(answer)[:3])
    return any(sentence.logits["claim"] > threshold for sentence in sentences)


def _is_stated(readings: Sequence[str | float], source: SourceIndex) -> bool:
    """Whether `source` has any of a figure's `readings`, or a number that rounds to one."""
    if any(source.get_score(reading) >= 1 for reading in readings):
        return True
    return any(round(number, digits) in readings for number in source.numbers for digits in range(5))
