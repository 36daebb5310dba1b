// Who may reach the account: browsers, keys for programs, and calendar subscriptions.

import { all, post, urlOf } from "../lib/api.js";
import { badge, button, copyable } from "../lib/controls.js";
import { formDialog, openDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { t, term } from "../lib/language.js";
import { clockTime, shortDate } from "../lib/time.js";
import { deleteButton, entry, loaded, setting } from "./frame.js";
import { inviteNewcomer, localWarning, openInvitations } from "./invitations.js";

export function devices(signal) {
  const { element, reload } = loaded(
    async () => el("ul.card.entries", (await all("/keys")).map(row)),
    [["keys"], signal],
  );

  function row({ id, name, scope, created_at, used_at, current }) {
    return entry(
      el("p.text", name === "First key" ? t("First key") : name),
      [
        current ? badge(t("this device"), "good") : badge(term("scope", scope)),
        el("span", t("since {since}", { since: shortDate(created_at) })),
        el(
          "span",
          used_at
            ? t("last used {day}, {time}", { day: shortDate(used_at), time: clockTime(used_at) })
            : t("not used yet"),
        ),
      ],
      deleteButton(name, `/keys/${id}`, reload, { verb: t("Revoke") }),
    );
  }

  function newKey() {
    async function submit({ name }) {
      const { key } = await post("/keys", { name });
      reveal(t("Your new key"), t("It is shown only now. Whoever has it can read and change all your data."), key);
      await reload();
    }
    const field = { name: "name", label: t("What it is for"), required: true, maxlength: 100 };
    formDialog({ title: t("New key"), fields: [field], label: t("Create"), submit });
  }

  async function newFeed() {
    const { key } = await post("/keys", { name: t("Calendar feed"), scope: "calendar" });
    const address = new URL(urlOf("/calendar.ics", { key }), location.href).href;
    reveal(t("Calendar feed"), t("Subscribe to this address in your calendar app. It is shown only now."), address);
    await reload();
  }

  const offers = el(
    ".card",
    setting(t("Another device"), t("A link that signs in one browser, once."), button(t("Make a link"), newLink)),
    setting(t("A program"), t("For chat apps, MCP clients and scripts."), button(t("Make a key"), newKey)),
    setting(t("Calendar feed"), t("Lets a calendar app read your agenda."), button(t("Make an address"), newFeed)),
    setting(
      t("Another person"),
      t("For the admin: a link with which somebody opens an account of their own."),
      button(t("Invite"), () => inviteNewcomer("/invitations")),
    ),
  );
  return [offers, element, openInvitations(null, signal)];
}

async function newLink() {
  const { url } = await post("/sign-in-links");
  reveal(t("Sign-in link"), t("Open it on the other device within 24 hours."), url, localWarning(url));
}

function reveal(title, explanation, secret, warning) {
  openDialog(title, el("p.lead", explanation), copyable(title, secret), warning);
}
