// Calendars elsewhere that the Agenda follows.

import { all, patch, post } from "../lib/api.js";
import { button, iconButton } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { fromServer, t } from "../lib/language.js";
import { clockTime, shortDate } from "../lib/time.js";
import { deleteButton, editButton, entry, loaded, setting } from "./frame.js";

export function calendars(signal) {
  const { element, reload } = loaded(async () => {
    const own = await all("/calendars");
    const advice = t(
      "From Google, iCloud, Outlook or Nextcloud. Its events appear in the Agenda, and are changed there.",
    );
    const add = button(t("Subscribe"), () => edit({}, reload));
    const rows = own.map((each) => row(each, reload));
    return [el(".card", setting(t("Another calendar"), advice, add)), own.length > 0 && el("ul.card.entries", rows)];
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
  const { id, name, synced_at, error, skipped } = calendar;
  const time = synced_at && `${shortDate(synced_at)}, ${clockTime(synced_at)}`;
  return entry(
    [
      el("p.text", name),
      error && el("p.hint.bad", fromServer(error)),
      skipped.map(({ count, reason }) => el("p.hint", `${count} × ${fromServer(reason, "skipped")}`)),
    ],
    [time ? t("Fetched {time}", { time }) : t("Not fetched yet")],
    iconButton("repeat", `${t("Refresh")}: ${name}`, () => post(`/calendars/${id}/refresh`).then(reload)),
    editButton(name, () => edit(calendar, reload)),
    deleteButton(name, `/calendars/${id}`, reload, { verb: t("Remove") }),
  );
}
