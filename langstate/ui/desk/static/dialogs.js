// What opens over the desk.

import { attempt, editable, moveOn, send } from "./actions.js";
import { fill, h, kbd } from "./dom.js";
import { form, valueInput } from "./form.js";
import { call, get } from "./http.js";
import { focused, forget, model, place } from "./model.js";
import { settled } from "./outbox.js";

export const dialog = h("dialog", { "aria-labelledby": "desk-dialog-title", closedby: "any" });

function open(title, ...content) {
  const close = h(
    "button.plain",
    { type: "button", onclick: () => dialog.close() },
    kbd("Esc"),
    "Close",
  );
  fill(dialog, h("header", null, h("h2", { id: "desk-dialog-title" }, title), close), content);
  dialog.showModal();
  dialog.querySelector("input, textarea, [autofocus]")?.focus();
}

const labelled = (text, ...controls) => h("label", null, text, h("div.inputs", null, controls));

export function addField() {
  if (model.view.status === "rejected") return editable();
  const path = h("input", { required: true, placeholder: "registrant.phone", spellcheck: "false" });
  const input = valueInput();
  path.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    input.elements[0].focus();
  };
  const add = async () => {
    const outcome = await attempt({
      type: "add",
      path: path.value.toWellFormed(),
      ...input.read(),
    });
    dialog.close();
    model.focus = outcome?.field ?? model.focus;
    if (model.fields.some((field) => field.waits)) moveOn();
  };
  open(
    "Add a field",
    form(
      add,
      labelled("Path", path),
      h("p.hint", null, "Dots separate its parts, and a list's rows count from 0: guests.1.name"),
      labelled("Value", input.elements),
      h("button.primary", null, "Add"),
    ),
  );
}

export function reject() {
  if (model.view.status === "rejected") return send({ type: "restore" }).then(moveOn);
  const note = h("textarea", { rows: 2, required: true, dir: "auto" });
  const submit = async () => {
    await attempt({ type: "reject", note: note.value.toWellFormed() });
    dialog.close();
    model.focus = null;
  };
  const why = labelled("Why should it be set aside?", note);
  open("Reject this session", form(submit, why, h("button.primary", null, "Reject")));
}

export function erase() {
  const submit = async () => {
    await settled();
    await call("DELETE", "session", place());
    dialog.close();
    await forget();
  };
  const warning = h(
    "p",
    null,
    `${model.view.id} and its history will be erased. There is no undo.`,
  );
  open("Delete this session?", form(submit, warning, h("button.danger", null, "Delete for good")));
}

export async function history() {
  const field = focused();
  if (!field) return;
  await settled();
  const entries = await get("desk/history", { ...place(), field: field.key });
  const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  const line = ({ time, actor, text, undone }) =>
    h(
      "li",
      null,
      h("time", null, when.format(new Date(time))),
      h(undone ? "s" : "span", null, h("b", null, actor), " ", text),
    );
  open(`History of ${field.path}`, h("ol.history", null, entries.map(line)));
}

export async function canonical() {
  await settled();
  const { text } = await get("desk/canonical", place());
  const query = new URLSearchParams({ ...place(), format: "json", status: "all" });
  const copy = ({ target }) =>
    navigator.clipboard.writeText(text).then(() => fill(target, "Copied"));
  open(
    "Canonical JSON",
    h("p.hint", null, text === "{}" ? "No field has a value yet." : "Decided values only."),
    h("pre", { tabindex: 0 }, text),
    h(
      "div.inputs",
      null,
      h("button.primary", { type: "button", onclick: copy, autofocus: true }, "Copy"),
      h("a.outlined", { href: `/api/v1/export?${query}`, download: "" }, "Download"),
    ),
  );
}

export function help(actions) {
  const names = { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" };
  const cap = (key) => kbd(names[key] ?? key.replace(/\b[a-z]$/, (c) => c.toUpperCase()));
  const caps = (keys) => (keys.length > 3 ? [cap(keys[0]), "–", cap(keys.at(-1))] : keys.map(cap));
  const row = ([keys, text]) => h("div", null, h("dt", null, caps(keys)), h("dd", null, text));
  open("Keys", h("dl.keys", null, actions.map(row)));
}
