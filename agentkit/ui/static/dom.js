// Element construction, formatting and error display. Text enters the page only as text nodes.

export const $ = (id) => document.getElementById(id);

/** el("span.badge.ok", {title: "..."}, "text", child) creates an element. Falsy children are omitted. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

export function showError(error) {
  if (error.name === "AbortError") return;
  $("error").textContent = error.message;
  $("error").hidden = false;
}

/** Wrap an event handler, so that it clears the previous error and displays its own. */
export const withErrorDisplay = (handler) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  $("error").hidden = true;
  try {
    await handler(event);
  } catch (error) {
    showError(error);
  }
};

export const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const formatDuration = (seconds) =>
  seconds < 1 ? `${Math.max(1, Math.round(seconds * 1000))} ms` : `${seconds.toFixed(1)} s`;

export const formatIdentifier = (name) => name.replaceAll("_", " ");

export const joinFields = (...fields) => fields.filter(Boolean).join(" · ");

/** Escape invisible and bidirectional control characters, which could hide text from an approver. */
export const escapeInvisible = (text) =>
  text.replace(/[\p{Cf}\x00-\x08\x0b-\x1f\x7f]/gu, (character) => `\\u{${character.codePointAt(0).toString(16)}}`);

export const formatCaller = (caller) =>
  caller === null ? "an anonymous caller" : escapeInvisible(typeof caller === "string" ? caller : JSON.stringify(caller));

const STATUS_BADGES = {
  answer: ["Answered", "ok"],
  approval: ["Needs approval", "wait"],
  unfinished: ["Unfinished", "off"],
  interrupted: ["Stopped", "off"],
  timeout: ["Timed out", "bad"],
  error: ["Error", "bad"],
};

export function renderStatusBadge(run) {
  const [label, className] = run.live ? ["Running", "busy"] : (STATUS_BADGES[run.status] ?? ["No answer", "bad"]);
  return el(`span.badge.${className}`, label);
}

export const renderRerunBadge = (run) => run.replay_of && el("span.badge.rerun", "Rerun");
