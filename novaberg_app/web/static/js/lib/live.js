// New turns, reminders and impulses, as the events "turn", "change" and "connection" on `live`.
//
// A browser allows six connections to one host, so one tab holds the stream and passes its events to the others.

import { get, urlOf } from "./api.js";

const RECONNECT_MS = 5000;

export const live = /** @type {Live} */ (new EventTarget());

/** Call `action` when one of these lists has changed, on any device, and when the connection is back. */
export function watch(topics, signal, action) {
  let wasAway = false;
  const onChange = ({ detail }) => detail.some((topic) => topic === "anything" || topics.includes(topic)) && action();
  function onConnection({ detail: connected }) {
    if (connected && wasAway) action();
    wasAway = !connected;
  }
  live.addEventListener("change", onChange, { signal });
  live.addEventListener("connection", onConnection, { signal });
}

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
    const source = new EventSource(urlOf("/stream", { changes: true }));
    for (const name of ["turn", "reminder", "impulse", "research"]) {
      source.addEventListener(name, ({ data }) => publish("turn", JSON.parse(data)));
    }
    source.addEventListener("change", ({ data }) => publish("change", JSON.parse(data).changed));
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

/**
 * @typedef {object} Live
 * @property {(name: string, listener: (event: CustomEvent) => unknown, options?: object) => void} addEventListener
 * @property {(event: CustomEvent) => boolean} dispatchEvent
 */
