// The sources, with the evidence marked in them.

import { h, redraw, reveal } from "./dom.js";
import { isEditing, openEditor } from "./editor.js";
import { focusOn, run } from "./keys.js";
import { model } from "./model.js";

export const pane = h("div.scroll.source", { tabindex: 0, role: "group", "aria-label": "Source" });

let sources = null;
let marks = [];
let revealed = null;
let focusBeforeClick = null;

function message({ id, role, runs }, at) {
  const text = runs.map(([words, owners]) => {
    if (!owners.length) return words;
    const mark = Object.assign(h("mark", null, words), { owners });
    marks.push(mark);
    return mark;
  });
  const heading = h("small", { title: id }, `${at + 1} · ${role ?? id}`);
  return h("article", { "data-role": role }, heading, h("p", { dir: "auto" }, text));
}

function look(owners, fields) {
  if (owners.some(([key]) => key === model.focus)) return "focus";
  if (owners.some(([key, json]) => fields.get(key)?.value?.json === json)) return "decided";
  return owners.some(([key]) => fields.get(key)?.waits) ? "waiting" : "";
}

export function drawSource() {
  if (sources !== model.view.sources) {
    sources = model.view.sources;
    redraw(pane, sources, () => {
      marks = [];
      return sources.length
        ? sources.map(message)
        : h("p.blank", null, "This session has no source.");
    });
  }
  const fields = new Map(model.fields.map((field) => [field.key, field]));
  for (const mark of marks) {
    const name = look(mark.owners, fields);
    if (mark.className !== name) mark.className = name;
  }
  if (revealed?.session !== model.view.id) pane.scrollTop = 0;
  else if (revealed.key === model.focus) return;
  revealed = { session: model.view.id, key: model.focus };
  const field = fields.get(model.focus);
  const best = (field?.value ?? field?.candidates[0])?.json;
  const own = marks.filter((mark) => mark.className === "focus");
  const first = own.find((m) => m.owners.some(([k, json]) => k === field.key && json === best));
  if (own.length) reveal(pane, first ?? own[0]);
}

/** The selected text, within the message where the selection starts. */
function selection() {
  const selected = getSelection();
  if (selected.isCollapsed) return "";
  const range = selected.getRangeAt(0).cloneRange();
  const text = range.startContainer.parentElement.closest(".source article")?.lastChild;
  if (!text) return "";
  if (!text.contains(range.startContainer)) range.setStart(text, 0);
  if (!text.contains(range.endContainer)) range.setEnd(text, text.childNodes.length);
  return range.toString().trim();
}

pane.onmousedown = ({ detail }) => {
  if (detail === 1) focusBeforeClick = model.focus;
  addEventListener("mouseup", onRelease, { once: true });
};

function onRelease({ target }) {
  const text = selection();
  if (text) {
    // The first half of a double click may have moved the focus to a mark's field.
    focusOn(focusBeforeClick);
    run(() => openEditor(text));
  } else if (target.owners && !isEditing()) {
    revealed.key = target.owners[0][0]; // it is in view already
    focusOn(revealed.key);
  }
}
