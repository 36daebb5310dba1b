// The user's characters.

import { orb } from "../feelings/emotions.js";
import { all, post } from "../lib/api.js";
import { badge, button } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { saving } from "../lib/editing.js";
import { t } from "../lib/language.js";
import { chooseCharacter, redraw } from "../lib/session.js";
import { addButton, deleteButton, editButton, frame, loaded } from "./frame.js";

export function charactersView(signal) {
  const { element } = loaded(
    async () => el("ul.tiles", (await all("/characters")).map(tile)),
    [["characters"], signal],
  );
  return frame(
    t("Characters"),
    t("Each has a persona, feelings and memories of their own. Character cards are imported under Settings."),
    addButton(t("New character"), () => edit(null)),
    element,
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
  const { id, name, persona, greeting, shares_data } = character ?? {};
  const save = saving(`/characters/${id}`, character);
  const hint = t("Reaches your notes, your events and the facts about you.");
  formDialog({
    title: character ? t("Edit character") : t("New character"),
    fields: [
      { name: "name", label: t("Name"), value: name, required: true, maxlength: 100 },
      { name: "persona", label: t("Persona"), type: "textarea", rows: 8, value: persona },
      { name: "greeting", label: t("Greeting"), type: "textarea", rows: 2, value: greeting },
      { name: "shares_data", label: t("Shares your data"), type: "checkbox", value: shares_data, hint },
    ],
    submit: (values) => (character ? save(values) : post("/characters", values)).then(redraw),
  });
}
