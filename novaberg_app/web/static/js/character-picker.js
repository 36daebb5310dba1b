// Whose chat, memories, goals and directives are shown.

import { el } from "./lib/dom.js";
import { t } from "./lib/language.js";
import { chooseCharacter, redraw, session } from "./lib/session.js";

/** Null while there is nobody to choose from. */
export function characterPicker() {
  if (session.characters.length < 2) return null;
  const option = ({ id, name }) => el("option", { value: id, selected: id === session.character.id }, name);
  function onchange({ target }) {
    chooseCharacter(target.value);
    redraw();
  }
  const attributes = { "aria-label": t("Character"), "data-key": "character", onchange };
  return el("select.picker", attributes, session.characters.map(option));
}
