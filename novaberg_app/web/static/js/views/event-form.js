// Making, changing and deleting an event, or one occurrence of a series.

import { ApiError, get, post, remove } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { confirmDialog, formDialog, openDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { savingChanges } from "../lib/editing.js";
import { number, t, term } from "../lib/language.js";
import { ruleInWords } from "../lib/rules.js";
import { session } from "../lib/session.js";
import { addDays, dayOf, daysBetween } from "../lib/time.js";

const KINDS = ["appointment", "reminder", "deadline", "birthday", "briefing"];
const RINGING = ["reminder", "briefing"];
const NAG_MINUTES = [5, 15, 60];
// An all-day event starts at midnight, when nobody wants to be reminded.
const THAT_MORNING = -540;
const THE_MORNING_BEFORE = 900;
const RULES = ["FREQ=DAILY", "FREQ=WEEKLY", "FREQ=MONTHLY", "FREQ=YEARLY"];
const ALARM_MINUTES = [0, 10, 30, 60, 120, 1440];
const BY_DEFAULT = "default";

/** Without an `event`, a new one is made on `day`. It can be put into one of the `linked` calendars. */
export function editEvent(event, linked, afterwards, day) {
  const blank = { kind: "appointment", title: "", all_day: false, starts_at: `${day}T09:00` };
  if (!event?.occurrence) return openForm(event ?? blank, linked, afterwards);
  return askScope(t("Edit event"), event, async (scope) =>
    openForm(scope === "series" ? await get(`/events/${event.id}`) : event, linked, afterwards, scope === "later"),
  );
}

export function deleteEvent(event, afterwards) {
  const which = (scope) => (scope === "series" ? { whole: true } : { occurrence: event.occurrence, following: scope === "later" });
  const drop = (scope) => remove(`/events/${event.id}`, which(scope)).then(afterwards);
  if (event.occurrence) return askScope(`${t("Delete")}?`, event, drop);
  return confirmDialog(`${t("Delete")}?`, el("q", event.title), t("Delete"), () => drop("series"));
}

function askScope(title, event, proceed) {
  const choice = ([scope, label]) =>
    button(label, () => {
      dialog.close();
      return proceed(scope);
    });
  const scopes = { one: t("Only this one"), later: t("This and all later ones"), series: t("The whole series") };
  const choices = el(".buttons", Object.entries(scopes).map(choice));
  const dialog = openDialog(title, el("p.lead", el("q", event.title)), choices);
}

function openForm(event, linked, afterwards, following = false) {
  const fields = fieldsOf(event, linked);
  const before = bodyOf(Object.fromEntries(fields.map(({ name, value }) => [name, value ?? ""])), event);
  const path = `/events/${event.id}`;
  const fetchAgain = () => get(path, { occurrence: event.occurrence });
  const saveChanges = savingChanges(`${path}?following=${following}&whole=true`, event, fetchAgain);
  async function save(values) {
    const body = bodyOf(values, event);
    if (body.ends_at && body.ends_at < body.starts_at)
      throw new ApiError(422, { message: t("The event would end before it starts.") });
    if (!event.id) return post("/events", { ...body, character: session.character.id });
    // Only what changed is sent, so an event keeps whatever this form cannot show, such as its own time zone.
    const moved = body.starts_at !== before.starts_at || body.ends_at !== before.ends_at;
    const isNews = ([name, value]) => value !== before[name] || (moved && name.endsWith("_at"));
    const changes = Object.fromEntries(Object.entries(body).filter(isNews));
    if (moved && !event.occurrence) changes.timezone = session.me.timezone;
    return saveChanges({ ...changes, occurrence: event.occurrence });
  }
  const title = event.id ? t("Edit event") : t("New event");
  formDialog({ title, fields, submit: (values) => save(values).then(afterwards) });
}

function fieldsOf(event, linked) {
  const timed = (values) => !values.all_day;
  const time = (moment) => moment?.slice(11, 16);
  const select = (name, label, options, value) => ({ name, label, type: "select", options, value, half: true });
  const alarm = event.remind_minutes_before ?? null;
  const alarms = [...(event.id ? [] : [[BY_DEFAULT, t("As in Settings")]]), ...alarmOptions(alarm, true)];
  const rules = [...new Set([...RULES, event.rrule ?? RULES[0]])].map((rule) => [rule, ruleInWords(rule)]);
  const kinds = KINDS.map((kind) => [kind, term("event", kind)]);
  const nags = [...new Set([...NAG_MINUTES, event.nag_minutes ?? NAG_MINUTES[0]])].map((minutes) => [
    minutes,
    t("Every {span}", { span: number(minutes, { style: "unit", unit: "minute", unitDisplay: "long" }) }),
  ]);
  const usual = linked.find((each) => each.default)?.id ?? "";
  const places = [["", t("Only Novaberg")], ...linked.map(({ id, name }) => [id, name])];
  const calendar = {
    ...select("calendar", t("Calendar"), places, event.id ? (event.calendar_id ?? "") : usual),
    when: ({ kind }) => !RINGING.includes(kind),
  };
  // Only appointments go to the default calendar by themselves.
  const placeForKind = ({ kind }) => (event.id ? {} : { calendar: kind === "appointment" ? usual : "" });
  let endIsChosen = false;
  const ofEach = [
    { name: "title", label: t("Title"), value: event.title, required: true },
    { name: "all_day", label: t("All day"), type: "checkbox", value: event.all_day, adjust: fittingAlarm },
    {
      name: "day",
      label: t("Date"),
      type: "date",
      value: dayOf(event.starts_at),
      required: true,
      adjust: keepingTheDays,
      half: true,
    },
    { name: "last_day", label: t("End date"), type: "date", value: dayOf(event.ends_at ?? event.starts_at), half: true },
    {
      name: "from",
      label: t("From"),
      type: "time",
      value: time(event.starts_at),
      required: true,
      when: timed,
      adjust: (values, before) => (endIsChosen ? {} : keepingTheLength(values, before)),
      half: true,
    },
    {
      name: "until",
      label: t("Until"),
      type: "time",
      value: time(event.ends_at),
      when: timed,
      adjust() {
        endIsChosen = true;
      },
      half: true,
    },
  ];
  if (event.occurrence) return ofEach;
  return [
    ...ofEach,
    { ...select("kind", t("Kind"), kinds, event.kind), adjust: (values) => ({ ...usualForKind(values), ...placeForKind(values) }) },
    select("rrule", t("Repeat"), [["", t("Never")], ...rules], event.rrule ?? ""),
    {
      ...select("alarm", t("Remind me"), alarms, event.id ? String(alarm ?? "") : BY_DEFAULT),
      when: ({ kind }) => !RINGING.includes(kind),
    },
    {
      ...select("nag", t("Ring again until done"), [["", t("Never")], ...nags], String(event.nag_minutes ?? "")),
      when: ({ kind }) => kind === "reminder",
    },
    { name: "location", label: t("Place"), value: event.location, half: true },
    ...(linked.length ? [calendar] : []),
    { name: "description", label: t("Description"), type: "textarea", rows: 2, value: event.description },
  ];
}

function keepingTheDays({ day }, before) {
  return day && before.day && before.last_day ? { last_day: addDays(day, daysBetween(before.day, before.last_day)) } : {};
}

function keepingTheLength({ day, last_day, from }, before) {
  if (!day || !from || !before.from || !before.until) return {};
  const at = (date, time) => new Date(`${date}T${time}Z`).getTime();
  const end = new Date(at(last_day || day, before.until) + at(day, from) - at(day, before.from)).toISOString();
  return { last_day: dayOf(end), until: end.slice(11, 16) };
}

function fittingAlarm({ all_day, alarm }) {
  if (!alarm || alarm === BY_DEFAULT) return {};
  return { alarm: !all_day ? 30 : Number(alarm) >= THE_MORNING_BEFORE ? THE_MORNING_BEFORE : THAT_MORNING };
}

function usualForKind({ kind, title, rrule }) {
  if (kind === "birthday") return { all_day: true, rrule: "FREQ=YEARLY", alarm: THAT_MORNING };
  return kind === "briefing"
    ? { all_day: false, title: title || term("event", kind), rrule: rrule || "FREQ=DAILY" }
    : {};
}

function bodyOf(values, event) {
  const { title, day, last_day, all_day, from, until, kind, rrule, alarm, nag, location, description, calendar } = values;
  const otherDay = last_day && last_day !== day ? last_day : null;
  const times = all_day
    ? { starts_at: day, ends_at: otherDay }
    : { starts_at: `${day}T${from}`, ends_at: until || otherDay ? `${otherDay ?? day}T${until || from}` : null };
  if (event.occurrence) return { title, ...times };
  const nag_minutes = (kind === "reminder" && Number(nag)) || null;
  const chosen = !RINGING.includes(kind) && alarm !== BY_DEFAULT;
  const reminding = chosen && { remind_minutes_before: alarm === "" ? null : Number(alarm) };
  const place = calendar !== undefined && { calendar_id: (!RINGING.includes(kind) && calendar) || null };
  return { title, ...times, kind, location, description, rrule: rrule || null, nag_minutes, ...reminding, ...place };
}

/** The usual alarms and the `current` one, as minutes and label. The empty value is for none. */
export function alarmOptions(current, alsoForWholeDays = false) {
  const mornings = alsoForWholeDays ? [THAT_MORNING, THE_MORNING_BEFORE] : [];
  const all = [...new Set([...ALARM_MINUTES, ...mornings, current ?? 0])];
  return [["", t("Never")], ...all.map((minutes) => [minutes, alarmLabel(minutes)])];
}

export function alarmLabel(minutes) {
  if (minutes === 0) return t("At the start");
  if (minutes === THAT_MORNING) return t("All day: that morning");
  if (minutes === THE_MORNING_BEFORE) return t("All day: the morning before");
  const [unit, length] = Object.entries({ day: 1440, hour: 60, minute: 1 }).find(([, size]) => minutes % size === 0);
  const span = number(Math.abs(minutes) / length, { style: "unit", unit, unitDisplay: "long" });
  return minutes > 0 ? t("{span} before", { span }) : t("{span} after the start", { span });
}
