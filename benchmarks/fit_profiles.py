"""Refit the shipped weights of guidance: python benchmarks/fit_profiles.py

It runs the `tune` splits with the present weights, and fits new ones to the decisions in those runs. Since
the weights decide which candidates are decoded, a further round can move them a little.
"""

import json
from dataclasses import replace
from pathlib import Path

from agentkit.evals.fitting import collect_samples, fit_decisions
from agentkit.evals.runner import Variant, evaluate
from agentkit.evals.suites import load_suite
from agentkit.generation.profiles import load_profile, write_profile

ROOT = Path(__file__).parent.parent
GRANITE, SMOLLM2 = "hf:ibm-granite/granite-4.0-350m", "hf:HuggingFaceTB/SmolLM2-360M-Instruct"
CASES_PER_CATEGORY = {
    GRANITE: {"bfcl": 30, "everyday": None, "agent": 1},
    SMOLLM2: {"bfcl": 15, "everyday": 3},
}
# The model whose runs each profile is fitted to.
PROFILE_SOURCES = {
    "352379904-100352-chat": GRANITE,
    "361821120-49152-chat": SMOLLM2,
    "361821120-49152-base": SMOLLM2,
    "1711376384-49152-chat": SMOLLM2,
    "3075098624-128256-chat": SMOLLM2,
}


def run_suites(model):
    for name, limit in CASES_PER_CATEGORY[model].items():
        suite = load_suite(name, "tune", limit=limit)
        [trial] = evaluate(suite, Variant(model))
        yield from zip(suite.cases, trial.outcomes, strict=True)


def write_weights(runs_by_model):
    initial = json.loads((ROOT / "benchmarks/initial_weights.json").read_bytes())
    all_runs = [run for runs in runs_by_model.values() for run in runs]
    shared = initial | fit_decisions(collect_samples(all_runs), initial)
    (ROOT / "prompts/guidance/weights.json").write_text(json.dumps(shared, indent=2) + "\n")
    for key, model in PROFILE_SOURCES.items():
        path = ROOT / "prompts/profiles" / f"{key}.json"
        weights = fit_decisions(collect_samples(runs_by_model[model]), shared)
        write_profile(replace(load_profile(path), weights=weights), path)


if __name__ == "__main__":
    write_weights({model: list(run_suites(model)) for model in CASES_PER_CATEGORY})
