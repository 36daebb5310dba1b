// The timeline: a month to pick from, and its events day by day.

import { all, patch, post } from "../lib/api.js";
import { badge, button, emptyState, iconButton } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { fromServer, t, term } from "../lib/language.js";
import { ruleInWords } from "../lib/rules.js";
import { addDays, clockTime, dayName, dayOf, format, today } from "../lib/time.js";
import { trouble } from "./calendar-trouble.js";
import { deleteEvent, editEvent } from "./event-form.js";
import { addButton, editButton, entry, frame, loaded } from "./frame.js";

const DAYS_LISTED = 60;
const DAYS_IN_GRID = 42;
const FRESH_FOR_MS = 60_000;

export function agendaView(signal) {
  let chosen = today();
  let linked = null;

  function choose(day) {
    chosen = day;
    return reload();
  }

  const { element, reload } = loaded(async () => {
    const [events, calendars, inConflict] = await Promise.all([
      all("/events", { from: gridStart(chosen), to: addDays(chosen, DAYS_LISTED) }),
      all("/calendars"),
      all("/events", { conflicts: true }),
    ]);
    if (!linked) calendars.forEach(catchUp);
    linked = calendars.filter((each) => each.writable);
    return [
      trouble(calendars, inConflict, reload),
      el(".agenda", month(chosen, events, choose), el(".days", days(chosen, events, linked, reload))),
    ];
  }, [["events", "calendars"], signal]);
  const add = addButton(t("New event"), () => editEvent(null, linked ?? [], reload, chosen));
  return frame(t("Agenda"), t("Appointments, deadlines, birthdays and reminders."), add, element);
}

/** Opening the Agenda fetches what was entered on the phone a moment ago. What it brings arrives as a change. */
function catchUp({ id, writable, error, synced_at }) {
  const isStale = Date.now() - Date.parse(synced_at) > FRESH_FOR_MS;
  if (writable && !error && isStale) post(`/calendars/${id}/refresh`).catch(() => {});
}

const firstOfMonth = (day) => `${day.slice(0, 7)}-01`;
const lastDayOf = (event) => dayOf(event.ends_at ?? event.starts_at);

/** The Monday on or before the first of the month. */
function gridStart(day) {
  const first = firstOfMonth(day);
  return addDays(first, -((new Date(first).getUTCDay() + 6) % 7));
}

function month(chosen, events, choose) {
  const first = firstOfMonth(chosen);
  const grid = Array.from({ length: DAYS_IN_GRID }, (_, index) => addDays(gridStart(chosen), index));
  const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };

  function onkeydown(event) {
    if (!(event.key in steps)) return;
    event.preventDefault();
    choose(addDays(chosen, steps[event.key]));
  }

  function cell(day) {
    const busy = events.some((event) => dayOf(event.starts_at) <= day && day <= lastDayOf(event));
    const attributes = {
      type: "button",
      tabindex: day === chosen ? 0 : -1,
      onclick: () => choose(day).then(() => focusOnTheDay()),
      "data-key": day === chosen ? "day" : null,
      "data-busy": busy,
      "data-outside": firstOfMonth(day) !== first,
      "aria-pressed": day === chosen,
      "aria-current": day === today() ? "date" : null,
      "aria-label": `${format(day, { dateStyle: "full" })}${busy ? `, ${t("has events")}` : ""}`,
    };
    return el("button", attributes, String(Number(day.slice(8))));
  }

  const weekdays = grid
    .slice(0, 7)
    .map((day) => el("span", { "aria-hidden": true }, format(day, { weekday: "narrow" })));
  return el(
    ".card.month",
    el(
      ".month-head",
      el("h2", format(chosen, { month: "long", year: "numeric" })),
      chosen !== today() && button(dayName(today()), () => choose(today()), { look: "quiet" }),
      iconButton("left", t("Previous month"), () => choose(firstOfMonth(addDays(first, -1))), "previous"),
      iconButton("right", t("Next month"), () => choose(firstOfMonth(addDays(first, 31))), "next"),
    ),
    el(".month-grid", { onkeydown }, weekdays, grid.map(cell)),
  );
}

function days(chosen, events, linked, reload) {
  const coming = events.filter((event) => lastDayOf(event) >= chosen);
  if (!coming.length) {
    const title = t("Nothing planned for {count} days", { count: DAYS_LISTED });
    const example = t("Remind me tomorrow at 9 to water the plants.");
    return emptyState("agenda", title, t("Add one here, or say in the chat:"), example);
  }
  const listedOn = (event) => (event.starts_at < chosen ? chosen : dayOf(event.starts_at));
  return [...new Set(coming.map(listedOn))].sort().map((day) => {
    const own = coming.filter((event) => listedOn(event) === day);
    return el(
      "section.part",
      el("h2", dayName(day)),
      el(
        "ul.card.entries",
        own.map((event) => row(event, linked, reload)),
      ),
    );
  });
}

function row(event, linked, reload) {
  const { title, kind, starts_at, ends_at, all_day, done } = event;
  const overDays = lastDayOf(event) !== dayOf(starts_at);
  const ownAlarm = event.remind_at && event.remind_at !== starts_at;
  const facts = [
    term("event", kind),
    overDays && el("span", t("until {day}", { day: format(ends_at, { day: "numeric", month: "short" }) })),
    event.location ? el("span", event.location) : null,
    event.rrule && el("span", icon("repeat"), ruleInWords(event.rrule)),
    event.nag_minutes && el("span", icon("bell"), t("until it is done")),
    ownAlarm &&
      el("span", icon("bell"), format(event.remind_at, { weekday: "short", hour: "numeric", minute: "2-digit" })),
    event.calendar && el("span", icon("agenda"), event.calendar),
    event.read_only && badge(linked.some(({ id }) => id === event.calendar_id) ? t("read-only") : t("subscribed")),
    !event.calendar_id && event.source !== "explicit" && badge(term("source", event.source)),
    event.sync?.state === "waiting" && badge(t("not yet synced")),
    event.conflicts.length > 0 && badge(t("two versions"), "bad"),
    done && badge(t("Done"), "good"),
  ];
  const toggle = () => patch(`/events/${event.id}`, { done: !done }).then(reload);
  const canBeDone = done || (!event.rrule && ["reminder", "deadline"].includes(kind));
  const toggleLabel = done ? t("Reopen: {title}", { title }) : t("Mark as done: {title}", { title });
  const line = entry(
    [
      el(done ? "p.text.done" : "p.text", title),
      event.description ? el("p.text.hint.clamped", event.description) : null,
    ],
    facts,
    canBeDone && iconButton(done ? "repeat" : "check", toggleLabel, toggle, `done-${event.id}`),
    !event.read_only && editButton(title, () => editEvent(event, linked, reload)),
    !event.read_only && iconButton("trash", `${t("Delete")}: ${title}`, () => deleteEvent(event, reload)),
  );
  const until = !all_day && ends_at && !overDays && el("span", clockTime(ends_at));
  line.prepend(el("p.when", { "data-kind": kind }, all_day ? t("All day") : clockTime(starts_at), until));
  if (event.sync?.error) line.append(el("p.hint.bad.not-sent", fromServer(event.sync)));
  return line;
}

function focusOnTheDay() {
  /** @type {HTMLElement} */ (document.querySelector('[data-key="day"]'))?.focus({ preventScroll: true });
}
