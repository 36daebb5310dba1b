// Having a character read old messages again, for facts and people.

import { get, post, remove } from "../lib/api.js";
import { button, problem } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { fromServer, number, t } from "../lib/language.js";
import { loaded, setting } from "./frame.js";

const LOOK_MS = 3000;

export function study(character, signal) {
  const path = `/study?${new URLSearchParams({ character })}`;
  let timer;
  const { element, reload } = loaded(async () => {
    const { running, read, total, ...progress } = await get(path);
    clearTimeout(timer);
    if (running && !signal.aborted) timer = setTimeout(reload, LOOK_MS);
    if (read === total) return null;
    const state = t("{read} of {total} messages have been read for facts and people.", {
      read: number(read),
      total: number(total),
    });
    const action = running
      ? button(t("Stop"), () => remove(path).then(reload), { "data-key": "study" })
      : button(t("Read the others"), () => post(path).then(reload), { "data-key": "study" });
    return [el(".card", setting(t("Older messages"), state, action)), progress.error && problem(fromServer(progress))];
  });
  return element;
}
