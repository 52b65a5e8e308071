// One render function for each kind of step in a run.

import { el, escapeInvisible, formatCaller, formatCount, formatDuration, formatIdentifier, joinFields } from "./dom.js";

// A new approval can appear under a pointer that was aimed at something else, so it ignores clicks at first.
const CLICK_DELAY_MS = 1000;

const STOP_MESSAGES = {
  max_steps: "The model was still calling tools at the last step.",
  max_corrections: "The model's replies could not be used, even after corrections.",
  max_tokens: "The reply was cut off at the token limit.",
  timeout: "The run reached its timeout.",
  context: "The request does not fit the model's context window.",
  denied: "A call was denied, so there is no output.",
  question: "The run ended with a question instead of its output.",
  interrupted: "The run was stopped.",
};

export const renderRow = (kind, label, ...body) =>
  el(`li.step.${kind}`, el("span.label", label), el("div.body", ...body));

const renderCodeBlock = (caption, ...content) =>
  el("figure", el("figcaption", caption), el("pre", { tabIndex: 0 }, ...content));

const renderTable = (fields, format = String) =>
  el("dl", Object.entries(fields).flatMap(([key, value]) => [el("dt", format(key)), el("dd", format(value))]));

function renderSegment({ text, mark, note, to }) {
  if (!mark) return text;
  if (mark === "call") return el("span.in-call", text);
  const node = el(`mark.${mark}`, { title: formatIdentifier(note) }, text);
  if (to) node.dataset.to = to; // The style sheet displays it, so that a copied reply stays raw.
  return node;
}

function renderRequest({ purpose, prompt, reply, segments, usage, seconds, finish }) {
  const cached = usage.cached_tokens ? ` (${usage.cached_tokens.toLocaleString("en")} cached)` : "";
  const tokens = usage.prompt_tokens && `${formatCount(usage.prompt_tokens, "token")} in${cached}, ${usage.completion_tokens} out`;
  const notes = new Set(segments?.filter(({ note }) => note).map(({ mark, note }) => `${mark}: ${formatIdentifier(note)}`));
  const caption = joinFields("Raw reply", ...notes, finish === "length" && purpose === "reply" && "cut off");
  return el(
    "div.request",
    el("p.muted", joinFields(formatIdentifier(purpose), tokens, formatDuration(seconds))),
    renderCodeBlock("Exact prompt", prompt),
    renderCodeBlock(caption, segments ? segments.map(renderSegment) : reply),
  );
}

function renderModel({ requests, guidance }) {
  const tokens = requests.reduce((sum, { usage }) => sum + usage.prompt_tokens + usage.completion_tokens, 0);
  const seconds = requests.reduce((sum, request) => sum + request.seconds, 0);
  const summary = joinFields(formatCount(requests.length, "request"), tokens && formatCount(tokens, "token"), formatDuration(seconds));
  const details = el("details", el("summary", summary));
  // Prompts are long and seldom read, so they are rendered lazily.
  const renderContent = () => {
    const notes = guidance.map(({ step, detail }) => `${step}  ${detail}`).join("\n");
    details.append(el("div.inside", notes && renderCodeBlock("Guidance", notes), requests.map(renderRequest)));
    // The end of a prompt is the part that differs between steps.
    for (const pre of details.querySelectorAll(".request figure:first-of-type pre")) pre.scrollTop = pre.scrollHeight;
  };
  details.addEventListener("toggle", renderContent, { once: true });
  return renderRow("model", "Model", details);
}

function renderGuidance({ message, features }) {
  const featureCount = Object.keys(features).length;
  const details = featureCount && el("details", el("summary", formatCount(featureCount, "feature")), renderTable(features));
  return renderRow("guidance", "Guidance", el("p", message), details);
}

function renderApproval(step, trace) {
  const { caller, is_other_caller: isOtherCaller, is_other_agent: isOtherAgent } = trace.run;
  const reason = step.needs_confirmation
    ? "This call has side effects, and the conversation may not have asked for it. It runs only if you approve it."
    : "This call runs only if you approve it.";
  const requester =
    (caller !== null || isOtherCaller) &&
    el("span.requester", "Requested by ", el("strong", formatCaller(caller)), isOtherCaller ? ", who is not signed in here." : ".");
  const description = el("div.description", requester, el("span", reason));
  if (isOtherAgent) {
    description.append(el("span", "Another agent began this run. Use ", el("code", `agentkit runs approve ${step.approval}`), "."));
    return el("div.ask", description);
  }
  // `event.detail` is the click count: the second click of a double-click never decides anything.
  const createHandler = (approved) => (event) => event.detail <= 1 && trace.decideApproval(step.approval, approved);
  const node = el(
    "div.ask.delayed",
    description,
    el("button", { onclick: createHandler(false) }, "Deny"),
    el("button.primary", { onclick: createHandler(true) }, "Approve"),
  );
  setTimeout(() => node.classList.remove("delayed"), CLICK_DELAY_MS);
  return node;
}

function renderCall(step, trace) {
  const { result, decision, confidence } = step;
  const isFinished = result !== undefined;
  const confidenceTitle = "The estimated probability that this call is right";
  const card = el(
    `div.card${step.approval ? ".waiting" : ""}`,
    el(
      "div.head",
      el("code", escapeInvisible(step.name)),
      confidence !== null && el("span.badge.confidence", { title: confidenceTitle }, `confidence ${Math.floor(confidence * 100 + 1e-9)}%`),
      step.needs_confirmation && el("span.badge.wait", "possibly unrequested"),
      step.repairs.map((name) => el("span.badge.wait", `repaired: ${formatIdentifier(name)}`)),
      decision && el(`span.badge.${decision.approved ? "ok" : "bad"}`, `${decision.approved ? "Approved" : "Denied"} by ${decision.by}`),
      isFinished && el("span.muted.end", formatDuration(step.seconds)),
    ),
    Object.keys(step.arguments).length && renderTable(step.arguments, escapeInvisible),
    step.preview && el("div.preview", el("span.muted", "Effect"), renderTable(step.preview, escapeInvisible)),
    step.approval && renderApproval(step, trace),
    step.refused && el("p.outcome.bad", step.refused),
    step.is_outcome_unknown && el("p.outcome.bad", "No result was recorded. This call may have had its effect."),
  );
  const rows = [renderRow("call", "Call", card)];
  if (isFinished) {
    const content = el("div.card", { tabIndex: 0 }, typeof result === "string" ? el("pre", result) : renderTable(result));
    rows.push(step.is_error ? renderRow("failed", "Error", content) : renderRow("result", "Result", content));
  }
  return rows;
}

function renderTruncation({ what, amount }) {
  const omitted = formatCount(amount, what === "result" ? "result character" : "old message");
  return renderRow("correction", "Trimmed", el("p", `${omitted} left out of the prompt.`));
}

const RENDERERS = {
  model: renderModel,
  guidance: renderGuidance,
  call: renderCall,
  trimmed: renderTruncation,
  thought: ({ text }) => renderRow("thought", "Thought", el("p", text)),
  correction: ({ text }) => renderRow("correction", "Correction", el("p", text)),
  answer: ({ text }) => renderRow("answer", "Answer", el("p", text)),
  stopped: ({ reason, text }) => renderRow("failed", "No answer", el("p", text || (STOP_MESSAGES[reason] ?? reason))),
};

/** Return the list items of one step of `trace`. */
export const renderStep = (step, trace) => [RENDERERS[step.kind](step, trace)].flat();
