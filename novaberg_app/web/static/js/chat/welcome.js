// The empty chat, with things to try.

import { orb } from "../feelings/emotions.js";
import { patch } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { form, submitButton } from "../lib/form.js";
import { t } from "../lib/language.js";
import { markdown } from "../lib/markdown.js";
import { redraw, session } from "../lib/session.js";

export function welcome(composer) {
  const { greeting } = session.character;
  if (greeting)
    return el(
      "article.message.from-assistant.greeting",
      orb("neutral"),
      el(".said", el(".words.prose", markdown(greeting))),
    );
  if (session.me.guessed.includes("name")) return askingTheName();
  const openers = [
    ["heart", t("I had a really good day today!")],
    ["memory", t("Remember that I am allergic to nuts.")],
    ["bell", t("Remind me tomorrow at 9 to water the plants.")],
    ["notes", t("Put milk and bread on my shopping list.")],
  ];
  return el(
    ".welcome",
    orb("neutral"),
    el("h2", t("Hello, {name}.", { name: session.me.name })),
    el("p", t("Tell {name} what is on your mind, or start with one of these.", { name: session.character.name })),
    el(
      ".openers",
      openers.map(([symbol, text]) => button(text, () => composer.suggest(text), { symbol })),
    ),
  );
}

function askingTheName() {
  const field = { name: "name", label: t("Your name"), required: true, maxlength: 100, autocomplete: "given-name" };
  return el(
    ".welcome",
    orb("neutral"),
    el("h2", t("Hello, I'm {name}.", { name: session.character.name })),
    el("p", t("What shall I call you?")),
    form([field], (values) => patch("/me", values).then(redraw), submitButton(t("Save"))),
  );
}
