// The user's characters.

import { orb } from "../feelings/emotions.js";
import { patch, post } from "../lib/api.js";
import { badge, button } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { chooseCharacter, redraw, session } from "../lib/session.js";
import { addButton, deleteButton, editButton, frame } from "./frame.js";

export function charactersView() {
  return frame(
    t("Characters"),
    t("Each has a persona, feelings and memories of their own. Character cards are imported under Settings."),
    addButton(t("New character"), () => edit(null)),
    el("ul.tiles", session.characters.map(tile)),
  );
}

function tile(character) {
  const { id, name, persona, shares_data } = character;
  function talk() {
    chooseCharacter(id);
    location.hash = "#chat";
  }
  const consequence = t("The conversation, memories and goals go for good. Your notes and events stay.");
  return el(
    "li.card.tile.character",
    el(
      ".tile-head",
      orb("neutral"),
      el("h2", name),
      editButton(name, () => edit(character)),
      id !== "nova" && deleteButton(name, `/characters/${id}`, redraw, { consequence }),
    ),
    el("p.text.persona", persona || t("No persona yet.")),
    el(
      ".tile-foot",
      badge(shares_data ? t("shares your data") : t("keeps apart")),
      button(t("Talk"), talk, { symbol: "chat", "aria-label": `${t("Talk")}: ${name}` }),
    ),
  );
}

function edit(character) {
  const { id, name, persona, shares_data } = character ?? {};
  const hint = t("Reaches your notes, your events and the facts about you.");
  formDialog({
    title: character ? t("Edit character") : t("New character"),
    fields: [
      { name: "name", label: t("Name"), value: name, required: true, maxlength: 100 },
      { name: "persona", label: t("Persona"), type: "textarea", rows: 8, value: persona },
      { name: "shares_data", label: t("Shares your data"), type: "checkbox", value: shares_data, hint },
    ],
    submit: (values) => (character ? patch(`/characters/${id}`, values) : post("/characters", values)).then(redraw),
  });
}
