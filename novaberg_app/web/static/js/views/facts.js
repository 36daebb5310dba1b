// Facts by subject, each with the words that prove it and the values that it had before.

import { all, patch } from "../lib/api.js";
import { badge, emptyState, iconButton } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { saving } from "../lib/editing.js";
import { capitalised, t, term } from "../lib/language.js";
import { shortDate } from "../lib/time.js";
import { editButton, entry, section } from "./frame.js";
import { forgetButton, sourceButton } from "./memory-tools.js";

export async function factList(character, reload) {
  const facts = await all("/facts", { character, history: true });
  if (!facts.length) {
    const advice = t("Facts come from what you say about yourself. Try this in the chat:");
    return emptyState("memory", t("No facts yet"), advice, t("Remember that I am allergic to nuts."));
  }
  facts.sort(
    (one, other) =>
      Number(other.subject === "user") - Number(one.subject === "user") ||
      one.attribute.localeCompare(other.attribute) ||
      (other.valid_to ?? "9").localeCompare(one.valid_to ?? "9"),
  );
  return [...new Set(facts.map((fact) => fact.subject))].map((subject) => {
    const rows = facts.filter((fact) => fact.subject === subject).map((fact) => factRow(fact, reload));
    return section(
      subject === "user" ? t("About you") : capitalised(term("attribute", subject)),
      el("ul.card.entries", rows),
    );
  });
}

export function factRow(fact, reload) {
  const { text, quote, valid_from, valid_to } = fact;
  const path = `/facts/${fact.id}`;
  const correct = (save = saving(path, fact)) =>
    formDialog({
      title: t("Correct this fact"),
      fields: [{ name: "text", label: t("As you would say it"), value: text, required: true, maxlength: 2000 }],
      submit: (values) => save(values).then(reload),
    });
  const since = shortDate(valid_from);
  const line = entry(
    [
      el("p.text", valid_to ? el("s", text) : text),
      quote && !text.includes(quote) ? el("q.evidence", quote) : null,
      fact.pinned && !fact.in_prompt ? noRoom() : null,
    ],
    valid_to
      ? t("earlier, from {since} to {until}", { since, until: shortDate(valid_to) })
      : t("since {since}", { since }),
    !valid_to && pinButton(fact, path, reload),
    sourceButton(fact),
    !valid_to && editButton(text, () => correct()),
    forgetButton(text, path, reload),
  );
  line.classList.toggle("earlier", Boolean(valid_to));
  return line;
}

export const noRoom = () => badge(t("No room in the prompt"));

function pinButton({ id, pinned, text: value }, path, reload) {
  const toggle = () => patch(path, { pinned: !pinned }).then(reload);
  const pin = iconButton("pin", t("Always keep in mind: {value}", { value }), toggle, `pin-${id}`);
  pin.ariaPressed = String(pinned);
  return pin;
}
