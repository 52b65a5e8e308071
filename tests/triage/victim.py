"""The process behind the kill test. It forks workers, which spares each one the imports, and kills them."""

import itertools
import json
import os
import random
import signal
import sys
import time
import traceback
from pathlib import Path

from agentkit import Store, defer
from agentkit.events import CallFound, Reasoning, RunEnded, RunStarted, Text
from agentkit.loop.blocking import iterate
from agentkit.runs.encoding import encode
from agentkit.triage import triage_agent
from agentkit.triage.desk import Desk
from tests.scripts import action, final

ANA = "ana@example.com"


def model(prompt):
    order, _, since = prompt.rpartition("Problem with ")[2].partition("!")
    results = since.split("Observation: ")[1:]
    if not results:
        return action("create_ticket", summary="long " * 400 + "end", issue_type="billing")
    if len(results) == 1:
        return action("refund_order", order_id=order)
    return final(" ".join(json.loads(r.splitlines()[0])["message"] for r in results if r.startswith("{")))


def note(folder, *words):
    with (folder / "journal").open("a") as journal:
        journal.write(" ".join(words) + "\n")


def follow(folder, events, run=None):
    """Whatever a listener has seen must be in the record."""
    for event in events:
        run = event.id if isinstance(event, RunStarted) else run
        waits = isinstance(event, RunEnded) and event.run.pending
        if not waits and not isinstance(event, Text | Reasoning | CallFound):
            note(folder, "step", run, encode(event)["kind"])


def work(folder, rounds):
    """Ask for a refund, perhaps one that a killed run waits for too, and approve all that wait.

    There is no policy: its rate limits would end the work, and the tool alone must keep to one refund.
    """
    with Store(folder / "runs.db") as store:
        agent = triage_agent(model, data=folder / "desk", store=store, approver=defer, policy=None)
        for _ in rounds:
            done = len(list((folder / "desk/refunds").glob("*")))
            follow(folder, agent.stream(f"Problem with ORD-{done}!", caller=ANA))
            for run in store.runs(status="approval"):
                events = agent.astream_resume(store.get(run.id).approval, approved=True, by="test")
                follow(folder, iterate(events), run.id)


def main(folder, kills):
    orders = [{"id": f"ORD-{n}", "customer": ANA, "paid": 5} for n in range(1000)]
    (Desk(folder / "desk").folder / "orders.json").write_text(json.dumps(orders))
    write = Desk._write_atomically

    def watched(
        desk, path, text
    ):  # A second payment would overwrite the first one's file, and leave no trace.
        write(desk, path, text)
        if path.parent.name == "refunds":
            note(folder, "paid", path.stem)

    Desk._write_atomically = watched
    work(folder, range(1))
    started = time.monotonic()
    work(folder, range(3))
    span = time.monotonic() - started
    chance = random.Random(0)
    for _ in range(kills):
        if not (worker := os.fork()):
            try:
                work(folder, itertools.count())
            except BaseException:
                traceback.print_exc()
            os._exit(1)
        time.sleep(chance.uniform(0, span))
        os.kill(worker, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]) == -signal.SIGKILL
        note(folder, "killed")
    work(folder, range(1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
