// Short messages that pass by themselves, and words for screen readers alone.

import { el } from "./dom.js";

const SHOWN_MS = 7000;

/** `action` is an optional link or button. */
export function toast(text, { action = undefined, problem = false } = {}) {
  const note = el(problem ? ".toast.bad" : ".toast", { onclick: () => note.remove() }, el("span", text), action);
  // An open dialog covers everything outside it.
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  (dialog?.querySelector(".dialog-toasts") ?? document.getElementById("toasts")).append(note);
  setTimeout(() => note.remove(), SHOWN_MS);
}

export function announce(text) {
  document.getElementById("announcer").textContent = text;
}
