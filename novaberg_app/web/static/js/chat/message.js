// One turn in the thread.

import { emotionTag, orb } from "../feelings/emotions.js";
import { get, remove } from "../lib/api.js";
import { badge, copy, iconButton } from "../lib/controls.js";
import { confirmDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { t, term } from "../lib/language.js";
import { markdown } from "../lib/markdown.js";
import { speakerName } from "../lib/session.js";
import { clockTime } from "../lib/time.js";
import { chips } from "./chips.js";
import { openDetails } from "./details.js";
import { attached, sources } from "./sources.js";

/** `place` holds the message that the turn answers (`asked`), and whether it is `editable`, `repeatable` or `open`. */
export function messageElement(turn, place, conversation, composer) {
  const tool = (symbol, label, action) => iconButton(symbol, label, action, `${symbol}-${turn.id}`);
  const emotion = turn.role === "user" ? turn.reading?.emotion : turn.answer?.nova.emotion;
  const foot = el(
    ".message-foot",
    el("time", { datetime: turn.at }, clockTime(turn.at)),
    emotion && emotion !== "neutral" ? emotionTag(emotion) : null,
    turn.origin === "import" && badge(term("source", "import")),
    [turn, place.asked].some((each) => each?.background === "failed") &&
      turn.answer &&
      badge(t("background work failed"), "bad"),
    el(
      ".tools",
      place.editable && tool("edit", t("Edit"), () => composer.edit(turn)),
      place.repeatable && tool("repeat", t("Answer again"), () => conversation.regenerate(turn)),
      turn.answer && tool("info", t("Behind this reply"), () => openDetails(turn, conversation)),
      turn.role === "assistant" && navigator.clipboard && tool("copy", t("Copy"), () => copy(turn.content)),
      tool("trash", t("Forget"), () => forgetTurn(turn.id, () => conversation.reload())),
    ),
  );
  const speaker = turn.speaker ?? speakerName(turn.role);
  const who = el("span.unseen", `${speaker}: `);
  const own = [who, el(".words", turn.content), attached(turn), foot];
  if (turn.role === "user") return el("article.message.from-user", { tabindex: -1, "data-id": turn.id }, own);

  const origin = turn.origin === "impulse" && el("p.origin", t("{name} spoke first", { name: speaker }));
  const face = turn.origin === "reminder" ? el("span.bell", icon("bell")) : orb(emotion ?? "neutral");
  const words = el(".words.prose", markdown(turn.content));
  const said = el(".said", who, origin, words, sources(turn), chips(turn, place, conversation), foot);
  return el(
    "article.message.from-assistant",
    { tabindex: -1, "data-id": turn.id, "data-origin": turn.origin },
    face,
    said,
  );
}

export async function forgetTurn(id, afterwards) {
  const { items: echoes } = await get(`/turns/${id}/echoes`);
  const repeated = echoes.length > 0 && [
    el("span.consequence", t("These later replies repeat it, and go too:")),
    echoes.map(({ content }) => el("q.consequence.clamped", content)),
  ];
  const consequence = t(
    "The message, its reply and all that was learned from them go for good. Notes and events that you asked for stay.",
  );
  confirmDialog(t("Forget this message?"), [consequence, repeated], t("Forget"), async () => {
    await remove(`/turns/${id}`);
    await afterwards();
  });
}
