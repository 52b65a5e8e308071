// The rerun editor: a run's prompts, and the original beside its rerun.

import { getJson, postJson } from "./api.js";
import { $, el, withErrorDisplay } from "./dom.js";
import { Trace } from "./trace.js";

const FIELDS = ["system", "template-name", "template"];

let original = null;
let rerun = null;
let prompts = null; // The original run's system prompt and template, and the built-in templates.
let isSubmitting = false;

export function closeEditor() {
  original?.close();
  rerun?.close();
  original = rerun = prompts = null;
}

/** Show the editor for the run `id`, with the edits and the rerun that this tab last had for it. */
export async function openEditor(id) {
  closeEditor();
  const trace = (original = new Trace(id, updateControls));
  $("original").replaceChildren(trace.node);
  $("second").replaceChildren(el("p.placeholder", "Change a prompt, then press Rerun."));
  for (const field of FIELDS) $(field).value = "";
  updateControls();
  const response = await getJson(`runs/${encodeURIComponent(id)}/prompts`);
  if (original !== trace) return;
  prompts = response;
  $("template-name").replaceChildren(...Object.keys(prompts.templates).map((name) => el("option", { value: name }, name)));
  const saved = JSON.parse(sessionStorage.getItem(`editor:${id}`));
  setFields(saved?.values ?? getOriginalValues());
  updateControls();
  $("stage").scrollTop = 0;
  $("system").setSelectionRange(0, 0);
  $("system").focus();
  await Promise.all([trace.subscribe(), saved?.rerunId && showRerun(saved.rerunId)]);
}

export const refreshEditor = () => original?.run && original.refresh();

const getOriginalValues = () => [prompts.system, prompts.current, prompts.templates[prompts.current]];

const setFields = (values) => FIELDS.forEach((field, index) => ($(field).value = values[index]));

function saveEdits() {
  const values = FIELDS.map((field) => $(field).value);
  sessionStorage.setItem(`editor:${original.id}`, JSON.stringify({ values, rerunId: rerun?.id }));
}

function updateControls() {
  for (const id of [...FIELDS, "reset"]) $(id).disabled = !prompts;
  $("rerun").disabled = !prompts || isSubmitting || Boolean(rerun?.run?.live);
  $("stop-rerun").hidden = !original?.run?.live && !rerun?.run?.live;
}

function showRerun(id) {
  rerun?.close();
  rerun = new Trace(id, updateControls);
  $("second").replaceChildren(rerun.node);
  saveEdits();
  return rerun.subscribe();
}

async function submitRerun() {
  const trace = original;
  isSubmitting = true;
  updateControls();
  try {
    const { id } = await postJson(`runs/${trace.id}/rerun`, { system: $("system").value, template: $("template").value });
    if (original === trace) await showRerun(id);
  } finally {
    isSubmitting = false;
    updateControls();
  }
}

$("editor").onsubmit = withErrorDisplay(submitRerun);
$("system").oninput = $("template").oninput = saveEdits;
$("template-name").onchange = () => {
  $("template").value = prompts.templates[$("template-name").value];
  saveEdits();
};
$("reset").onclick = () => {
  setFields(getOriginalValues());
  saveEdits();
};
// A rerun has no effects, so it is stopped first; the original is live only after an approval.
$("stop-rerun").onclick = withErrorDisplay(() => (rerun?.run?.live ? rerun : original).stop());
$("back").onclick = () => (location.hash = original.id);
