// The scrolling list of turns. It follows the newest words unless the person has scrolled up.

import { orb } from "../feelings/emotions.js";
import { button, iconButton, problem } from "../lib/controls.js";
import { arrange, el, fill } from "../lib/dom.js";
import { t, term } from "../lib/language.js";
import { markdown } from "../lib/markdown.js";
import { session } from "../lib/session.js";
import { dayName, dayOf } from "../lib/time.js";
import { messageElement } from "./message.js";
import { welcome } from "./welcome.js";

const NEAR_END_PX = 60;

export class Thread {
  #conversation;
  #composer;
  #list = el(".turns");
  #scroller;
  #toEnd;
  #older;
  #newer;
  #following = true;
  #scrolledTo = 0;
  #request = null;
  /** Elements by what they show, so that a refresh touches only what has changed. */
  #drawn = new Map();
  #streamedText = el(".words.prose");
  #stage = el("p.stage");

  constructor(conversation, composer, signal) {
    this.#conversation = conversation;
    this.#composer = composer;
    this.#older = button(t("Show older messages"), () => conversation.loadOlder(), { look: "quiet", hidden: true });
    this.#newer = button(t("Show newer messages"), () => conversation.loadNewer(), { look: "quiet", hidden: true });
    this.#toEnd = iconButton("down", t("Go to the newest message"), () =>
      conversation.isAtEnd ? this.#scrollToEnd() : conversation.showEnd(),
    );
    this.#toEnd.hidden = true;
    const attributes = {
      tabindex: 0,
      role: "region",
      "aria-label": t("Conversation"),
      onscroll: () => this.#scrolled(),
    };
    this.#scroller = el(".scroller", attributes, el(".older", this.#older), this.#list, el(".older", this.#newer));
    this.element = el(".thread", this.#scroller, this.#toEnd);

    const sizes = new ResizeObserver(() => this.#following && this.#scrollToEnd());
    sizes.observe(this.#list);
    sizes.observe(this.#scroller);
    conversation.addEventListener("jump", ({ detail }) => this.#jumpTo(detail), { signal });
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  draw() {
    const { pending, history, isAtEnd } = this.#conversation;
    if (pending && pending.request !== this.#request) this.#following = true;
    this.#request = pending?.request;

    this.#following &&= isAtEnd;
    const places = this.#following ? [] : this.#placesInView();
    const focused = this.#list.contains(document.activeElement) && document.activeElement.getAttribute("data-key");
    const parts = this.#parts().map(([shows, make]) => [JSON.stringify(shows), make]);
    this.#drawn = new Map(parts.map(([key, make]) => [key, this.#drawn.get(key) ?? make()]));
    arrange(this.#list, [...this.#drawn.values()]);
    this.#older.hidden = !history.olderCursor;
    this.#newer.hidden = isAtEnd;
    this.drawProgress();
    if (focused) this.#list.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
    if (this.#following) this.#scrollToEnd();
    // By id, since a message is drawn anew when the one that it answers arrives, and may have been forgotten.
    const [id, top] = places.find(([each]) => this.#message(each)) ?? [];
    if (id) this.#scroller.scrollTop += this.#message(id).getBoundingClientRect().top - top;
  }

  #message(id) {
    return this.#list.querySelector(`[data-id="${id}"]`);
  }

  #placesInView() {
    const edge = this.#scroller.getBoundingClientRect().top;
    const boxes = [...this.#list.querySelectorAll("[data-id]")].map((each) => [
      each.dataset.id,
      each.getBoundingClientRect(),
    ]);
    return boxes.filter(([, box]) => box.bottom > edge).map(([id, box]) => [id, box.top]);
  }

  /** Without an id, to the end. */
  #jumpTo(id) {
    const message = id && this.#message(id);
    this.#following = !message;
    if (!message) return this.#scrollToEnd();
    message.scrollIntoView({ block: "center" });
    for (const marked of this.#list.querySelectorAll(".found")) marked.classList.remove("found");
    return message.classList.add("found");
  }

  drawProgress() {
    if (!this.#conversation.busy) return;
    const { text, stage } = this.#conversation.pending;
    fill(this.#streamedText, markdown(text));
    fill(this.#stage, stage ? term("stage", stage) : t("Sending"));
  }

  /** Pairs of what an element shows and a function that makes it. */
  #parts() {
    const conversation = this.#conversation;
    const turns = conversation.shownTurns;
    if (!turns.length && !conversation.pending) return [["welcome", () => welcome(this.#composer)]];
    const byId = new Map(turns.map((turn) => [turn.id, turn]));
    const last = conversation.busy ? null : conversation.lastMessage;
    const parts = turns.flatMap((turn, index) => {
      const place = {
        asked: byId.get(turn.reply_to),
        editable: turn === last,
        repeatable: !conversation.pending && turn.reply_to === last?.id,
        open: !conversation.pending && conversation.isOpen(turn),
      };
      const message = [[turn, place], () => messageElement(turn, place, conversation, this.#composer)];
      const sameDay = index > 0 && dayOf(turns[index - 1].at) === dayOf(turn.at);
      return sameDay ? [message] : [[[turn.id, dayName(turn.at)], () => el("p.day", dayName(turn.at))], message];
    });
    if (!conversation.isAtEnd) return parts;
    const isGreeted = session.character.greeting && !conversation.history.olderCursor && turns[0]?.origin !== "import";
    if (isGreeted) parts.unshift(["welcome", () => welcome(this.#composer)]);
    return [...parts, ...(conversation.pending ? this.#pendingParts() : this.#unansweredParts(turns.at(-1)))];
  }

  #pendingParts() {
    const { pending, storedMessage } = this.#conversation;
    const { message } = pending.request;
    const ownWords = [["sent", message], () => el("article.message.from-user", el(".words", message))];
    const outcome = pending.error
      ? [["failed", pending.error.message, Boolean(storedMessage)], () => this.#failure()]
      : ["answering", () => this.#answering()];
    return message && !storedMessage ? [ownWords, outcome] : [outcome];
  }

  #unansweredParts(last) {
    // While its job is pending, another device may be waiting for the answer.
    if (last !== this.#conversation.lastMessage || last.background === "pending") return [];
    const ask = button(t("Ask for an answer"), () => this.#conversation.answerAgain(last), { look: "quiet" });
    return [[["unanswered", last.id], () => el(".unanswered", t("This message has no answer yet."), ask)]];
  }

  #answering() {
    const emotion = this.#conversation.lastAnswer?.nova.emotion ?? "neutral";
    return el("article.message.from-assistant.answering", orb(emotion), el(".said", this.#streamedText, this.#stage));
  }

  #failure() {
    const conversation = this.#conversation;
    const { error, request } = conversation.pending;
    const takeBack = () => {
      if (request.message && !conversation.storedMessage) this.#composer.suggest(request.message);
      conversation.dismiss();
    };
    const headline = t("{name} could not answer.", { name: session.character.name });
    return problem(
      [el("strong", headline), el("p", error.message)],
      button(t("Try again"), () => conversation.retry(), { symbol: "repeat" }),
      button(t("Cancel"), takeBack, { look: "quiet" }),
    );
  }

  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    const below = scrollHeight - scrollTop - clientHeight;
    // The text may have grown since the scroll that is being told of, so only a move upwards ends the following.
    const stays = this.#following && scrollTop >= this.#scrolledTo;
    this.#following = (stays || below < NEAR_END_PX) && this.#conversation.isAtEnd;
    this.#scrolledTo = scrollTop;
    if (below < clientHeight / 2 && !this.#newer.hidden) this.#newer.click();
    this.#toEnd.hidden = this.#following;
    if (scrollTop < clientHeight / 2 && !this.#older.hidden) this.#older.click();
  }

  #scrollToEnd() {
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#scrolledTo = this.#scroller.scrollTop;
  }
}
