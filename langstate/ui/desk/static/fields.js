// The list of fields. The focused one is a card; the others are one line each.

import { button, counted, fill, h, redraw, reveal } from "./dom.js";
import { placeEditor } from "./editor.js";
import { isFolded, isListed, model } from "./model.js";

const ROOM = 56; // characters of candidates on one line
const SECTION = 20; // rows; the browser skips sections that are out of view
const SIGNS = { confirmed: "✓", empty: "–", stale: "!", missing: "?", open: "" };

export const pane = h("div.scroll.fields", { tabindex: 0, role: "group", "aria-label": "Fields" });

let rows = new Map();
let sections = [];
let layout = null;
let revealed = null;

export const lookOf = (field) =>
  field.status === "confirmed" && field.value.json === "null" ? "empty" : field.status;

function sign(field) {
  const look = lookOf(field);
  return h(`span.sign.${look}`, { role: "img", "aria-label": field.status }, SIGNS[look]);
}

const value = (v) => h(v.json === "null" ? "span.none" : "bdi.value", null, v.shown);
const score = (c) => (c.confidence == null && c.agreement ? c.agreement : c.score);

function chip(candidate) {
  const style = candidate.warning ? "span.chip.doubtful" : "span.chip";
  return h(
    style,
    { title: candidate.warning },
    value(candidate),
    h("small", null, score(candidate)),
  );
}

function glance(field) {
  if (field.value) return value(field.value);
  if (!field.candidates.length) return h("span.none", null, "no candidate");
  let room = ROOM;
  const fitting = field.candidates.filter((candidate, at) => {
    room -= Math.min(candidate.shown.length, 20) + 8;
    return at === 0 || room >= 0;
  });
  const more = field.candidates.length - fitting.length;
  return [fitting.map(chip), more > 0 && h("small", null, `+${more}`)];
}

function line(field) {
  return h(
    "div.line",
    null,
    sign(field),
    h("bdi.label", { title: field.path }, field.label),
    h("span.glance", null, glance(field)),
    field.doubt ? h("small.doubt", null, field.doubt) : h("small", null, field.by),
  );
}

function option(field, candidate, at) {
  const { confidence, quote, mutators, agreement, warning } = candidate;
  const chosen = field.value?.json === candidate.json;
  const about = [quote && `“${quote}”`, mutators, agreement].filter(Boolean).join(" · ");
  const share = Math.max(confidence, 0) * 100;
  return button(
    "pick",
    [
      h(
        "span.says",
        null,
        value(candidate),
        h("small", null, about),
        warning && h("em", null, warning),
      ),
      chosen && h("span.tick", null, "✓"),
      confidence != null && h("span.meter", { style: `--share: ${share}%` }),
      h("span.score", null, candidate.score),
    ],
    { style: "option", key: at < 9 && `${at + 1}`, argument: at + 1, "aria-pressed": `${chosen}` },
  );
}

function card(field) {
  const typed = field.value && !field.candidates.some((c) => c.json === field.value.json);
  const [inference, whose] = field.inference ?? [];
  return [
    h(
      "div.line",
      null,
      sign(field),
      h("span.title", null, h("bdi", null, field.label), h("small", { dir: "ltr" }, field.path)),
      h("small", null, field.status, field.by && ` · ${field.by}`),
    ),
    h(
      "div.detail",
      null,
      field.doubt && h("p.doubt", null, `Check again: ${field.doubt}.`),
      typed && h("p.typed", null, value(field.value), h("span.tick", null, "✓")),
      field.candidates.map((candidate, at) => option(field, candidate, at)),
      !field.value && !field.candidates.length && h("p.none", null, "No extractor gave a value."),
      inference &&
        h(
          "p",
          null,
          h("b", null, "Inference "),
          h("bdi", null, inference),
          h("small", null, whose),
        ),
      field.held &&
        field.candidates.length > 0 &&
        h("p.hint", null, `Look closely: ${field.held}.`),
      h(
        "div.choices",
        null,
        field.doubt && button("keep", "Keep the value", { key: "Enter" }),
        button("type", "Type a value", { key: "E" }),
        button("empty", "No value", { key: "X" }),
        field.value && button("reopen", "Reopen", { key: "R" }),
        button("history", "History", { key: "H" }),
      ),
    ),
  ];
}

/** Puts the rows under their headings, keeping those that are already there. */
function arrange() {
  const old = rows;
  rows = new Map();
  sections = [];
  let group = null;
  for (const field of model.fields) {
    if (field.group !== group || sections.at(-1).childElementCount > SECTION) {
      const heading = field.group !== group && field.group && h("h3", { dir: "auto" }, field.group);
      sections.push(h("section", null, heading));
      group = field.group;
    }
    const row = old.get(field.key) ?? h("div.field", { "data-key": field.key });
    rows.set(field.key, row);
    row.section = sections.at(-1);
    row.section.append(row);
    row.section.style.setProperty("--rows", row.section.childElementCount);
  }
  pane.classList.toggle("many", rows.size > 40);
  const folded = model.fields.filter(isFolded).length;
  const toggle = `${model.showMissing ? "Hide" : "Show"} ${counted(folded, "field")} without a candidate`;
  fill(
    pane,
    sections,
    !model.fields.length && h("p.blank", null, "No extractor found anything in this session."),
    h(
      "div.choices.last",
      null,
      button("add", "Add a field", { key: "+" }),
      folded > 0 && button("missing", toggle, { key: "O" }),
    ),
  );
}

export function drawFields() {
  if (layout?.view !== model.view || layout.showMissing !== model.showMissing) {
    const order = model.view.fields.map((field) => [field.key, field.group, isFolded(field)]);
    const wanted = JSON.stringify([model.showMissing, order]);
    if (wanted !== layout?.wanted) arrange();
    layout = { view: model.view, showMissing: model.showMissing, wanted };
  }
  const listed = new Set();
  for (const field of model.fields) {
    const row = rows.get(field.key);
    drawRow(row, field, field.key === model.focus, isListed(field));
    if (row.isListed) listed.add(row.section);
  }
  for (const section of sections) {
    if (section.hidden === listed.has(section)) section.hidden = !section.hidden;
  }
  placeEditor(rows.get(model.focus));
}

function drawRow(row, field, isFocus, isListed) {
  if (row.isListed !== isListed) row.hidden = !isListed;
  const same = row.field === field && row.isFocus === isFocus;
  Object.assign(row, { field, isFocus, isListed });
  row.body ??= row.appendChild(h("div"));
  if (same || !redraw(row.body, [field, isFocus], () => (isFocus ? card : line)(field))) return;
  Object.assign(row.dataset, { field: field.path, status: field.status });
  row.ariaCurrent = isFocus ? "true" : null;
}

export function revealField() {
  const row = rows.get(model.focus);
  if (revealed?.session !== model.view.id) pane.scrollTop = 0;
  else if (revealed.row === row) return;
  revealed = { session: model.view.id, row };
  if (row) reveal(pane, row);
}
