// New turns, reminders and impulses, as the events "turn" and "connection" on `live`.
//
// A browser allows six connections to one host, so one tab holds the stream and passes its events to the others.

import { get, urlOf } from "./api.js";

const RECONNECT_MS = 5000;

export const live = new EventTarget();

export function follow(userId, signal) {
  const name = `novaberg-${userId}`;
  const tabs = new BroadcastChannel(name);
  const emit = ({ type, detail }) => live.dispatchEvent(new CustomEvent(type, { detail }));
  tabs.onmessage = ({ data }) => emit(data);
  signal.addEventListener("abort", () => tabs.close());

  const hold = () =>
    listen(signal, (type, detail) => {
      emit({ type, detail });
      // Without locks (on plain HTTP) every tab has a stream of its own.
      if (navigator.locks) tabs.postMessage({ type, detail });
    });
  if (navigator.locks) navigator.locks.request(name, () => (signal.aborted ? null : hold()));
  else hold();
}

async function listen(signal, publish) {
  while (!signal.aborted) {
    const source = new EventSource(urlOf("/stream"));
    for (const name of ["turn", "reminder", "impulse"]) {
      source.addEventListener(name, ({ data }) => publish("turn", JSON.parse(data)));
    }
    source.onopen = () => publish("connection", true);
    // The browser resumes a broken stream by itself, but gives up on one that was refused.
    await new Promise((ended) => {
      signal.addEventListener("abort", ended);
      source.onerror = () => {
        publish("connection", false);
        if (source.readyState !== EventSource.CLOSED) return;
        get("/me").catch(() => {}); // A 401 here leads to the sign-in screen.
        setTimeout(ended, RECONNECT_MS);
      };
    });
    source.close();
  }
}
