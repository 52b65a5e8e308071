"use strict";
const [lines, show, search, count] = ["lines", "show", "search", "count"].map((id) => document.getElementById(id));
const promptLines = JSON.parse(lines.textContent);
const cases = [...document.querySelectorAll(".case")].map((node) => [node, node.textContent.toLowerCase()]);

function filter() {
  const query = search.value.toLowerCase();
  for (const [node, text] of cases) node.hidden = !node.classList.contains(show.value) || !text.includes(query);
  count.textContent = `${cases.filter(([node]) => !node.hidden).length} of ${cases.length}`;
}

function fillPrompt({ target }) {
  const packed = target.dataset.lines;
  if (packed) target.lastElementChild.textContent = packed.split(" ").map((n) => promptLines[n]).join("\n");
}

show.addEventListener("change", filter);
search.addEventListener("input", filter);
document.addEventListener("toggle", fillPrompt, true);
filter();
