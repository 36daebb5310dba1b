// Small parts that every view uses.

import { el, uniqueId } from "./dom.js";
import { icon } from "./icons.js";
import { percent, t } from "./language.js";
import { toast } from "./toast.js";

/** `look` is "primary", "quiet" or "danger". While an async `action` runs, further clicks do nothing. */
export function button(label, action, options = {}) {
  const { look, symbol, ...attributes } = /** @type {Record<string, any>} */ (options);
  const all = { type: "button", onclick: oneAtATime(action), ...attributes };
  return el(look ? `button.button.${look}` : "button.button", all, symbol && icon(symbol), label);
}

export function iconButton(symbol, label, action, key) {
  const attributes = { type: "button", title: label, "aria-label": label, "data-key": key };
  return el("button.icon-button", { ...attributes, onclick: oneAtATime(action) }, icon(symbol));
}

/** One choice out of a few. `options` are pairs of value and label. */
export function segments(label, options, chosen, onChoice) {
  const name = uniqueId();
  const option = ([value, text]) =>
    el("label", el("input", { type: "radio", name, checked: value === chosen, onchange: () => onChoice(value) }), text);
  return el(".segments", { role: "radiogroup", "aria-label": label }, options.map(option));
}

export function meter(label, share) {
  const bar = el("span.bar", { "--share": share, "aria-hidden": true });
  return el("span.meter", label, bar, percent(share));
}

export function badge(text, look) {
  return el(look ? `span.badge.${look}` : "span.badge", text);
}

export function emptyState(symbol, title, advice, example) {
  return el(".empty", icon(symbol), el("p.empty-title", title), el("p", advice), example && el("q.example", example));
}

export function problem(text, ...actions) {
  return el(".problem", { role: "alert" }, icon("alert"), el(".problem-text", text), actions);
}

export async function copy(text) {
  await navigator.clipboard.writeText(text);
  toast(t("Copied."));
}

/** A secret or a link to take along. */
export function copyable(label, text) {
  const field = el("input", { readonly: true, value: text, "aria-label": label, onfocus: () => field.select() });
  return el(".copyable", field, navigator.clipboard && iconButton("copy", t("Copy"), () => copy(text)));
}

/** The button is marked as busy until its action has ended, and takes no second press meanwhile. */
function oneAtATime(action) {
  return async (event) => {
    const pressed = event.currentTarget;
    if (pressed.ariaBusy === "true") return;
    pressed.ariaBusy = "true";
    try {
      await action(event);
    } finally {
      pressed.ariaBusy = "false";
    }
  };
}
