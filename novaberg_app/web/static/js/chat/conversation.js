// One character's turns and the message under way, with no knowledge of how they are shown.
//
// There is one conversation per character for as long as the page is open, so a reply goes on while
// another view is in front. It emits "change", "progress" while a reply streams, and "answered".

import { ApiError, get, streamed } from "../lib/api.js";
import { uniqueId } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { session, unsent } from "../lib/session.js";

const PAGE = 40;
const conversations = new Map();

export function conversationWith(character) {
  const name = `${session.me.id}/${character}`;
  if (!conversations.has(name)) conversations.set(name, new Conversation(character, name));
  return conversations.get(name);
}

class Conversation extends EventTarget {
  /** Oldest first. */
  turns = [];
  loaded = false;
  olderCursor = null;
  /** The request under way or failed: { request, stage, text, error }. */
  pending = null;
  #name;
  #refreshing = Promise.resolve();

  constructor(character, name) {
    super();
    this.character = character;
    this.#name = name;
    const request = unsent.get(`request/${name}`);
    if (request) this.pending = { request, error: { message: t("This message has no answer yet.") } };
  }

  get draft() {
    return unsent.get(`draft/${this.#name}`) ?? "";
  }

  set draft(text) {
    unsent.set(`draft/${this.#name}`, text);
  }

  get busy() {
    return Boolean(this.pending && !this.pending.error);
  }

  /** Without what the pending request is about to replace. */
  get shownTurns() {
    const { replaces, regenerates } = this.pending?.request ?? {};
    const replaced = (turn) => replaces && [turn.id, turn.reply_to].includes(replaces);
    return this.turns.filter((turn) => !replaced(turn) && !(this.busy && turn.id === regenerates));
  }

  get lastMessage() {
    return this.turns.findLast((turn) => turn.role === "user" && turn.origin === "chat");
  }

  /** A turn's quick answers last until the next message. Answering one reminder leaves the others open. */
  isOpen(turn) {
    const closes = ({ event_id }) => !event_id || !turn.event_id || event_id === turn.event_id;
    const isLater = ({ role, origin, seq }) => role === "user" && origin === "chat" && seq > turn.seq;
    return !this.turns.findLast((other) => isLater(other) && closes(other));
  }

  get lastAnswer() {
    return this.turns.findLast((turn) => turn.answer)?.answer;
  }

  /** The pending message as a turn, once the server has stored it. */
  get storedMessage() {
    const { message, after } = this.pending?.request ?? {};
    return this.turns.find((turn) => turn.role === "user" && turn.seq > after && turn.content === message);
  }

  /** Fetch the newest turns again. Calls wait for each other, so an old answer never overwrites a newer one. */
  refresh() {
    const next = this.#refreshing.then(() => this.#fetchNewest());
    this.#refreshing = next.catch(() => {});
    return next;
  }

  /** Drop the older turns as well, since some may have been forgotten. */
  reload() {
    this.turns = this.turns.slice(-PAGE);
    this.loaded = false;
    return this.refresh();
  }

  async loadOlder() {
    const cursor = this.olderCursor;
    const page = await get("/turns", { character: this.character, limit: PAGE, cursor });
    if (cursor !== this.olderCursor) return;
    this.turns = [...page.items.reverse(), ...this.turns];
    this.olderCursor = page.next;
    this.#emit("change");
  }

  send(message, replaces = null, event = null) {
    return this.#run({ message, replaces, event, key: uniqueId(), after: this.turns.at(-1)?.seq ?? 0 });
  }

  /** Without a key, the server takes the same words as the message that it already has. */
  answerAgain(turn) {
    return this.#run({ message: turn.content, after: turn.seq - 1 });
  }

  regenerate(reply) {
    return this.#run({ regenerates: reply.id });
  }

  retry() {
    return this.#run(this.pending.request);
  }

  dismiss() {
    this.#setPending(null);
  }

  async #run(request) {
    const pending = { request, stage: null, text: "", error: null };
    this.#setPending(pending);
    const progress = (change) => {
      Object.assign(pending, change);
      this.#emit("progress");
    };
    try {
      const answer = await this.#ask(request, {
        stage: ({ node }) => progress({ stage: node }),
        delta: ({ text }) => progress({ text: pending.text + text }),
      });
      await this.refresh();
      if (this.pending === pending) this.#setPending(null);
      this.#emit("answered", answer);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      pending.error = error;
      this.#emit("change");
    }
  }

  #ask({ message, replaces, event, key, regenerates }, listener) {
    if (regenerates) return streamed(`/turns/${regenerates}/regenerate`, {}, {}, listener);
    const body = { message, character: this.character, ...(replaces && { replaces }), event_id: event ?? null };
    return streamed("/chat", body, key ? { "Idempotency-Key": key } : {}, listener);
  }

  async #fetchNewest() {
    const page = await get("/turns", { character: this.character, limit: PAGE });
    const newest = page.items.reverse();
    const joinsOn = this.loaded && page.next && this.turns.at(-1)?.seq >= newest[0].seq;
    const older = joinsOn ? this.turns.filter((turn) => turn.seq < newest[0].seq) : [];
    if (!older.length) this.olderCursor = page.next;
    const wasStored = this.storedMessage;
    this.turns = [...older, ...newest];
    const forgotten = wasStored && !this.storedMessage && !this.busy;
    this.loaded = true;
    if (forgotten || this.#pendingIsAnswered()) this.#setPending(null);
    else this.#emit("change");
  }

  #pendingIsAnswered() {
    const regenerates = this.pending?.request.regenerates;
    if (regenerates) return !this.turns.some((turn) => turn.id === regenerates);
    const stored = this.storedMessage;
    return stored && this.turns.some((turn) => turn.reply_to === stored.id);
  }

  #setPending(pending) {
    this.pending = pending;
    unsent.set(`request/${this.#name}`, pending?.request.message ? pending.request : null);
    this.#emit("change");
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
