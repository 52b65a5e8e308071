"""Show the progress and results of trials in a terminal."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

from agentkit.cli.terminal import printable
from agentkit.evals.page import get_trial_letter
from agentkit.evals.runner import Entrant
from agentkit.evals.trials import (
    Trial,
    compare_with_first,
    list_accuracy_rows,
    list_cost_rows,
    list_failure_rows,
    list_safety_rows,
    list_step_rows,
)
from agentkit.history import new_id
from agentkit.paths import data_dir

_LOG_INTERVAL_SECONDS = 30
_IDS_SHOWN = 20


def open_console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = 10_000  # Redirected output must not be wrapped or truncated.
    return console


@contextmanager
def watching(console: Console) -> Iterator[Callable[[Entrant], None]]:
    """Give a `watch` for a bench: a bar on a terminal, and otherwise a line now and then."""
    text = TextColumn("{task.description}", markup=False)
    columns = (BarColumn(20), MofNCompleteColumn(), TimeRemainingColumn(), text)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task, current, last_log_time = bar.add_task("", total=None), None, time.monotonic()

        def watch(entrant: Entrant) -> None:
            nonlocal current, last_log_time
            outcomes, total = entrant.journal.outcomes, len(entrant.suite.cases)
            if entrant is not current:
                current = entrant
                bar.reset(task, total=total, completed=len(outcomes))
                if entrant.journal.resumed:
                    console.print(printable(f"Resuming {entrant.label}: {len(outcomes)} of {total} done."))
                    entrant.journal.resumed = False
            state = printable(f"{entrant.journal.right} right  {entrant.label}")
            bar.update(task, completed=len(outcomes), description=state)
            if not console.is_terminal and time.monotonic() - last_log_time > _LOG_INTERVAL_SECONDS:
                last_log_time = time.monotonic()
                console.print(f"{len(outcomes)}/{total}  {state}")

        yield watch


def show_trials(console: Console, trials: Sequence[Trial], *, failures: bool = False) -> None:
    def print_line(text: str) -> None:
        console.print(printable(text))

    if failures:
        for index, trial in enumerate(trials):
            for outcome in trial.outcomes:
                if outcome.failure:
                    verdict = f"{outcome.failure.kind} {outcome.failure.detail}"
                    print_line(f"{get_trial_letter(index)} {outcome.id}: {verdict}")
                    for entry in outcome.transcript:
                        if entry.kind in ("user", "call", "answer"):
                            print_line(f"    {entry.kind}: {' '.join(entry.text.split())[:300]}")
        print_line("")
    for index, trial in enumerate(trials):
        selection = f"{trial.split}, {len(trial.outcomes)} cases"
        print_line(f"{get_trial_letter(index)}: {trial.label} on {trial.suite} ({selection})")
    summaries = [trial.summary for trial in trials]
    for title, rows in (
        ("right (95% interval)", list_accuracy_rows(summaries)),
        ("share of cases", list_safety_rows(summaries)),
        ("failures", list_failure_rows(summaries)),
        ("drafts changed, by step", list_step_rows(summaries)),
        ("cost", list_cost_rows(summaries)),
    ):
        if rows:
            print_line("")
            console.print(_build_table(title, len(trials), rows), soft_wrap=False)
    for index, comparison in enumerate(compare_with_first(trials), 1):
        print_line(f"\n{get_trial_letter(index)} against A: {comparison}")
        for name, ids in (("fixed", comparison.fixed), ("broken", comparison.broken)):
            if ids:
                print_line(f"  {name}: {', '.join(ids[:_IDS_SHOWN])}{', ...' if ids[_IDS_SHOWN:] else ''}")


def _build_table(title: str, width: int, rows: Iterable[tuple[str, Sequence[object]]]) -> Table:
    columns = [Column(get_trial_letter(index), justify="right", overflow="fold") for index in range(width)]
    table = Table(Column(title, overflow="fold"), *columns, box=None, pad_edge=False)
    for name, cells in rows:
        table.add_row(printable(name), *("-" if cell is None else str(cell) for cell in cells))
    return table


def report_folder(out: str | None, suite: str) -> Path:
    """Choose where a report goes, and fail now if it could not be written there."""
    parent = Path(out).expanduser() if out else data_dir() / "evals"
    parent.mkdir(parents=True, exist_ok=True, mode=0o777 if out else 0o700)
    tempfile.TemporaryFile(dir=parent).close()
    return parent if out else parent / f"{Path(suite).stem}-{time.strftime('%Y%m%d-%H%M%S')}-{new_id()[:4]}"
