// The box to write in.

import { post } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { number, t } from "../lib/language.js";
import { session } from "../lib/session.js";
import { toast } from "../lib/toast.js";
import { Attachments } from "./attachments.js";
import { microphone } from "./microphone.js";

const LONGEST_MESSAGE = 32_000;
const MILLISECONDS_OF_A_PAUSE = 700;

export class Composer {
  #conversation;
  #box;
  #send;
  #stop;
  #editNote;
  /** The id of the turn being edited. Meanwhile the conversation keeps the draft that was in the box. */
  #edited = null;
  #pause;

  constructor(conversation, voice) {
    this.#conversation = conversation;
    const label = t("Message to {name}", { name: session.character.name });
    this.#box = el("textarea", {
      rows: 1,
      placeholder: label,
      "aria-label": label,
      oninput: () => {
        this.#typed();
        this.#readAheadSoon();
      },
      onfocus: () => this.#readAheadSoon(),
      onkeydown: (event) => this.#onKey(event),
    });
    this.#edited = conversation.edit?.id ?? null;
    this.#box.value = conversation.edit?.text ?? conversation.draft;
    this.#send = el("button.send", { type: "submit", "aria-label": t("Send"), title: t("Send") }, icon("send"));
    const stop = { type: "button", hidden: true, "aria-label": t("Stop"), title: t("Stop") };
    this.#stop = el("button.stop", { ...stop, onclick: () => conversation.stop() }, icon("stop"));
    const cancel = button(t("Cancel"), () => this.#endEdit(), { look: "quiet" });
    this.#editNote = el(".edit-note", { hidden: !this.#edited }, icon("edit"), t("Editing your last message"), cancel);
    const onsubmit = (event) => {
      event.preventDefault();
      voice.unlock();
      this.#submit();
    };
    const talk = microphone(
      () => voice.listen(),
      (words) => this.#heard(words, voice),
    );
    this.attachments = new Attachments(conversation, () => this.update());
    const box = el(".composer-box", this.attachments.buttons, this.#box, talk, this.#stop, this.#send);
    this.element = el("form.composer", { onsubmit }, this.#editNote, this.attachments.element, box);
    requestAnimationFrame(() => this.#typed());
  }

  update() {
    const { busy, loaded } = this.#conversation;
    const isEmpty = !this.#box.value.trim() && !this.attachments.ready.length;
    this.#send.disabled = busy || !loaded || isEmpty || this.attachments.busy;
    this.#stop.hidden = !busy;
  }

  focusIfIdle() {
    if (document.activeElement.matches("body, main")) this.#box.focus();
  }

  /** Put words into the box, after any that are there. */
  suggest(text) {
    this.#write([this.#box.value.trim(), text].filter(Boolean).join("\n\n"));
  }

  edit(turn) {
    this.#edited = turn.id;
    this.#editNote.hidden = false;
    this.#write(turn.content);
  }

  /** Spoken words are sent at once, unless they go on from something typed. */
  #heard(words, voice) {
    const { busy, pending } = this.#conversation;
    if (busy || pending || this.#edited || this.#box.value.trim() || this.attachments.ready.length)
      return this.suggest(words);
    voice.answerAloud();
    return this.#conversation.send(words);
  }

  #endEdit() {
    this.#edited = this.#conversation.edit = null;
    this.#editNote.hidden = true;
    this.#write(this.#conversation.draft);
  }

  #submit() {
    if (this.#send.disabled) return;
    const conversation = this.#conversation;
    const message = this.#box.value.trim() || `📎 ${this.attachments.ready.map(({ title }) => title).join(", ")}`;
    if ([...message].length > LONGEST_MESSAGE) {
      toast(t("A message can have at most {count} characters.", { count: number(LONGEST_MESSAGE) }), { problem: true });
      return;
    }
    // A failed message that never reached the server would be lost, so it comes back into the box.
    const failed = conversation.storedMessage ? "" : (conversation.pending?.request.message ?? "");
    const replaces = this.#edited;
    if (!replaces) conversation.draft = "";
    this.#endEdit();
    if (failed && failed !== message) this.suggest(failed);
    clearTimeout(this.#pause);
    const kept = conversation.turns.find(({ id }) => id === replaces)?.attachments ?? [];
    conversation.send(message, replaces, null, [...kept, ...this.attachments.take().map(({ id }) => id)]);
  }

  /** In a pause, the model reads what is typed so far, so that the reply starts sooner. */
  #readAheadSoon() {
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      if (this.#conversation.busy || this.#edited || !this.element.isConnected) return;
      // If this fails, the reply only takes longer.
      post("/chat/draft", { message: this.#box.value.trim(), character: session.character.id }).catch(() => {});
    }, MILLISECONDS_OF_A_PAUSE);
  }

  #onKey(event) {
    // On a touch keyboard Enter is the only way to a new line.
    const sends = !event.shiftKey && (event.ctrlKey || event.metaKey || !matchMedia("(pointer: coarse)").matches);
    if (event.key === "Enter" && sends && !event.isComposing) {
      event.preventDefault();
      this.#submit();
    } else if (event.key === "Escape" && this.#edited) {
      this.#endEdit();
    }
  }

  #write(text) {
    this.#box.value = text;
    this.#box.focus();
    this.#typed();
  }

  #typed() {
    if (this.#edited) this.#conversation.edit = { id: this.#edited, text: this.#box.value };
    else this.#conversation.draft = this.#box.value;
    this.#box.style.height = "auto";
    this.#box.style.height = `${this.#box.scrollHeight}px`;
    this.update();
  }
}
