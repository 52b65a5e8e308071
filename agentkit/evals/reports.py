"""Write and read the report of an evaluation."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from agentkit.errors import UsageError
from agentkit.evals.outcomes import Outcome
from agentkit.evals.page import render_page
from agentkit.evals.trials import Trial, compare_with_first
from agentkit.files import read_json

__all__ = ["Outcome", "Trial", "read_report", "to_json", "write_report"]

VERSION = 1


def to_json(trials: Sequence[Trial], *, transcripts: bool = True) -> dict[str, Any]:
    rows: list[dict[str, Any]] = [asdict(trial) | {"summary": asdict(trial.summary)} for trial in trials]
    if not transcripts:
        for row in rows:
            for outcome in row["outcomes"]:
                del outcome["transcript"]
    comparisons = [
        {"baseline": trials[0].label, "trial": trial.label} | asdict(comparison)
        for trial, comparison in zip(trials[1:], compare_with_first(trials), strict=True)
    ]
    return {"version": VERSION, "trials": rows, "comparisons": comparisons}


def write_report(directory: Path, trials: Sequence[Trial], shown: Sequence[Trial] = ()) -> None:
    """Write report.json, and report.html of the `shown` trials if those are others."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in (
        ("json", json.dumps(to_json(trials), indent=1)),
        ("html", render_page(shown or trials)),
    ):
        partial = directory / f"report.{name}.partial"
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")
        partial.replace(partial.with_suffix(""))


def read_report(path: str | Path) -> list[Trial]:
    """Read a report.json, or the one in a directory."""
    data = read_json(Path(path, "report.json") if Path(path).is_dir() else path)
    if not isinstance(data, dict) or data.get("version") != VERSION or "trials" not in data:
        raise UsageError(f"{path} is not a report of `agentkit eval` in version {VERSION} of the format.")
    try:
        trials = TypeAdapter(list[Trial]).validate_python(data["trials"])
    except ValidationError as error:
        detail = error.errors()[0]
        raise UsageError(
            f"{path} is damaged at {'.'.join(map(str, detail['loc']))}: {detail['msg']}."
        ) from None
    if not trials or not all(trial.outcomes for trial in trials):
        raise UsageError(f"{path} holds no results.")
    return trials
