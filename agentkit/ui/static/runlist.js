// The searchable list of runs in the sidebar.

import { getJson } from "./api.js";
import { $, el, formatCaller, renderRerunBadge, renderStatusBadge, withErrorDisplay } from "./dom.js";

const PAGE_SIZE = 50;

let limit = PAGE_SIZE;
let requestCount = 0;
let renderedItems = new Map(); // By run id.

function formatTime(seconds) {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

const renderLinkContent = (run) =>
  [
    el("span.task", run.task),
    run.is_other_caller && el("span.task.muted", `from ${formatCaller(run.caller)}`),
    el("span.row", renderStatusBadge(run), renderRerunBadge(run), el("span.muted.end", formatTime(run.started))),
  ].filter(Boolean);

export async function refreshRunList() {
  const query = new URLSearchParams({ search: $("search").value, status: $("waiting").checked ? "approval" : "", limit });
  const requestNumber = ++requestCount;
  const { runs, has_more: hasMore } = await getJson(`runs?${query}`);
  if (requestNumber !== requestCount) return; // A later request supersedes this one.
  // Existing elements stay in the document, so that an update loses neither focus nor a click in progress.
  const items = new Map(runs.map(({ id }) => [id, renderedItems.get(id) ?? { node: el("li", el("a", { href: `#${id}` })) }]));
  for (const [id, { node }] of renderedItems) if (!items.has(id)) node.remove();
  runs.forEach((run, index) => {
    const item = items.get(run.id);
    const key = JSON.stringify(run);
    if (item.key !== key) item.node.firstChild.replaceChildren(...renderLinkContent(run));
    item.key = key;
    const current = $("runs").children[index] ?? null;
    if (current !== item.node) $("runs").insertBefore(item.node, current);
  });
  renderedItems = items;
  $("no-runs").hidden = runs.length > 0;
  $("more").hidden = !hasMore;
  markCurrentRun();
}

export function markCurrentRun() {
  const currentHash = location.hash.split("/")[0];
  for (const link of $("runs").querySelectorAll("a")) link.ariaCurrent = link.hash === currentHash ? "true" : null;
}

$("search").oninput = $("waiting").onchange = withErrorDisplay(() => {
  limit = PAGE_SIZE;
  return refreshRunList();
});
$("more").onclick = withErrorDisplay(() => {
  limit += PAGE_SIZE;
  return refreshRunList();
});
