// One run on the page: its task, steps and cost, kept up to date from the server.

import { postJson, readJsonLines } from "./api.js";
import {
  el, formatCaller, formatCount, formatDuration, joinFields, renderRerunBadge, renderStatusBadge, showError, withErrorDisplay,
} from "./dom.js";
import { renderRow, renderStep } from "./steps.js";

export const renderBubble = (role, text) => el(`p.bubble.${role}`, text);

export class Trace {
  /** The last state of the run that the server sent. */
  run = null;
  #onChange;
  #subscription = null;
  #isClosed = false;
  #renderedSteps = [];
  #notice = el("p.notice", { hidden: true });
  #task = renderBubble("user", "");
  #steps = el("ol.steps");
  #draft = el("p");
  #activity = el("p.activity");
  #progressRow = renderRow("working", "Working", this.#draft, this.#activity);
  #facts = el("span.facts");

  /** `onChange` is called after each change to `node`. `actions` are the buttons of the footer. */
  constructor(id, onChange, actions = []) {
    this.id = id;
    this.#onChange = onChange;
    const footer = el("footer", this.#facts, el("span.actions", actions));
    this.node = el("article.run", { tabIndex: -1, hidden: true }, this.#notice, this.#task, this.#steps, footer);
  }

  /** Render the run and return. A live run keeps updating in the background. */
  async subscribe() {
    if (this.#isClosed) return;
    this.#subscription?.abort();
    const subscription = (this.#subscription = new AbortController());
    const { promise, resolve } = Promise.withResolvers();
    const readUpdates = async () => {
      for await (const { run, draft } of readJsonLines(`runs/${encodeURIComponent(this.id)}`, subscription.signal)) {
        if (run) this.#render(run);
        else this.#renderDraft(draft);
        resolve();
      }
    };
    readUpdates().catch(showError).finally(() => {
      if (this.#subscription === subscription) this.#subscription = null;
      resolve();
    });
    await promise;
  }

  /** Reload a run that another tab or process can still change. */
  async refresh() {
    const isFinal = this.run && !["approval", "unfinished"].includes(this.run.status);
    if (!this.#subscription && !isFinal) await this.subscribe();
  }

  close() {
    this.#isClosed = true;
    this.#subscription?.abort();
  }

  async stop() {
    if (this.run?.live) await postJson(`runs/${this.id}/stop`);
  }

  decideApproval(approval, approved) {
    const buttons = this.node.querySelectorAll(".ask button");
    this.node.focus({ preventScroll: true }); // A repeated Enter must not reach another button.
    for (const button of buttons) button.disabled = true;
    return withErrorDisplay(async () => {
      try {
        await postJson(`approvals/${approval}`, { approved });
      } finally {
        await this.subscribe(); // Also after an error: someone else may have decided first.
        for (const button of buttons) button.disabled = false;
      }
    })();
  }

  #renderDraft(draft) {
    this.#draft.textContent = draft;
    this.#onChange(this);
  }

  #render(run) {
    if (JSON.stringify(run) === JSON.stringify(this.run)) return;
    this.run = run;
    this.node.hidden = false;
    this.#task.textContent = run.task;
    this.#notice.hidden = !run.replay_of;
    if (run.replay_of) {
      const link = el("a", { href: `#${run.replay_of}` }, "an earlier run");
      this.#notice.replaceChildren("A rerun of ", link, " with its recorded results. No tool ran.");
    }
    this.#progressRow.remove();
    this.#renderSteps(run.steps);
    if (run.live) this.#steps.append(this.#progressRow);
    this.#activity.textContent = describeActivity(run);
    const seconds = run.steps.flatMap((step) => step.requests ?? [step]).reduce((sum, item) => sum + (item.seconds ?? 0), 0);
    const facts = joinFields(
      run.is_other_caller && `from ${formatCaller(run.caller)}`,
      run.model,
      run.tokens && formatCount(run.tokens, "token"),
      seconds && formatDuration(seconds),
      run.id,
    );
    this.#facts.replaceChildren(...[renderStatusBadge(run), renderRerunBadge(run), el("span.muted", facts)].filter(Boolean));
    this.#onChange(this);
  }

  /** Replace only the steps that changed, which preserves focus and open panels. */
  #renderSteps(steps) {
    steps.forEach((step, index) => {
      const key = JSON.stringify(step);
      const previous = this.#renderedSteps[index];
      if (previous?.key === key) return;
      const nodes = renderStep(step, this);
      if (previous) previous.nodes[0].before(...nodes);
      else this.#steps.append(...nodes);
      if (previous?.nodes[0].querySelector("details[open]")) nodes[0].querySelector("details")?.setAttribute("open", "");
      for (const node of previous?.nodes ?? []) node.remove();
      this.#renderedSteps[index] = { key, nodes };
    });
  }
}

function describeActivity({ steps }) {
  const lastStep = steps.at(-1);
  if (!lastStep) return "Waiting for the model. The first request may have to load it.";
  return lastStep.started && lastStep.result === undefined ? "Waiting for the tool." : "Waiting for the model.";
}
