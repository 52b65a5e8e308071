"""Fit the weights of guidance's decisions to the cases of a suite."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agentkit.evals.cases import Case, Expected
from agentkit.evals.outcomes import Outcome
from agentkit.models.regression import Features, Weights, fit_weights

type Samples = dict[str, list[tuple[Features, bool]]]

_PENALTY = 1.5
_NEGATIVE_COSTS = {"call": 2.0}  # Suites have few requests that fit no tool, and users send many.
_FIXED_DECISIONS = ("request",)  # It reads only the encoder, and a suite must not loosen it.


def collect_samples(runs: Iterable[tuple[Case, Outcome]]) -> Samples:
    """Label each decision in the transcripts with what its case expects."""
    samples: Samples = defaultdict(list)
    for case, outcome in runs:
        exchanges, expected = iter(case.exchanges), list[Expected]()
        for entry in outcome.transcript:
            if entry.kind == "expected":
                expected = list(next(exchanges).expected)
            elif entry.kind in ("result", "error"):
                met = [call for call in expected if call.name == entry.label and not call.repeat][:1]
                expected = [call for call in expected if not met or call is not met[0]]
            elif entry.kind == "guidance" and "signs" in (detail := json.loads(entry.text)):
                label = _label_decision(
                    case, detail, [call for call in expected if call.name == detail["tool"]]
                )
                if label is not None:
                    samples[detail["decision"]].append((detail["signs"], label))
    return samples


def fit_decisions(samples: Samples, prior: Mapping[str, Weights]) -> dict[str, Weights]:
    """Return new weights for each decision that has samples. With few samples they stay near `prior`."""
    return {
        decision: fit_weights(
            samples[decision], weights, penalty=_PENALTY, negative_cost=_NEGATIVE_COSTS.get(decision, 1.0)
        )
        for decision, weights in prior.items()
        if samples.get(decision) and decision not in _FIXED_DECISIONS
    }


def _label_decision(case: Case, detail: dict[str, Any], expected: Sequence[Expected]) -> bool | None:
    """Return whether deciding yes was right, or None if the case does not tell."""

    def count_faults(arguments: dict[str, Any]) -> int:
        return min((len(call.list_failures(arguments)) for call in expected), default=1)

    decision, arguments = detail["decision"], detail["arguments"]
    if decision in ("value", "optional"):
        key = detail["key"]
        without = arguments if decision == "value" else {k: v for k, v in arguments.items() if k != key}
        change = count_faults(without) - count_faults(arguments | {key: detail["value"]})
        return change > 0 if change else None
    if decision == "another":
        if len(detail["earlier"]) >= len(case.expected) or not expected:
            return False
        unmet = [call for call in expected if all(call.list_failures(one) for one in detail["earlier"])]
        return any(not call.list_failures(arguments) for call in unmet) or None
    if not expected and case.allow_read_only and decision != "request":
        return None  # A lookup does no harm there, and a side effect is the `request` decision's to stop.
    if decision == "call" and not expected and case.wants_calls and detail["signs"].get("drafted"):
        return None  # Declining the wrong tool would not make the case right.
    if decision == "confidence":
        return not count_faults(arguments)
    return (
        None
        if expected and all(call.optional for call in expected) and not case.min_calls
        else bool(expected)
    )
