"""Find a suite and select its cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from agentkit.errors import UsageError
from agentkit.evals import bfcl
from agentkit.evals.cases import Case, sample_by_category
from agentkit.evals.suite_files import SUITE_SUFFIXES, read_suite_file

_BUILT_IN_SUITES = ("bfcl", "agent", "everyday")


@dataclass(frozen=True, slots=True)
class Suite:
    name: str
    split: str
    cases: list[Case]
    max_tokens: int | None = None
    """The token limit of a reply, if no right reply needs the default."""


def load_suite(
    spec: str | Path,
    split: str | None = None,
    *,
    limit: int | None = None,
    categories: Sequence[str] = (),
    ids: Sequence[str] = (),
) -> Suite:
    """Load a built-in suite or a file. `split` defaults to "test" for the former and "all" for the latter."""
    built_in = spec in _BUILT_IN_SUITES
    split = split or ("test" if built_in else "all")
    if spec == "bfcl":
        cases = bfcl.load(split)
    elif split not in ("tune", "test", "all"):
        raise UsageError(f'{spec} has no split "{split}". Choose from tune, test, all.')
    elif built_in:
        names = [name for name in ("tune", "test") if split in (name, "all")]
        directory = Path(__file__).parent / spec
        cases = [case for name in names for case, _ in read_suite_file(directory / f"{name}.yaml")]
    elif Path(spec).suffix.lower() not in SUITE_SUFFIXES:
        choices = ", ".join(_BUILT_IN_SUITES)
        raise UsageError(f'"{spec}" is not a suite. Give {choices}, or a .yaml, .jsonl or .json file.')
    else:
        cases = [
            case
            for case, case_split in _assign_splits(read_suite_file(Path(spec).expanduser()))
            if split in (case_split, "all")
        ]
    for field, selected in (("category", categories), ("id", ids)):
        known = dict.fromkeys(getattr(case, field) for case in cases)
        if unknown := [name for name in selected if name not in known]:
            examples = ", ".join(list(known)[:12])
            raise UsageError(
                f'No case in the {split} split has the {field} "{unknown[0]}". Some are: {examples}.'
            )
        cases = [case for case in cases if not selected or getattr(case, field) in selected]
    if not cases:
        raise UsageError(f"{spec} has no cases" + ("." if split == "all" else f" in its {split} split."))
    return Suite(
        str(spec), split, sample_by_category(cases, limit), bfcl.MAX_TOKENS if spec == "bfcl" else None
    )


def _assign_splits(cases: list[tuple[Case, str | None]]) -> Iterator[tuple[Case, str]]:
    """If no case has the split "test", hold out every third, counting through one category after another."""
    unassigned = sorted((case for case, split in cases if split is None), key=lambda case: case.category)
    has_test_split = any(split == "test" for _, split in cases)
    held_out_ids = set() if has_test_split else {case.id for case in unassigned[2::3]}
    return ((case, split or ("test" if case.id in held_out_ids else "tune")) for case, split in cases)
