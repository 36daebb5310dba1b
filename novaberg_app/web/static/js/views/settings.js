// The account, this browser, and background work. Devices and files have modules of their own.

import { ApiError, all, get, remove } from "../lib/api.js";
import { button, segments } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el, fill } from "../lib/dom.js";
import { saving } from "../lib/editing.js";
import { form, submitButton } from "../lib/form.js";
import { t } from "../lib/language.js";
import { allowNotifications, notificationState } from "../lib/notifications.js";
import { applyTheme, preferences, redraw, session, unsent } from "../lib/session.js";
import { toast } from "../lib/toast.js";
import { calendars } from "./calendars.js";
import { channels } from "./channels.js";
import { devices } from "./devices.js";
import { alarmOptions } from "./event-form.js";
import { failedJob } from "./failed-jobs.js";
import { files } from "./files.js";
import { frame, loaded, section, setting } from "./frame.js";

export function settingsView(signal) {
  return frame(
    t("Settings"),
    t("Signed in as {name}.", { name: session.me.name }),
    button(t("Sign out"), () => remove("/session").then(leave)),
    section(t("You"), loaded(account, [["me"], signal]).element),
    section(t("Reminders on your phone"), channels(signal)),
    section(t("Calendars"), calendars(signal)),
    section(t("This browser"), el(".card", theme(), notifications())),
    section(t("Devices and keys"), devices(signal)),
    section(t("Your data"), el(".card", files(signal), erasing())),
    section(t("Background work"), backgroundWork()),
    el("p.hint", el("a", { href: "docs" }, t("API reference"))),
  );
}

async function account() {
  const me = await get("/me");
  const saveChanges = saving("/me", me);
  const zones = [...new Set([me.timezone, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const zoneOptions = zones.map((zone) => [zone, zone.replaceAll("_", " ")]);
  const languages = [
    ["en", "English"],
    ["de", "Deutsch"],
  ];
  const hint = t("To check in, or to ask how something went. Reminders always come.");
  const quiet = { type: "time", required: true, half: true, when: ({ impulses }) => impulses };
  const fields = [
    { name: "name", label: t("Name"), value: me.name, required: true, maxlength: 100 },
    { name: "language", label: t("Language"), type: "select", options: languages, value: me.language, half: true },
    { name: "timezone", label: t("Time zone"), type: "select", options: zoneOptions, value: me.timezone, half: true },
    {
      name: "alarm",
      label: t("Remind me of appointments"),
      type: "select",
      options: alarmOptions(me.default_alarm_minutes),
      value: String(me.default_alarm_minutes ?? ""),
      hint: t("Unless an appointment has an alarm of its own."),
    },
    {
      name: "web",
      label: t("She may use the web"),
      type: "checkbox",
      value: me.web,
      hint: t("Searches go to a search engine, links to their sites, and a town to the weather service. Nothing else leaves."),
    },
    { name: "impulses", label: t("Characters may speak first"), type: "checkbox", value: me.impulses, hint },
    { name: "quiet_from", label: t("Quiet from"), value: me.quiet_from, ...quiet },
    { name: "quiet_until", label: t("Quiet until"), value: me.quiet_until, ...quiet },
  ];
  async function save({ alarm, ...values }) {
    const { language } = await saveChanges({ ...values, default_alarm_minutes: alarm === "" ? null : Number(alarm) });
    if (language === me.language) toast(t("Saved."));
    redraw();
  }
  return el(".card.padded", form(fields, save, submitButton(t("Save"))));
}

function theme() {
  const options = [
    ["system", t("System")],
    ["light", t("Light")],
    ["dark", t("Dark")],
  ];
  const choice = segments(t("Appearance"), options, preferences.get("theme") ?? "system", (chosen) => {
    preferences.set("theme", chosen);
    applyTheme();
  });
  return setting(t("Appearance"), null, choice);
}

function notifications() {
  const holder = el("div");
  function draw() {
    const state = notificationState();
    const explanations = {
      default: t("For reminders while this page is open in the background."),
      granted: t("On, while this page is open in the background."),
      denied: t("Blocked in this browser's settings for the site."),
      unavailable: t("This browser offers none here. They need HTTPS or localhost."),
    };
    const allow = state === "default" && button(t("Allow"), () => allowNotifications().then(draw), { symbol: "bell" });
    return fill(holder, setting(t("Notifications"), explanations[state], allow));
  }
  return draw();
}

function erasing() {
  const { name } = session.me;
  async function submit(values) {
    if (values.name.trim() !== name) throw new ApiError(422, { message: t("That is not your name.") });
    await remove("/me");
    leave();
  }
  const ask = () =>
    formDialog({
      title: t("Delete your account?"),
      text: t("Every message, memory, note and event of yours goes for good."),
      fields: [{ name: "name", label: t("Type “{name}” to confirm", { name }), required: true, autocomplete: "off" }],
      label: t("Delete everything"),
      look: "danger",
      submit,
    });
  const explanation = t("Erases you and all of your data from this server.");
  return setting(t("Delete account"), explanation, button(t("Delete"), ask, { symbol: "trash" }));
}

function backgroundWork() {
  const { element, reload } = loaded(async () => {
    const [{ pending_jobs: count }, failed] = await Promise.all([get("/me"), all("/jobs", { status: "failed" })]);
    const state = count ? t("Jobs under way: {count}", { count }) : t("Nothing is waiting.");
    return [
      el(".card", setting(state, null, button(t("Refresh"), reload, { symbol: "repeat", "data-key": "jobs" }))),
      failed.map((job) => failedJob(job, reload)),
    ];
  });
  return element;
}

/** Loading the page anew leaves nothing of the user's in memory. */
function leave() {
  unsent.clear();
  location.replace(location.pathname);
}
