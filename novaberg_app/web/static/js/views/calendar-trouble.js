// What keeps the Agenda and a linked calendar apart: a server that refuses, and events with two versions.

import { post } from "../lib/api.js";
import { button, problem } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { fromServer, t } from "../lib/language.js";
import { ruleInWords } from "../lib/rules.js";
import { clockTime, dayOf, shortDate } from "../lib/time.js";
import { alarmLabel } from "./event-form.js";

export function trouble(calendars, inConflict, reload) {
  const failing = calendars.filter((each) => each.writable && each.error);
  const conflicts = inConflict.flatMap((event) => event.conflicts.map((each) => choice(event, each, reload)));
  return failing.length + conflicts.length > 0 && el(".sync-trouble", failing.map((each) => refusal(each, reload)), conflicts);
}

export function waitingInWords({ waiting }) {
  return waiting > 0 ? t("Changes not yet sent: {count}", { count: waiting }) : null;
}

function refusal(calendar, reload) {
  const lines = [`${calendar.name}: ${fromServer(calendar)}`, waitingInWords(calendar)];
  const retry = button(t("Try again"), () => post(`/calendars/${calendar.id}/refresh`).then(reload));
  return problem(lines.filter(Boolean).join(" "), retry);
}

function choice(event, conflict, reload) {
  const side = (keep, label) => {
    const choose = () => post(`/events/${event.id}/conflicts/${conflict.id}`, { keep }).then(reload);
    const words = inWords(conflict[keep], conflict.field);
    const action = conflict[keep] ? t("Keep this version") : t("Delete");
    return el(".version", el("p.hint", label), el("p.text", words), button(action, choose, { "aria-label": `${action}: ${label}` }));
  };
  return el(
    "section.card.two-versions",
    el("h2", t("Two versions of “{title}”", { title: event.title })),
    side("here", t("In Novaberg")),
    side("there", event.calendar ? t("In the calendar “{name}”", { name: event.calendar }) : t("In the calendar")),
  );
}

function inWords(version, field) {
  if (!version) return t("Deleted");
  if (["title", "description", "location"].includes(field)) return version[field] || "–";
  if (field === "alarm") {
    const minutes = version.remind_minutes_before;
    return `${t("Remind me")}: ${minutes === null ? t("Never") : alarmLabel(minutes)}`;
  }
  const rule = field !== "occurrence" && version.rrule && ruleInWords(version.rrule);
  const texts = field === "times" ? [] : [version.title, version.location, version.description];
  return [span(version), rule, ...texts].filter(Boolean).join(" · ");
}

function span({ starts_at, ends_at, all_day }) {
  const moment = (at, withDay) => [withDay && shortDate(at), !all_day && clockTime(at)].filter(Boolean).join(", ");
  return [moment(starts_at, true), ends_at && moment(ends_at, dayOf(ends_at) !== dayOf(starts_at))].filter(Boolean).join(" – ");
}
