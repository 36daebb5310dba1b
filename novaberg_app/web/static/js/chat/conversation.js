// One character's turns and the message under way, with no knowledge of how they are shown.
//
// There is one conversation per character for as long as the page is open, so a reply goes on while
// another view is in front. It emits "change", "progress" while a reply streams, "answered" and "jump".

import { ApiError, post, streamed } from "../lib/api.js";
import { uniqueId } from "../lib/dom.js";
import { session, unsent } from "../lib/session.js";
import { CONVERSATION_GAP_MS } from "../lib/time.js";
import { History } from "./history.js";

const conversations = new Map();

export function conversationWith(character) {
  const name = `${session.me.id}/${character}`;
  if (!conversations.has(name)) conversations.set(name, new Conversation(character, name));
  return conversations.get(name);
}

class Conversation extends EventTarget {
  loaded = false;
  /** The request under way or failed: { request, stage, text, error }. */
  pending = null;
  /** The id of a turn that another view wants the chat to open at. */
  wanted = null;
  #name;
  /** It stays while older turns are shown. */
  #lastAnswered;
  #loading = Promise.resolve();

  constructor(character, name) {
    super();
    this.character = character;
    this.history = new History(character);
    this.#name = name;
    const { request, error } = unsent.get(`pending/${name}`) ?? {};
    // After a reload, the same key waits for the reply that was under way.
    if (request && error) this.pending = { request, error };
    else if (request) this.#run(request);
  }

  /** Oldest first. */
  get turns() {
    return this.history.turns;
  }

  get isAtEnd() {
    return !this.history.newerCursor;
  }

  /** The edit that was begun: { id, text }. */
  get edit() {
    return unsent.get(`edit/${this.#name}`);
  }

  set edit(begun) {
    unsent.set(`edit/${this.#name}`, begun);
  }

  get draft() {
    return unsent.get(`draft/${this.#name}`) ?? "";
  }

  set draft(text) {
    unsent.set(`draft/${this.#name}`, text);
  }

  /** The documents that wait for the next message: { id, title }. */
  get attached() {
    return unsent.get(`attached/${this.#name}`) ?? [];
  }

  set attached(documents) {
    unsent.set(`attached/${this.#name}`, documents.length ? documents : null);
  }

  get busy() {
    return Boolean(this.pending && !this.pending.error);
  }

  /** Without what the pending request is about to replace. */
  get shownTurns() {
    const { replaces, regenerates } = this.pending?.request ?? {};
    const isTaken = this.busy || this.storedMessage;
    const replaced = (turn) => replaces && isTaken && [turn.id, turn.reply_to].includes(replaces);
    return this.turns.filter((turn) => !replaced(turn) && !(this.busy && turn.id === regenerates));
  }

  get lastMessage() {
    return this.isAtEnd ? this.turns.findLast((turn) => turn.role === "user" && turn.origin === "chat") : undefined;
  }

  /** A turn's quick answers last until the next message. Answering one reminder leaves the others open. */
  isOpen(turn) {
    const closes = ({ event_id }) => !event_id || !turn.event_id || event_id === turn.event_id;
    const isLater = ({ role, origin, seq }) => role === "user" && origin === "chat" && seq > turn.seq;
    return this.isAtEnd && !this.turns.findLast((other) => isLater(other) && closes(other));
  }

  get lastAnswer() {
    return this.turns.findLast((turn) => turn.answer)?.answer;
  }

  /** The last answer, unless its conversation is over. */
  get freshAnswer() {
    if (this.isAtEnd) this.#lastAnswered = this.turns.findLast((turn) => turn.answer);
    const last = this.#lastAnswered;
    return last && Date.now() - Date.parse(last.at) < CONVERSATION_GAP_MS ? last.answer : undefined;
  }

  /** The pending message as a turn, once the server has stored it. */
  get storedMessage() {
    const { message, after } = this.pending?.request ?? {};
    return this.turns.find((turn) => turn.role === "user" && turn.seq > after && turn.content === message);
  }

  refresh() {
    return this.#load(() => this.history.refreshEnd());
  }

  reload() {
    return this.#load(() => this.history.refreshAll());
  }

  loadOlder() {
    return this.#load(() => this.history.loadOlder());
  }

  loadNewer() {
    return this.#load(() => this.history.loadNewer());
  }

  async showEnd() {
    await this.#load(() => this.history.loadEnd());
    this.#emit("jump", null);
  }

  async showTurn(id) {
    await this.#load(() => this.history.loadAround(id));
    this.#emit("jump", id);
  }

  async showDay(day) {
    const first = await this.history.firstOn(day);
    return first ? this.showTurn(first.id) : this.showEnd();
  }

  /** Typing a message again that has no answer is another try, and no second message. */
  async send(message, replaces = null, event = null, attachments = []) {
    if (!this.isAtEnd) await this.showEnd();
    const [failed, last] = [this.pending?.error && this.pending.request, this.turns.at(-1)];
    const isBare = !replaces && !attachments.length;
    if (isBare && failed?.message === message) return this.retry();
    if (isBare && !event && last && last === this.lastMessage && last.content === message)
      return this.answerAgain(last);
    const after = Math.max(0, ...this.turns.map(({ seq }) => seq));
    return this.#run({ message, replaces, event, attachments, key: uniqueId(), after });
  }

  /** Without a key, the server takes the same words as the message that it already has. */
  answerAgain(turn) {
    return this.#run({ message: turn.content, attachments: turn.attachments, after: turn.seq - 1 });
  }

  regenerate(reply) {
    return this.#run({ regenerates: reply.id });
  }

  stop() {
    return post("/chat/stop", { character: this.character });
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
      if (this.pending === pending) this.#setPending(pending);
    }
  }

  #ask({ message, replaces, event, attachments, key, regenerates }, listener) {
    if (regenerates) return streamed(`/turns/${regenerates}/regenerate`, {}, {}, listener);
    const body = { message, character: this.character, ...(replaces && { replaces }), event_id: event ?? null };
    return streamed("/chat", { ...body, attachments }, key ? { "Idempotency-Key": key } : {}, listener);
  }

  /** Loads wait for each other, so an old answer never overwrites a newer one. */
  #load(fetch) {
    const next = this.#loading.then(async () => {
      const wasStored = this.storedMessage;
      await fetch();
      const forgotten = wasStored && this.isAtEnd && !this.storedMessage && !this.busy;
      this.loaded = true;
      if (forgotten || this.#pendingIsAnswered()) this.#setPending(null);
      else this.#emit("change");
    });
    this.#loading = next.catch(() => {});
    return next;
  }

  #pendingIsAnswered() {
    const regenerates = this.pending?.request.regenerates;
    if (regenerates) return this.isAtEnd && !this.turns.some((turn) => turn.id === regenerates);
    const stored = this.storedMessage;
    return stored && this.turns.some((turn) => turn.reply_to === stored.id);
  }

  #setPending(pending) {
    this.pending = pending;
    // Leaving the page breaks a request off too, so only the server's own refusal is kept as a failure.
    const error = pending?.error?.status ? { message: pending.error.message, status: pending.error.status } : null;
    unsent.set(`pending/${this.#name}`, pending?.request.message ? { request: pending.request, error } : null);
    this.#emit("change");
  }

  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
