// Who is signed in, which character they are with, and what this browser remembers.

import { all, get } from "./api.js";
import { t, useLanguage } from "./language.js";

export const session = { me: null, characters: [], character: null };

export async function loadSession() {
  [session.me, session.characters] = await Promise.all([get("/me"), all("/characters")]);
  useLanguage(session.me.language);
  session.character = characterById(preferences.get("character")) ?? characterById("nova");
}

export function characterById(id) {
  return session.characters.find((character) => character.id === id);
}

export function speakerName(role) {
  return role === "user" ? t("You") : session.character.name;
}

export function chooseCharacter(id) {
  preferences.set("character", id);
  session.character = characterById(id);
}

/** Have the whole page drawn again, after a change of language, name or character. */
export function redraw() {
  dispatchEvent(new Event("redraw"));
}

export function applyTheme() {
  document.documentElement.dataset.theme = preferences.get("theme") ?? "system";
}

/** The theme and the chosen character. No text of the user's is kept here. */
export const preferences = shelf(() => localStorage);

/** Unsent text. It outlives a reload, and ends with the tab or on signing out. */
export const unsent = shelf(() => sessionStorage);

function shelf(storage) {
  const guarded = (use) => {
    try {
      return use(storage());
    } catch {
      return null; // Storage may be full or switched off; the page works without it.
    }
  };
  return {
    get: (name) => guarded((store) => JSON.parse(store.getItem(name))),
    set: (name, value) => guarded((store) => store.setItem(name, JSON.stringify(value))),
    clear: () => guarded((store) => store.clear()),
  };
}
