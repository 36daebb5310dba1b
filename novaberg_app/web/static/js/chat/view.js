// The chat: the thread and the composer, with the feelings beside them or, on a narrow screen, behind a button.

import { characterPicker } from "../character-picker.js";
import { orb } from "../feelings/emotions.js";
import { FeelingsPanel } from "../feelings/panel.js";
import { button, iconButton, problem } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { acceptFiles } from "../lib/documents.js";
import { el, fill } from "../lib/dom.js";
import { t, term } from "../lib/language.js";
import { live, watch } from "../lib/live.js";
import { session } from "../lib/session.js";
import { announce } from "../lib/toast.js";
import { Composer } from "./composer.js";
import { conversationWith } from "./conversation.js";
import { openSearch } from "./finding.js";
import { Thread } from "./thread.js";
import { Voice } from "./voice.js";

const FIRST_LOOK_MS = 700;
const SLOWEST_LOOK_MS = 10_000;

export function chatView(signal) {
  const { id, name } = session.character;
  const conversation = conversationWith(id);
  const voice = new Voice(conversation, signal);
  const composer = new Composer(conversation, voice);
  const thread = new Thread(conversation, composer, signal);
  const feelings = new FeelingsPanel();
  const aside = el("aside.feelings-aside", { "aria-label": t("Feelings"), tabindex: 0 }, feelings.element);
  const portrait = el(".portrait", orb("neutral"));
  const mood = el("p.mood");
  const trouble = el(".trouble");

  function onChange() {
    const emotion = conversation.freshAnswer?.nova.emotion ?? "neutral";
    fill(portrait, orb(emotion));
    fill(mood, emotion === "neutral" ? t("at ease") : t("feels {emotion}", { emotion: term("emotion", emotion) }));
    fill(trouble);
    thread.draw();
    composer.update();
    feelings.show(conversation);
  }

  function openFeelings() {
    openDialog(t("Feelings"), feelings.element).addEventListener("close", () => aside.append(feelings.element));
  }

  function load() {
    const { wanted } = conversation;
    conversation.wanted = null;
    const shown = wanted ? conversation.showTurn(wanted) : conversation.showEnd();
    return shown.catch((error) => fill(trouble, problem(error.message, button(t("Try again"), load))));
  }

  conversation.addEventListener("change", onChange, { signal });
  conversation.addEventListener("progress", () => thread.drawProgress(), { signal });
  conversation.addEventListener("answered", ({ detail }) => announce(`${name}: ${detail.reply}`), { signal });
  keepFresh(conversation, signal);
  load().then(() => matchMedia("(pointer: fine)").matches && composer.focusIfIdle());
  if (conversation.turns.length) onChange();

  const head = el(
    "header.chat-head",
    portrait,
    el(".who", el("h1", name), mood),
    characterPicker(),
    iconButton("search", t("Search the chat"), () => openSearch(conversation)),
    voice.button,
    button(el("span", t("Feelings")), openFeelings, { symbol: "heart", "data-opens": "feelings" }),
  );
  const talk = el(".talk", head, trouble, thread.element, composer.element);
  acceptFiles(talk, (files) => composer.attachments.add(files));
  return el(".chat", talk, aside);
}

/** New turns come over the stream. What background work makes of them does not, so it is asked for while it runs. */
function keepFresh(conversation, signal) {
  let timer;
  let wait = FIRST_LOOK_MS;
  const look = () => conversation.refresh().catch(() => {}); // The shell shows a lost connection.

  function lookNow() {
    wait = FIRST_LOOK_MS;
    if (!document.hidden) look();
  }

  function lookLater() {
    clearTimeout(timer);
    if (document.hidden || !conversation.turns.slice(-8).some((turn) => turn.background === "pending")) return;
    timer = setTimeout(look, wait);
    wait = Math.min(wait * 1.5, SLOWEST_LOOK_MS);
  }

  live.addEventListener("turn", ({ detail }) => detail.character === conversation.character && lookNow(), { signal });
  live.addEventListener("connection", ({ detail: connected }) => connected && lookNow(), { signal });
  watch(["turns"], signal, () => conversation.reload().catch(() => {}));
  document.addEventListener("visibilitychange", lookNow, { signal });
  conversation.addEventListener("change", lookLater, { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));
}
