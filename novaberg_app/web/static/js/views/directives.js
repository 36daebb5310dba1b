// Standing orders.

import { characterPicker } from "../character-picker.js";
import { all, post } from "../lib/api.js";
import { emptyState } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { saving } from "../lib/editing.js";
import { t } from "../lib/language.js";
import { session } from "../lib/session.js";
import { noRoom } from "./facts.js";
import { addButton, deleteButton, editButton, entry, frame, loaded } from "./frame.js";

export function directivesView(signal) {
  const { id: character, name } = session.character;
  const { element, reload } = loaded(async () => {
    const directives = await all("/directives", { character });
    if (directives.length) return el("ul.card.entries", directives.map(row));
    const example = t("From now on, never use emoji.");
    return emptyState("directives", t("No directives"), t("Add one here, or say in the chat:"), example);
  }, [["directives"], signal]);

  function row(directive) {
    return entry(
      el("p.text", directive.text),
      !directive.in_prompt && noRoom(),
      editButton(directive.text, () => edit(directive)),
      deleteButton(directive.text, `/directives/${directive.id}`, reload, { verb: t("Withdraw") }),
    );
  }

  function edit(directive) {
    const save = directive
      ? saving(`/directives/${directive.id}`, directive)
      : ({ text }) => post("/directives", { text, character });
    formDialog({
      title: directive ? t("Edit directive") : t("New directive"),
      fields: [{ name: "text", label: t("Directive"), type: "textarea", value: directive?.text, required: true }],
      submit: (values) => save(values).then(reload),
    });
  }

  const lead = t("Standing orders that {name} keeps to until you withdraw them.", { name });
  return frame(t("Directives"), lead, [characterPicker(), addButton(t("New directive"), () => edit(null))], element);
}
