// What the reviewer can do. An action that returns a promise holds back the keys after it.

import { counted } from "./dom.js";
import {
  advance,
  focused,
  goBack,
  goNext,
  isListed,
  model,
  openSession,
  place,
  refresh,
  unsaved,
} from "./model.js";
import { dismiss, outbox, post, settled } from "./outbox.js";

const NO_VALUE = { json: "null", shown: "no value", text: "", kind: "text" };

export const decidedAs = (value) => ({
  status: "confirmed",
  waits: false,
  value,
  by: "you",
  doubt: null,
  sure: false,
  held: null,
});

/** Queues a command, and paints the guess (pairs of a field's key and its changes) at once. */
export function send(command, guess) {
  const outcome = post({ ...place(), command: { ...command, seen: model.view.head }, guess });
  refresh();
  return outcome;
}

/** For a command whose refusal is shown where it was typed. Resolves to the outcome, if any. */
export async function attempt(command, guess) {
  const outcome = await send(command, guess);
  if (outcome?.error && !outcome.conflict) {
    dismiss(outcome.id);
    throw new Error(outcome.error);
  }
  refresh();
  return outcome;
}

export function editable() {
  if (model.view.status !== "rejected") return focused();
  model.message = "This session is rejected. Restore it to change its fields.";
}

function decide(field, value) {
  const command = { type: "decide", field: field.key, version: field.version, text: value.json };
  const outcome = send(command, [[field.key, decidedAs(value)]]);
  // A changed decision can make other fields stale, and only the server knows which.
  if (field.version) return outcome.then(() => moveOn());
  advance();
}

export function moveOn() {
  refresh();
  advance();
}

export function pick(number) {
  const field = editable();
  const candidate = field?.candidates[number - 1];
  if (candidate) return decide(field, candidate);
}

export function keep() {
  const field = editable();
  if (field?.status === "confirmed") return advance();
  return field?.value ? decide(field, field.value) : pick(1);
}

export function leaveEmpty() {
  const field = editable();
  if (field) return decide(field, NO_VALUE);
}

export function reopen() {
  const field = editable();
  if (!field?.value) return;
  const open = { status: "open", waits: true, value: null, by: null, doubt: null };
  return send({ type: "reopen", field: field.key, version: field.version }, [[field.key, open]]);
}

export async function confirmRest() {
  if (model.view.status === "rejected") return editable();
  await settled();
  refresh();
  const sure = model.fields.filter((field) => field.sure);
  if (sure.length) {
    const picks = sure.map((f) => ({
      field: f.key,
      version: f.version,
      json: f.candidates[0].json,
    }));
    const guess = sure.map((field) => [field.key, decidedAs(field.candidates[0])]);
    const finishes = model.view.rest_finishes && !unsaved().length;
    const outcome = send({ type: "rest", picks }, guess);
    if (finishes) return next();
    await outcome;
  }
  if (model.view.status === "complete" && !unsaved().length) return next();
  model.focus = null;
  moveOn();
  const left = model.fields.filter((field) => field.waits).length;
  if (left) model.message = `${counted(left, "field")} left for a closer look.`;
}

export async function reverse(type) {
  await settled();
  if (outbox.trouble) throw new Error(`To ${type}, wait until everything is saved.`);
  const outcome = await attempt({ type });
  if (!outcome || outcome.error) return;
  await openSession(outcome.session);
  model.focus = outcome.field ?? null;
  model.message = `You ${outcome.account}`;
}

export function move(step) {
  const listed = model.fields.filter(isListed);
  const at = listed.indexOf(focused());
  const target = at < 0 ? listed.at(step > 0 ? 0 : -1) : listed[at + step];
  if (target) model.focus = target.key;
}

export async function next() {
  if (await goNext()) return;
  if (model.fields.some((field) => field.waits)) model.message = "No other session is open.";
  else model.focus = null;
}

export async function previous() {
  if (!(await goBack())) model.message = "This is the first session that you have visited.";
}

export const refusal = () => outbox.refused.find((entry) => entry.project === model.project);

/** Shows the session and field that a refusal is about. */
export async function showRefused() {
  const entry = refusal();
  if (!entry) return;
  await openSession(entry.session);
  model.focus = entry.command.field ?? model.focus;
}

/** Sends a decision that lost a conflict again, now that the other one has been seen. */
export async function overrule() {
  const entry = refusal();
  if (!entry?.conflict || !entry.command.field) return;
  await showRefused();
  dismiss(entry.id);
  await send({ ...entry.command, version: focused()?.version }, entry.guess);
}

export function acknowledge() {
  if (refusal()) dismiss(refusal().id);
  else model.wide = false;
}
