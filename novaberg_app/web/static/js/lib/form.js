// Forms from a list of fields: { name, label, type, value, hint, options, when, ...attributes of the input }.
//
// `type` is an input's type, "textarea" or "select". `when(values)` shows a field only while it is true.
// `adjust(values, before)` is called when the field changes, and returns new values for other fields.

import { ApiError } from "./api.js";
import { problem } from "./controls.js";
import { el, fill, uniqueId } from "./dom.js";

/** `submit(values)` may throw an ApiError: it is shown, and what was typed stays. */
export function form(fields, submit, ...buttons) {
  const rows = fields.filter(Boolean).map((field) => ({ ...field, ...rowOf(field) }));
  const complaint = el(".complaint");
  const values = () =>
    Object.fromEntries(rows.map(({ name, type, input }) => [name, type === "checkbox" ? input.checked : input.value]));

  function showRelevant() {
    for (const { when, row, input } of rows) if (when) row.hidden = input.disabled = !when(values());
  }

  let before = values();
  function oninput({ target }) {
    const adjusted = rows.find(({ input }) => input === target)?.adjust?.(values(), before) ?? {};
    for (const { name, type, input } of rows) {
      if (name in adjusted) input[type === "checkbox" ? "checked" : "value"] = adjusted[name];
    }
    // A time is empty while it is half typed.
    if (target.value) before = values();
    showRelevant();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (whole.ariaBusy === "true") return;
    whole.ariaBusy = "true";
    fill(complaint);
    try {
      await submit(values());
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const label = rows.find(({ name }) => name === error.field)?.label;
      fill(complaint, problem(label ? `${label}: ${error.message}` : error.message));
    } finally {
      whole.ariaBusy = "false";
    }
  }

  const shown = rows.map(({ row }) => row);
  const whole = el("form.form", { onsubmit, oninput }, shown, complaint, el(".buttons", buttons));
  showRelevant();
  return whole;
}

export function submitButton(label, look = "primary") {
  return el(`button.button.${look}`, { type: "submit" }, label);
}

function rowOf({ label, type = "text", value, hint, options = [], when: _when, adjust: _adjust, half, ...attributes }) {
  const id = uniqueId();
  const shared = { id, "aria-describedby": hint && `${id}-hint`, ...attributes };
  const choices = options.map(([each, text]) => el("option", { value: each }, text));
  const input = ["textarea", "select"].includes(type) ? el(type, shared, choices) : el("input", { type, ...shared });
  if (type === "checkbox") input.checked = Boolean(value);
  else if (value !== undefined && value !== null) input.value = value;
  const parts = [el("label", { for: id }, label), input, hint && el("p.hint", { id: `${id}-hint` }, hint)];
  return { input, row: el(`.field${type === "checkbox" ? ".switch" : ""}${half ? ".half" : ""}`, parts) };
}
