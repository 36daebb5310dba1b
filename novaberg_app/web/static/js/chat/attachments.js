// The documents that go with the next message.

import { ApiError } from "../lib/api.js";
import { iconButton } from "../lib/controls.js";
import { fileChooser, sendDocument } from "../lib/documents.js";
import { el, fill } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { percent, t } from "../lib/language.js";
import { session } from "../lib/session.js";
import { toast } from "../lib/toast.js";

export class Attachments {
  element = el(".chips.attached", { "aria-live": "polite" });
  #conversation;
  #onChange;
  #sending = new Map();

  constructor(conversation, onChange) {
    this.#conversation = conversation;
    this.#onChange = onChange;
    const [files, camera] = [false, true].map((each) => fileChooser((chosen) => this.add(chosen), each));
    const photo = iconButton("camera", t("Take a photo"), () => camera.click());
    photo.classList.add("on-touch");
    const attach = iconButton("clip", t("Attach a document"), () => files.click());
    this.buttons = session.character.shares_data && [attach, photo, files, camera];
    this.#draw();
  }

  get busy() {
    return this.#sending.size > 0;
  }

  /** Each is { id, title }. */
  get ready() {
    return this.#conversation.attached;
  }

  take() {
    const taken = this.ready;
    this.#set([]);
    return taken;
  }

  add(files) {
    if (!session.character.shares_data) return toast(t("This character has no access to documents."), { problem: true });
    return Promise.all(files.map((file) => this.#send(file)));
  }

  async #send(file) {
    const progress = (share) => {
      this.#sending.set(file, share);
      this.#set(this.ready);
    };
    progress(0);
    try {
      const { id, title } = await sendDocument(file, progress);
      this.#conversation.attached = [...this.ready.filter((each) => each.id !== id), { id, title }];
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      toast(`${file.name}: ${error.message}`, { problem: true });
    } finally {
      this.#sending.delete(file);
      this.#set(this.ready);
    }
  }

  #set(attached) {
    this.#conversation.attached = attached;
    this.#draw();
    this.#onChange();
  }

  #draw() {
    const chip = ({ id, title }) => {
      const onclick = () => this.#set(this.ready.filter((each) => each.id !== id));
      const drop = el("button", { type: "button", onclick, "aria-label": `${t("Remove")}: ${title}` }, t("Remove"));
      return el("span.chip", icon("documents"), title, drop);
    };
    const underWay = ([file, share]) => el("span.chip", icon("upload"), `${file.name} ${percent(share)}`);
    fill(this.element, this.ready.map(chip), [...this.#sending].map(underWay));
  }
}
