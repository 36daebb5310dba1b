// The page's words. The code holds the English; the files in words/ translate it.

import * as calendars from "../words/calendars.js";
import * as general from "../words/german.js";
import * as sharing from "../words/sharing.js";
import { TERMS } from "../words/terms.js";
import * as world from "../words/world.js";

const GERMAN = { ...general.GERMAN, ...calendars.GERMAN, ...sharing.GERMAN, ...world.GERMAN };
// Without them the page still starts, and shows the server's English.
const CAUSES = await fetch("causes.json")
  .then((response) => response.json())
  .catch(() => ({}));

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

/** An error, or anything with an `error` or a `reason`, in words. `general` is the cause for one that names none. */
export function fromServer(said, general = "error") {
  const { cause, values, code = said.error_code, field } = said;
  const wordings = language === "en" ? null : CAUSES[language];
  if (!wordings) return (said.message ?? said.error ?? said.reason).slice(field ? `${field}: `.length : 0);
  const shown = (value) => (typeof value === "number" ? number(value, { useGrouping: "min2" }) : (value ?? "…"));
  const wording = wordings[cause] ?? wordings[code] ?? wordings[general];
  return wording.replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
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
