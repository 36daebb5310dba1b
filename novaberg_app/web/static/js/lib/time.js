// The API gives times with the user's offset. The page shows those wall-clock times, wherever the browser is.

import { capitalised, locale } from "./language.js";
import { session } from "./session.js";

const DAY = 86_400_000;
/** After this much silence a new conversation begins, as on the server. */
export const CONVERSATION_GAP_MS = 4 * 3_600_000;

export const dayOf = (moment) => moment.slice(0, 10);

export function today() {
  return new Date().toLocaleDateString("sv", { timeZone: session.me.timezone });
}

export function addDays(day, days) {
  return dayOf(new Date(wallClock(day).getTime() + days * DAY).toISOString());
}

export function daysBetween(first, last) {
  return Math.round((wallClock(dayOf(last)).getTime() - wallClock(dayOf(first)).getTime()) / DAY);
}

export function format(moment, options) {
  return wallClock(moment).toLocaleString(locale(), { ...options, timeZone: "UTC" });
}

export const clockTime = (moment) => format(moment, { timeStyle: "short" });
export const shortDate = (moment) => format(moment, { day: "numeric", month: "short", year: "numeric" });

/** "Today", "Tomorrow", or the weekday and date. */
export function dayName(moment) {
  const ahead = daysBetween(today(), moment);
  if (Math.abs(ahead) <= 1) {
    return capitalised(new Intl.RelativeTimeFormat(locale(), { numeric: "auto" }).format(ahead, "day"));
  }
  const year = moment.slice(0, 4) === today().slice(0, 4) ? undefined : "numeric";
  return format(moment, { weekday: "long", day: "numeric", month: "long", year });
}

function wallClock(moment) {
  return new Date(`${dayOf(moment)}T${moment.slice(11, 16) || "00:00"}Z`);
}
