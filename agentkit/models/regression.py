"""Small regression models: logistic ones over named features, and a kernel ridge one over texts."""

import math
from collections.abc import Mapping, Sequence

import regex

from agentkit.models.embeddings import get_embedding_model

type Features = Mapping[str, float]
type Weights = Mapping[str, float]
"""A weight for each feature, and the key "bias"."""

_LEXICAL_WEIGHT, _RIDGE = 0.75, 0.3
_WORD_START = regex.compile(r"(?<!\p{L})\p{L}{1,5}|[?？]")
_NEWTON_STEPS = 50
_MIN_WEIGHT = 0.01  # Not 0, so that a later fit still knows the sign.


def compute_logit(weights: Weights, features: Features) -> float:
    return weights.get("bias", 0.0) + sum(weights.get(name, 0.0) * value for name, value in features.items())


def to_probability(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def fit_weights(
    samples: Sequence[tuple[Features, bool]], prior: Weights, *, penalty: float, negative_cost: float = 1.0
) -> dict[str, float]:
    """Fit a logistic regression, with an L2 `penalty` on the distance from `prior`.

    A feature's weight keeps the sign that it has in `prior`. `negative_cost` is how many positive
    samples one negative sample counts as.
    """
    import numpy as np

    if not samples:
        return dict(prior)
    rows = np.array([[{"bias": 1.0, **features}.get(name, 0.0) for name in prior] for features, _ in samples])
    labels = np.array([label for _, label in samples], float)
    costs = np.where(labels, 1.0, negative_cost)
    start = np.array(list(prior.values()), float)
    signs = np.sign(start) * [name != "bias" for name in prior]
    weights = np.zeros_like(start)  # Newton's method can diverge from a confident start.
    for _ in range(_NEWTON_STEPS):
        probabilities = 0.5 + 0.5 * np.tanh(rows @ weights / 2)
        gradient = rows.T @ (costs * (probabilities - labels)) + penalty * (weights - start)
        hessian = rows.T * (costs * probabilities * (1 - probabilities)) @ rows + penalty * np.eye(len(start))
        is_free = (signs * weights > _MIN_WEIGHT) | (signs * gradient <= 0)
        weights[is_free] -= np.linalg.solve(hessian[is_free][:, is_free], gradient[is_free]) / 2
        weights = np.where((signs != 0) & (signs * weights < _MIN_WEIGHT), signs * _MIN_WEIGHT, weights)
    return {name: round(float(weight), 2) for name, weight in zip(prior, weights, strict=True)}


async def score_labels[Label](
    examples: Sequence[tuple[str, Label]], request: str
) -> tuple[dict[Label, float], list[float]]:
    """Score each label for `request`, by embeddings and word starts. Also return the kernel's row."""
    import numpy as np

    model, texts = get_embedding_model(), [text for text, _ in examples]
    embeddings = [*await model.embed(texts, persist=True), *await model.embed([request])]
    dense = np.array([embedding.vectors[0] for embedding in embeddings])
    bags = [set(_WORD_START.findall(text.casefold())) for text in [*texts, request]]
    columns = {feature: index for index, feature in enumerate(sorted(set().union(*bags[:-1])))}
    sparse = np.zeros((len(bags), len(columns) + 1), np.float32)
    for row, bag in enumerate(bags):
        sparse[row, [columns[feature] for feature in bag if feature in columns]] = 1
    sparse[-1, -1] = len(bags[-1] - columns.keys()) ** 0.5  # Features that no example has.
    sparse *= np.log(len(bags) / (sparse[:-1].sum(0) + 1)) + 1
    sparse /= np.linalg.norm(sparse, axis=1, keepdims=True) + 1e-9
    kernel = dense @ dense.T + _LEXICAL_WEIGHT * (sparse @ sparse.T)
    weights = np.linalg.solve(kernel[:-1, :-1] + _RIDGE * np.eye(len(texts)), kernel[-1, :-1])
    scores: dict[Label, float] = {}
    for (_, label), weight in zip(examples, weights.tolist(), strict=True):
        scores[label] = scores.get(label, 0.0) + weight
    return scores, kernel[-1, :-1].tolist()
