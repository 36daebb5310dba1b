// What the list views share: a heading, and a part that is loaded from the API and drawn again after each change.

import { remove } from "../lib/api.js";
import { button, iconButton, problem } from "../lib/controls.js";
import { confirmDialog } from "../lib/dialog.js";
import { el, fill } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { watch } from "../lib/live.js";

export function frame(title, lead, actions, ...content) {
  const head = el("header.view-head", el("h1", title), el(".buttons", actions), el("p.lead", lead));
  return el(".view", el(".view-column", head, content));
}

export function section(title, ...content) {
  return el("section.part", el("h2", title), content);
}

/** `draw()` fetches and returns children. Of overlapping reloads, only the last one is shown.
 *
 * With `[topics, signal]` it is drawn again when another device changes one of those, but not under somebody's typing.
 */
export function loaded(draw, [topics, signal] = []) {
  const element = el(".loaded");
  let latest = null;
  async function reload() {
    const drawing = draw().catch((error) => problem(error.message, button(t("Try again"), reload)));
    latest = drawing;
    element.ariaBusy = "true";
    const children = await drawing;
    if (drawing !== latest) return;
    fill(element, children);
    element.ariaBusy = "false";
  }
  function reloadWhenIdle() {
    const field = /** @type {HTMLInputElement} */ (document.activeElement);
    const isTyping = element.contains(field) && field.matches("input:not([type=checkbox]), select") && field.value;
    if (isTyping) field.addEventListener("blur", () => setTimeout(reloadWhenIdle, 500), { once: true });
    else reload();
  }
  if (topics) watch(topics, signal, reloadWhenIdle);
  queueMicrotask(reload);
  return { element, reload };
}

/** One line of a list: its words, small facts below them, and buttons. */
export function entry(content, facts, ...tools) {
  return el("li.entry", el(".entry-main", content, facts && el(".facts", facts)), el(".tools", tools));
}

/** A name and what it means on the left, its control on the right. */
export function setting(name, explanation, ...controls) {
  return el(".setting", el("div", el("h3", name), explanation && el("p.hint", explanation)), controls);
}

export function editButton(name, open) {
  return iconButton("edit", t("Edit: {name}", { name: shortened(name) }), open, `edit-${name}`);
}

/** Deletes `path`, after asking. */
export function deleteButton(name, path, afterwards, { verb = t("Delete"), consequence = undefined } = {}) {
  const text = [el("q", shortened(name)), consequence && el("span.consequence", consequence)];
  const ask = () => confirmDialog(`${verb}?`, text, verb, () => remove(path).then(afterwards));
  return iconButton("trash", `${verb}: ${shortened(name)}`, ask);
}

export function addButton(label, open) {
  return button(label, open, { look: "primary", symbol: "plus" });
}

function shortened(text) {
  const letters = [...text];
  return letters.length > 120 ? `${letters.slice(0, 120).join("")}…` : text;
}
