// Linking calendars by CalDAV: signing in to a server, picking its calendars, and changing a link.

import { ApiError, patch, post } from "../lib/api.js";
import { formDialog } from "../lib/dialog.js";
import { t } from "../lib/language.js";

export function linkCalendars(hasDefault, reload) {
  const fields = [
    { name: "url", label: t("Server"), required: true, inputmode: "url", hint: "caldav.icloud.com, https://cloud.example.org" },
    { name: "username", label: t("User name"), required: true, autocomplete: "off", autocapitalize: "none" },
    passwordField(t("For iCloud and Fastmail, an app password."), true),
  ];
  async function submit(login) {
    const found = (await post("/calendars/discover", login)).items.filter((each) => !each.linked);
    if (!found.length) throw new ApiError(409, { message: t("All calendars of this login are linked already.") });
    // Once this dialog has closed, so that the next one keeps the focus.
    setTimeout(() => pick(login, found, hasDefault, reload));
  }
  formDialog({ title: t("Link a calendar"), fields, submit, label: t("Find calendars") });
}

export function editLink(calendar, reload) {
  const fields = [
    { name: "name", label: t("Name"), value: calendar.name, required: true, maxlength: 100 },
    { name: "default", label: t("New appointments go here"), type: "checkbox", value: calendar.default },
    ringsField(calendar.rings),
    { name: "url", label: t("Address"), value: calendar.url, required: true, inputmode: "url" },
    { name: "username", label: t("User name"), value: calendar.username, autocomplete: "off", autocapitalize: "none" },
    passwordField(t("Leave it empty to keep it."), false),
  ];
  function submit(values) {
    const changed = Object.entries(values).filter(([name, value]) => value !== "" && value !== calendar[name]);
    return patch(`/calendars/${calendar.id}`, Object.fromEntries(changed)).then(reload);
  }
  formDialog({ title: t("Linked calendar"), fields, submit });
}

function pick(login, found, hasDefault, reload) {
  const writable = found.flatMap((each, index) => (each.read_only ? [] : [[String(index), each.name]]));
  const fields = [
    ...found.map((each, index) => ({
      name: `link${index}`,
      label: each.name,
      type: "checkbox",
      value: index === 0,
      hint: each.read_only ? t("read-only") : undefined,
      adjust: (values) => (!values[`link${index}`] && values.main === String(index) ? { main: "" } : {}),
    })),
    {
      name: "main",
      label: t("New appointments go to"),
      type: "select",
      options: [["", hasDefault ? t("The same calendar as before") : t("Only Novaberg")], ...writable],
      value: hasDefault ? "" : writable[0]?.[0],
      adjust: ({ main }) => (main ? { [`link${main}`]: true } : {}),
    },
    ringsField("both"),
  ];
  async function submit(values) {
    for (const [index, each] of found.entries()) {
      if (each.linked || !values[`link${index}`]) continue;
      const choices = { writable: true, default: values.main === String(index), rings: values.rings };
      await post("/calendars", { ...login, ...choices, url: each.url });
      each.linked = true;
    }
    await reload();
  }
  formDialog({ title: t("Which calendars?"), fields, submit, label: t("Link calendars") });
}

function passwordField(hint, required) {
  return { name: "password", label: t("Password"), type: "password", autocomplete: "new-password", hint, required };
}

function ringsField(value) {
  const options = [
    ["both", t("Novaberg and the calendar app")],
    ["calendar", t("Only the calendar app")],
    ["novaberg", t("Only Novaberg")],
  ];
  return { name: "rings", label: t("Who rings"), type: "select", options, value };
}
