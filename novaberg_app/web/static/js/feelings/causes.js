// Why the character feels this: what her own words left her with, and each force on top of it.

import { get } from "../lib/api.js";
import { el, fill } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { percent, t } from "../lib/language.js";
import { emotionTag } from "./emotions.js";

const BASELINE_SHOWN = 2;

export function causes({ nova, recalled = [] }) {
  const rows = [
    ...(nova.damping ? [dampingRow(nova.damping)] : []),
    ...nova.forces.map((force) => forceRow(force, recalled)),
    ...nova.baseline
      .slice(0, BASELINE_SHOWN)
      .map(({ emotion, weight }) => row("chat", t("Lingers from earlier replies"), emotion, percent(weight))),
  ];
  if (!rows.length) return el("p.hint", t("Nothing stirs a feeling right now. Your mood, memories and goals can."));
  return el("ul.causes", rows);
}

function dampingRow({ cause, factor }) {
  const text = cause === "bad_news" ? t("Your news ends the good mood") : t("Lets go, as you have moved on");
  return el("li", icon("falling"), el(".cause", el("p", text)), el("span.amount", `−${percent(1 - factor)}`));
}

function forceRow({ source, emotion, amount, id }, recalled) {
  const added = `+${percent(amount)}`;
  if (source === "empathy") return row("heart", t("Feels with you"), emotion, added);
  const quote = el("q", recalled.find((hit) => hit.id === id)?.text);
  if (source === "memory") return row("memory", t("A memory came up"), emotion, added, quote);
  // The goal may have been deleted since; the force is then shown without its words.
  get(`/goals/${id}`).then(
    ({ text }) => fill(quote, text),
    () => {},
  );
  return row("goals", t("A goal was touched"), emotion, added, quote);
}

function row(symbol, cause, emotion, amount, quote) {
  return el("li", icon(symbol), el(".cause", el("p", cause), emotionTag(emotion), quote), el("span.amount", amount));
}
