import json
import random

import pytest

from agentkit import Message
from agentkit.evals.cases import Case, Exchange, Expected
from agentkit.evals.fitting import collect_samples, fit_decisions
from agentkit.evals.outcomes import Entry, Outcome
from agentkit.generation.profiles import load_default_weights
from agentkit.models.regression import compute_logit, fit_weights, to_probability


def test_fit_recovers_generating_weights():
    generator, weights = random.Random(1), {"bias": -1.0, "a": 2.0, "b": 0.0}
    rows = [{"a": generator.gauss(), "b": generator.gauss()} for _ in range(4000)]
    samples = [(row, generator.random() < to_probability(compute_logit(weights, row))) for row in rows]
    assert fit_weights(samples, dict.fromkeys(weights, 0.0), penalty=0.1) == pytest.approx(weights, abs=0.15)


def test_decisions_are_labelled_by_expected_calls_and_request_weights_stay_fixed():
    expected = Expected("find", {"city": "Oslo"}, {"properties": {"city": {}, "limit": {}}})
    case = Case("1", "all", (), (Exchange((Message("user", "Oslo"),), (expected,)),))
    right = {"tool": "find", "arguments": {"city": "Oslo"}, "signs": {"source": 1.0}}
    details = [
        right | {"decision": "call"},
        right | {"decision": "call", "tool": "other"},
        right | {"decision": "optional", "key": "limit", "value": 3},
        right | {"decision": "value", "arguments": {"city": "Lima"}, "key": "city", "value": "Oslo"},
        right | {"decision": "another", "earlier": [{"city": "Oslo"}]},
        right | {"decision": "request"},
    ]
    transcript = [Entry("expected", ""), *(Entry("guidance", json.dumps(detail)) for detail in details)]
    samples = collect_samples([(case, Outcome("1", "all", "", True, transcript=transcript))])
    labels = {decision: [label for _, label in rows] for decision, rows in samples.items()}
    assert labels == {
        "call": [True, False],
        "optional": [False],
        "value": [True],
        "another": [False],
        "request": [True],
    }
    assert set(fit_decisions(samples, load_default_weights())) == {"call", "optional", "value", "another"}
