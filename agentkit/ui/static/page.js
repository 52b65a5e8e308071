// The entry point: routing by URL fragment, polling, the sidebar and keyboard shortcuts.

import { getJson } from "./api.js";
import { closeConversation, openConversation, refreshConversation, sendMessage } from "./conversation.js";
import { $, el, formatCaller, showError, withErrorDisplay } from "./dom.js";
import { closeEditor, openEditor, refreshEditor } from "./editor.js";
import { markCurrentRun, refreshRunList } from "./runlist.js";

// Other processes write to the same record, so only polling sees every change.
const POLL_INTERVAL_MS = 2000;

/** Show the view that the fragment names: none for a new conversation, `#RUN`, or `#RUN/edit`. */
async function showRoute() {
  const [id, view] = location.hash.slice(1).split("/");
  const isEditing = view === "edit";
  const wasEditing = !$("compare").hidden;
  $("compare").hidden = !isEditing;
  $("conversation").hidden = $("composer").hidden = isEditing;
  markCurrentRun();
  if (isEditing) {
    closeConversation();
    await openEditor(id);
  } else {
    closeEditor();
    if (wasEditing) $("message").focus();
    await openConversation(id || null);
  }
}

async function pollServer(previousError) {
  let currentError;
  try {
    if (!document.hidden) await Promise.all([refreshRunList(), refreshConversation(), refreshEditor()]);
    if (previousError?.message === $("error").textContent) $("error").hidden = true;
  } catch (error) {
    showError((currentError = error));
  }
  setTimeout(pollServer, POLL_INTERVAL_MS, currentError);
}

function setSidebarOpen(isOpen) {
  const wasOpen = document.body.classList.contains("menu");
  document.body.classList.toggle("menu", isOpen);
  $("menu").ariaExpanded = isOpen;
  if (isOpen !== wasOpen) $(isOpen ? "close-menu" : "menu").focus();
}

function renderAgent({ name, caller, tools, examples }) {
  $("title").textContent = name.charAt(0).toUpperCase() + name.slice(1);
  document.title = `${$("title").textContent} · agentkit`;
  $("caller").textContent = caller === null ? "Not signed in" : `Signed in as ${formatCaller(caller)}`;
  $("examples").append(...examples.map((text) => el("button", { onclick: withErrorDisplay(() => sendMessage(text)) }, text)));
  for (const tool of tools) {
    const badge = tool.approval && el("span.badge.wait", "needs approval");
    $("tools").append(el("li", el("span.row", el("code", tool.name), badge), el("span.muted", tool.description)));
  }
}

$("menu").onclick = () => setSidebarOpen(true);
$("close-menu").onclick = $("runs").onclick = () => setSidebarOpen(false);
$("skip").onclick = () => $("message").focus();
$("new").onclick = withErrorDisplay(async () => {
  history.pushState(null, "", location.search);
  setSidebarOpen(false);
  await showRoute();
  $("message").focus();
});
addEventListener("hashchange", withErrorDisplay(showRoute));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") setSidebarOpen(false);
  if (event.key === "/" && !event.target.matches("textarea, input[type=search], select")) {
    event.preventDefault();
    if ($("menu").offsetParent) setSidebarOpen(true);
    $("search").focus();
  }
});

$("message").focus();
await withErrorDisplay(() => Promise.all([showRoute(), refreshRunList(), getJson("agent").then(renderAgent)]))();
setTimeout(pollServer, POLL_INTERVAL_MS);
