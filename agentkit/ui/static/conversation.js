// The conversation view: every run of one conversation, and the message box.

import { getJson, postJson } from "./api.js";
import { $, el, renderStatusBadge, withErrorDisplay } from "./dom.js";
import { refreshRunList } from "./runlist.js";
import { Trace, renderBubble } from "./trace.js";

const FOLLOW_MARGIN_PX = 40;

let selectedId = null; // The run in the URL, or null for a new conversation.
let traces = [];
let isLoading = false;
let isSubmitting = false;
let previousScrollHeight = 0;
let announcedState = "";

export function closeConversation() {
  for (const trace of traces) trace.close();
  traces = [];
  selectedId = null;
  $("thread").replaceChildren();
  $("earlier").replaceChildren();
}

/** Show the conversation of the run `id`, scrolled to that run. With null, show a new conversation. */
export async function openConversation(id) {
  if (!traces.some((trace) => trace.id === id)) closeConversation();
  selectedId = id;
  isLoading = true;
  updateControls();
  try {
    await refreshConversation();
  } finally {
    if (selectedId === id) isLoading = false;
    updateControls();
  }
  if (selectedId !== id) return;
  if (id === traces.at(-1)?.id) $("stage").scrollTop = $("stage").scrollHeight;
  else traces.find((trace) => trace.id === id)?.node.scrollIntoView();
}

/** Add the runs that are not displayed yet, and reload those that may have changed. */
export async function refreshConversation() {
  const id = selectedId;
  if (!id) return;
  const { runs } = await getJson(`runs/${encodeURIComponent(id)}/conversation`);
  if (selectedId !== id) return;
  for (const runId of runs) appendTrace(runId);
  await Promise.all(traces.map((trace) => trace.refresh()));
}

function appendTrace(id) {
  if (traces.some((trace) => trace.id === id)) return;
  const retry = el("button.plain.retry", { onclick: withErrorDisplay(() => submitRun(`runs/${id}/retry`)) }, "Retry");
  const edit = el("button.plain.edit", { onclick: () => (location.hash = `${id}/edit`) }, "Edit prompt and rerun");
  traces.push(new Trace(id, handleTraceChange, [retry, edit]));
  $("thread").append(traces.at(-1).node);
}

function handleTraceChange(trace) {
  const { run } = trace;
  // A run that a program started with its own history has messages that belong to no recorded run.
  if (trace === traces[0] && !$("earlier").hasChildNodes()) {
    $("earlier").append(...run.earlier.map(({ role, text }) => renderBubble(role, text)));
  }
  updateControls();
  const stage = $("stage");
  const wasAtBottom = stage.scrollTop + stage.clientHeight >= previousScrollHeight - FOLLOW_MARGIN_PX;
  if (wasAtBottom) stage.scrollTop = stage.scrollHeight;
  previousScrollHeight = stage.scrollHeight;
  const state = `${run.id} ${run.status} ${run.live}`;
  if (trace !== traces.at(-1) || state === announcedState) return;
  announcedState = state;
  $("announce").textContent = `${renderStatusBadge(run).textContent}. ${run.answer}`;
  refreshRunList().catch(() => {}); // The next poll reports a lasting failure.
}

function getHint(run) {
  if (!run) return "Enter sends; Shift+Enter starts a new line.";
  if (run.live) return "Stop cancels this request.";
  if (isAwaitingDecision(run)) return "Approve or deny the call to go on.";
  if (!run.can_continue) return "This run cannot go on here, so a message starts a new conversation.";
  return run.can_retry ? "Retry goes on with this request. A new message replaces it." : getHint(null);
}

const isAwaitingDecision = (run) => run.status === "approval" && !run.is_other_agent && !run.is_other_caller;

function updateControls() {
  const lastRun = traces.at(-1)?.run;
  const isBusy = isLoading || isSubmitting || (traces.length > 0 && (!lastRun || lastRun.live));
  $("welcome").hidden = traces.length > 0 || (isLoading && selectedId !== null);
  $("stop").hidden = !lastRun?.live;
  $("send").disabled = isBusy || Boolean(lastRun && isAwaitingDecision(lastRun));
  $("hint").textContent = getHint(lastRun);
  for (const { node, run } of traces) {
    node.querySelector(".retry").hidden = isBusy || run !== lastRun || !run?.can_retry;
    node.querySelector(".edit").hidden = Boolean(run?.live);
  }
}

/** Start a run with a POST to `path`, and show it. `onAccepted` is called once the run exists. */
async function submitRun(path, body, onAccepted) {
  if (isSubmitting) return;
  isSubmitting = true;
  updateControls();
  const originalHash = location.hash;
  try {
    const { id } = await postJson(path, body);
    onAccepted?.();
    if (location.hash !== originalHash) return; // The user has opened another view.
    history.pushState(null, "", `#${id}`);
    if (body?.after !== null) appendTrace(id); // A follow-up or a retry extends the displayed conversation.
    await openConversation(id);
  } finally {
    isSubmitting = false;
    updateControls();
  }
}

export async function sendMessage(task) {
  if (!task.trim() || $("send").disabled) return;
  const lastRun = traces.at(-1)?.run;
  // The box is cleared only after the server accepts the message, so that a failure loses no text.
  await submitRun("runs", { task, after: lastRun?.can_continue ? lastRun.id : null }, () => {
    if ($("message").value === task) $("message").value = "";
  });
}

$("composer").onsubmit = withErrorDisplay(() => sendMessage($("message").value));
$("message").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("composer").requestSubmit();
};
$("stop").onclick = withErrorDisplay(() => traces.at(-1).stop());
