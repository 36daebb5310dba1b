// Reads replies aloud as their sentences arrive, with voices on this device only: the others send the text away.

import { iconButton } from "../lib/controls.js";
import { t } from "../lib/language.js";
import { preferences, session } from "../lib/session.js";
import { toast } from "../lib/toast.js";

const GERMAN = /\b(?:ich|du|und|nicht|ist|das|dir|dich|dein\w*|der|ein\w*)\b|[äöüß]/gi;
const ENGLISH = /\b(?:i|you|and|not|is|the|your|that|to|it)\b/gi;

export class Voice {
  /** The reply to a spoken message is read aloud in any case. */
  #wasSpokenTo = false;
  #read = "";
  #isUnlocked = false;

  constructor(conversation, signal) {
    this.button = "speechSynthesis" in window && iconButton("speaker", t("Read replies aloud"), () => this.#toggle());
    if (!this.button) return;
    this.button.ariaPressed = String(Boolean(preferences.get("aloud")));
    speechSynthesis.getVoices(); // The first call only starts loading them.
    conversation.addEventListener("progress", () => this.#readOn(conversation.pending?.text ?? ""), { signal });
    conversation.addEventListener("answered", ({ detail }) => this.#finish(detail.reply), { signal });
    signal.addEventListener("abort", () => this.hush());
  }

  hush() {
    window.speechSynthesis?.cancel();
  }

  /** The person is about to speak, and the reply will be read aloud. */
  listen() {
    this.hush();
    this.unlock(true);
  }

  /** Call this within a gesture. iOS lets a page speak only once it has done so from one. */
  unlock(willSpeak = preferences.get("aloud")) {
    if (willSpeak && this.button && !this.#isUnlocked) speechSynthesis.speak(new SpeechSynthesisUtterance(""));
    this.#isUnlocked ||= Boolean(willSpeak);
  }

  answerAloud() {
    this.#wasSpokenTo = true;
  }

  #toggle() {
    const on = !preferences.get("aloud");
    if (on && !speechSynthesis.getVoices().some(({ localService }) => localService)) {
      toast(t("This browser has no voice of its own."), { problem: true });
      return;
    }
    preferences.set("aloud", on);
    this.button.ariaPressed = String(on);
    this.hush();
    this.unlock();
  }

  #finish(reply) {
    this.#readOn(reply);
    this.#read = "";
    this.#wasSpokenTo = false;
  }

  /** The server releases whole sentences, so all that is new can be read. */
  #readOn(text) {
    const fresh = text.startsWith(this.#read) ? text.slice(this.#read.length) : text;
    this.#read = text;
    if (!this.#wasSpokenTo && !preferences.get("aloud")) return;
    const lead = (text.match(GERMAN)?.length ?? 0) - (text.match(ENGLISH)?.length ?? 0);
    const language = lead === 0 ? session.me.language : lead > 0 ? "de" : "en";
    const voice = speechSynthesis.getVoices().find((each) => each.localService && each.lang.startsWith(language));
    const plain = fresh.replace(/```[^]*?```|https?:\S+|[*_`#>]|^- |\p{Extended_Pictographic}/gmu, "");
    for (const { segment } of voice ? new Intl.Segmenter(language, { granularity: "sentence" }).segment(plain) : []) {
      const utterance = Object.assign(new SpeechSynthesisUtterance(segment.trim()), { voice, lang: voice.lang });
      if (utterance.text) speechSynthesis.speak(utterance);
    }
  }
}
