// Modal dialogs. The browser's own element traps the focus, gives it back, and closes on Escape.

import { button, iconButton } from "./controls.js";
import { el, uniqueId } from "./dom.js";
import { form, submitButton } from "./form.js";
import { t } from "./language.js";

export function openDialog(title, ...content) {
  const id = uniqueId();
  const dialog = el(
    "dialog",
    { "aria-labelledby": id, onclose: () => dialog.remove() },
    el(
      ".dialog-head",
      el("h2", { id }, title),
      iconButton("close", t("Close"), () => dialog.close()),
    ),
    el(".dialog-body", { tabindex: 0 }, content),
    el(".dialog-toasts", { role: "status" }),
  );
  // A stray click beside a form must not throw away what was typed.
  if (!dialog.querySelector("form.form"))
    dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Stays open until `submit(values)` has succeeded. */
export function formDialog({ title, text = undefined, fields = [], submit, label = t("Save"), look = undefined }) {
  const cancel = button(t("Cancel"), () => dialog.close(), { look: "quiet" });
  const save = async (values) => {
    await submit(values);
    dialog.close();
  };
  const dialog = openDialog(title, text && el("p.lead", text), form(fields, save, cancel, submitButton(label, look)));
  (dialog.querySelector("input, textarea, select") ?? cancel).focus();
}

/** Ask before something that cannot be taken back. */
export function confirmDialog(title, text, label, submit) {
  formDialog({ title, text, label, submit, look: "danger" });
}
