// The page's words. The code holds the English; the files in words/ translate it.

import * as calendars from "../words/calendars.js";
import * as general from "../words/german.js";
import { inGerman } from "../words/server.js";
import * as sharing from "../words/sharing.js";
import { TERMS } from "../words/terms.js";
import * as world from "../words/world.js";

const GERMAN = { ...general.GERMAN, ...calendars.GERMAN, ...sharing.GERMAN, ...world.GERMAN };
const ERRORS = { ...calendars.ERRORS, ...sharing.ERRORS, ...world.ERRORS };

let language = navigator.language.startsWith("de") ? "de" : "en";

export function useLanguage(chosen = language) {
  language = chosen;
  document.documentElement.lang = language;
}

/** The browser's own variant of the language, so that dates look as the person is used to. */
export function locale() {
  return navigator.languages.find((each) => each.startsWith(language)) ?? language;
}

/** `t("Hello, {name}", { name })`. The text must be a literal, so that a test can find it. */
export function t(text, values = {}) {
  const worded = (language === "de" && GERMAN[text]) || text;
  return worded.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** A value of one of the API's enums in words. One that the page does not know is shown as it is. */
export function term(kind, value) {
  const words = TERMS[kind][value] ?? (kind === "attribute" ? TERMS.relation[value] : null);
  return words?.[language === "de" ? 1 : 0] ?? String(value).replaceAll("_", " ");
}

export function termOr(kind, value, otherwise) {
  return value in TERMS[kind] ? term(kind, value) : otherwise;
}

/** One of the server's messages in the page's language. `code` picks the words for one that is not known. */
export function fromServer(message, code) {
  return language === "de" ? (ERRORS[code] ?? inGerman(message, code)) : message.replaceAll(/(^|\. )[a-z_.\d]+: /g, "$1");
}

/** All values of an enum, as pairs of value and word. */
export function termsOf(kind) {
  return Object.keys(TERMS[kind]).map((value) => [value, term(kind, value)]);
}

export function number(value, options = {}) {
  return value.toLocaleString(locale(), options);
}

export function percent(share) {
  return number(share, { style: "percent" });
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
