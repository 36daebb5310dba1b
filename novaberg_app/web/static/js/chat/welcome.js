// The empty chat, with things to try.

import { orb } from "../feelings/emotions.js";
import { button } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { markdown } from "../lib/markdown.js";
import { session } from "../lib/session.js";

export function welcome(composer) {
  const { greeting } = session.character;
  if (greeting)
    return el(
      "article.message.from-assistant.greeting",
      orb("neutral"),
      el(".said", el(".words.prose", markdown(greeting))),
    );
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
