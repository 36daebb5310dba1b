// Hold to talk. The recording goes to Novaberg's own server, and is kept nowhere.

import { ApiError, transcribe } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { t } from "../lib/language.js";
import { toast } from "../lib/toast.js";

const SHORTEST_MS = 400;
const LONGEST_MS = 595_000;

/** `onWords(text)` gets what was heard. With a keyboard, one press starts and the next one ends. */
export function microphone(onStart, onWords) {
  let release = null;

  async function talk() {
    if (release || control.dataset.state) return;
    const released = new Promise((resolve) => (release = resolve));
    const limit = setTimeout(release, LONGEST_MS);
    onStart();
    try {
      const recording = await record(released, () => (control.dataset.state = "listening"));
      if (!recording) return toast(t("Hold the button while you speak."));
      control.dataset.state = "transcribing";
      const { text } = await transcribe(recording);
      return text ? onWords(text) : toast(t("No words were heard."));
    } finally {
      clearTimeout(limit);
      release = null;
      delete control.dataset.state;
    }
  }

  const label = t("Hold to talk");
  const control = el(
    "button.icon-button.microphone",
    {
      type: "button",
      title: label,
      "aria-label": label,
      onpointerdown(event) {
        control.setPointerCapture(event.pointerId);
        return talk();
      },
      onpointerup: () => release?.(),
      onpointercancel: () => release?.(),
      oncontextmenu: (event) => event.preventDefault(),
      onclick: ({ detail }) => detail === 0 && (release ? release() : talk()),
    },
    icon("microphone"),
  );
  return control;
}

async function record(released, onListening) {
  const refusal = (message) => new ApiError(0, { code: "microphone", message });
  if (!navigator.mediaDevices) throw refusal(t("The microphone needs HTTPS or localhost."));
  const stream = await navigator.mediaDevices
    .getUserMedia({ audio: true })
    .catch(() => Promise.reject(refusal(t("The browser does not allow the microphone."))));
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  const started = Date.now();
  recorder.start();
  onListening();
  await released;
  recorder.stop();
  for (const track of stream.getTracks()) track.stop();
  return Date.now() - started < SHORTEST_MS ? null : recorded;
}
