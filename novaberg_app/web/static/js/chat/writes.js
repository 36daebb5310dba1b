// A write in words. The API names only its store and its target, so the target's own words are fetched.

import { get } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { term } from "../lib/language.js";

const TARGETS = {
  notes: ["/notes", ({ title }) => title],
  timeline: ["/events", ({ title }) => title],
  directives: ["/directives", ({ text }) => text],
  facts: ["/facts", ({ attribute, value }) => `${term("attribute", attribute)}: ${value}`],
  kzg: ["/memories", ({ text }) => text],
};

export function writeLabel({ store, action }) {
  return `${term("store", store)} ${term("action", action)}`;
}

/** Stays empty if the target is gone. */
export function targetWords({ store, action, status, target_id }) {
  const words = el("q.target");
  if (target_id && store in TARGETS && action !== "delete" && status !== "undone") {
    const [path, wordsOf] = TARGETS[store];
    get(`${path}/${target_id}`)
      .then((target) => fill(words, wordsOf(target)))
      .catch(() => {});
  }
  return words;
}
