"""Fit the text classifiers in prompts/guidance/classifiers.yaml, and print their leave-one-out accuracy."""

from functools import cache
from itertools import batched
from pathlib import Path

import numpy as np
import yaml
from safetensors.numpy import save_file

from agentkit.models.embeddings import get_embedding_model
from agentkit.models.regression import fit_weights
from agentkit.text.spans import split_identifiers

DIRECTORY = Path(__file__).parent.parent / "prompts" / "guidance"
RIDGE = 0.2


@cache
def encode_examples(source: str) -> np.ndarray:
    filename, label = source.split(".")
    texts = yaml.safe_load((DIRECTORY / f"{filename}.yaml").read_bytes())[label]
    if filename in ("tools", "parameters"):
        texts = map(split_identifiers, texts)
    encoder = get_embedding_model().encoder
    return np.array(
        [f for batch in batched(texts, 32, strict=False) for _, f in encoder.encode(batch)], float
    )


def fit_classifier(name: str, positive: list[str], negative: list[str]) -> np.ndarray:
    """Fit a ridge regression, then scale it to log-odds on its leave-one-out predictions."""
    groups = [np.vstack([encode_examples(source) for source in sources]) for sources in (positive, negative)]
    features = np.vstack(groups)
    targets = np.repeat([1.0, -1.0], [len(group) for group in groups])
    mean, scale = features.mean(0), features.std(0) * features.shape[1] ** 0.5
    rows, centered = (features - mean) / scale, targets - targets.mean()
    inverse = np.linalg.inv(rows @ rows.T + 1 + RIDGE * np.eye(len(rows)))
    dual = inverse @ centered
    held_out = centered - dual / np.diag(inverse)
    samples = [({"score": score}, target > 0) for score, target in zip(held_out, targets, strict=True)]
    balance = len(groups[0]) / len(groups[1])
    platt = fit_weights(samples, {"bias": 0.0, "score": 0.0}, penalty=0.05, negative_cost=balance)
    is_right = (held_out * platt["score"] + platt["bias"] > 0) == (targets > 0)
    rates = [f"{is_right[targets == side].mean():.0%} of {(targets == side).sum()}" for side in (1, -1)]
    print(f"{name:16} positives {rates[0]:12} negatives {rates[1]}")
    weights = rows.T @ dual / scale * platt["score"]
    bias = platt["bias"] + dual.sum() * platt["score"] - mean @ weights
    return np.append(weights, bias).astype(np.float32)


if __name__ == "__main__":
    classes = yaml.safe_load((DIRECTORY / "classifiers.yaml").read_bytes())
    tensors = {name: fit_classifier(name, **sources) for name, sources in classes.items()}
    save_file(tensors, DIRECTORY / "classifiers.safetensors")
