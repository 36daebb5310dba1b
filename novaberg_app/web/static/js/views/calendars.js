// Calendars elsewhere: those that are linked both ways, and those that the Agenda only follows.

import { all, patch, post } from "../lib/api.js";
import { badge, button, iconButton } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { fromServer, t } from "../lib/language.js";
import { clockTime, shortDate } from "../lib/time.js";
import { editLink, linkCalendars } from "./calendar-link.js";
import { waitingInWords } from "./calendar-trouble.js";
import { deleteButton, editButton, entry, loaded, setting } from "./frame.js";

export function calendars(signal) {
  const { element, reload } = loaded(async () => {
    const own = await all("/calendars");
    const advice = t(
      "From Google, iCloud, Outlook or Nextcloud. Its events appear in the Agenda, and are changed there.",
    );
    const add = button(t("Subscribe"), () => edit({}, reload));
    const rows = own.map((each) => row(each, reload));
    const hasDefault = own.some((each) => each.default);
    const linking = setting(
      t("Your own calendar"),
      t("From Nextcloud, iCloud, Fastmail or another CalDAV server. Changes go both ways."),
      button(t("Link a calendar"), () => linkCalendars(hasDefault, reload)),
    );
    return [el(".card", linking, setting(t("Another calendar"), advice, add)), own.length > 0 && el("ul.card.entries", rows)];
  }, [["calendars"], signal]);
  return element;
}

function edit({ id = undefined, name = undefined, url = undefined, username = undefined }, reload) {
  const fields = [
    { name: "url", label: t("Address"), value: url, required: true, inputmode: "url", hint: "https://…, webcal://…" },
    { name: "name", label: t("Name"), value: name, maxlength: 100 },
    { name: "username", label: t("Login, if it needs one"), value: username, autocomplete: "off", half: true },
    { name: "password", label: t("Password"), type: "password", autocomplete: "new-password", half: true },
  ];
  function submit(values) {
    const body = { username: null, ...Object.fromEntries(Object.entries(values).filter(([, value]) => value)) };
    return (id ? patch(`/calendars/${id}`, body) : post("/calendars", body)).then(reload);
  }
  formDialog({ title: t("Another calendar"), fields, submit });
}

function row(calendar, reload) {
  const { id, name, synced_at, error, skipped, writable } = calendar;
  const time = synced_at && `${shortDate(synced_at)}, ${clockTime(synced_at)}`;
  const fetched = writable ? t("Synced {time}", { time }) : t("Fetched {time}", { time });
  const consequence = writable && t("Nothing is deleted on the server. Events that you made here stay in the Agenda.");
  return entry(
    [
      el("p.text", name),
      error && el("p.hint.bad", fromServer(calendar)),
      skipped.map((each) => el("p.hint", `${each.count} × ${fromServer(each, "skipped")}`)),
    ],
    [
      el("span", time ? fetched : t("Not fetched yet")),
      calendar.default && badge(t("default calendar"), "good"),
      calendar.read_only && badge(t("read-only")),
      calendar.waiting > 0 && el("span", waitingInWords(calendar)),
    ],
    iconButton("repeat", `${t("Refresh")}: ${name}`, () => post(`/calendars/${id}/refresh`).then(reload)),
    editButton(name, () => (writable ? editLink : edit)(calendar, reload)),
    deleteButton(name, `/calendars/${id}`, reload, { verb: t("Remove"), consequence }),
  );
}
