// Forms that send a command, and stay open with the server's reason if it is refused.

import { h } from "./dom.js";

const KINDS = { text: "Text", number: "Number", boolean: "True or false", json: "JSON" };

/** `submit` is run in turn with the keys; see desk.js. */
export function form(submit, ...children) {
  const problem = h("p.problem", { role: "alert" });
  const element = h("form", null, children, problem);
  const lock = (locked) => {
    for (const input of element.querySelectorAll("input, textarea")) input.readOnly = locked;
  };
  element.onsubmit = (event) => {
    event.preventDefault();
    if (element.querySelector("[readonly]")) return;
    lock(true);
    const job = () =>
      submit()
        .catch((error) => {
          problem.textContent = error.message;
          throw Object.assign(error, { shown: true });
        })
        .finally(() => lock(false));
    element.dispatchEvent(new CustomEvent("desk-job", { bubbles: true, detail: job }));
  };
  element.onkeydown = (event) => {
    const plainEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (plainEnter && event.target.matches("textarea, select")) {
      event.preventDefault();
      element.requestSubmit();
    }
  };
  return element;
}

/** A box for a value, and its type. */
export function valueInput(kind = "text") {
  const box = h("textarea", { rows: 1, dir: "auto", "aria-label": "Value", spellcheck: "false" });
  const options = Object.entries(KINDS).map(([value, name]) => h("option", { value }, name));
  const select = h("select", { "aria-label": "Type of the value" }, options);
  select.value = kind;
  let given = "";
  return {
    elements: [box, select],
    set(text) {
      box.value = given = text;
      box.focus();
      box.select();
    },
    // A textarea turns CRLF into LF, so text that was not edited is sent as it was given.
    read: () => ({
      text: box.value === given.replace(/\r\n?/g, "\n") ? given : box.value.toWellFormed(),
      kind: select.value,
    }),
  };
}
