// Where reminders and impulses go, and what became of the latest ones.

import { all, get, post } from "../lib/api.js";
import { badge, button, copyable } from "../lib/controls.js";
import { formDialog, openDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { fromServer, t, term } from "../lib/language.js";
import { canPush, startPush, stopPush } from "../lib/notifications.js";
import { session } from "../lib/session.js";
import { clockTime, shortDate } from "../lib/time.js";
import { deviceName } from "../sign-in.js";
import { deleteButton, entry, loaded, setting } from "./frame.js";

const LOOKS = { sent: "good", pending: "warm", failed: "bad" };

export function channels(signal) {
  const { element, reload } = loaded(async () => {
    const [own, { telegram }] = await Promise.all([all("/channels"), get("/channels/setup")]);
    const offers = [
      !own.some(({ current, error }) => current && !error) && pushOffer(reload),
      telegram &&
        setting("Telegram", t("Chat, voice messages and reminders. Telegram sees the text."), button(t("Link"), link)),
      setting(
        t("An address"),
        t("Each text is posted to it, as ntfy takes it."),
        button(t("Add an address"), addWebhook),
      ),
    ];
    return [
      el(".card", offers),
      own.length > 0 &&
        el(
          "ul.card.entries",
          own.map((each) => row(each, reload)),
        ),
    ];
  }, [["channels"], signal]);

  async function link() {
    const { code } = await post("/channels", { kind: "telegram", character: session.character.id });
    const advice = t("Send this to your server's bot in Telegram, within an hour.");
    openDialog(t("Link Telegram"), el("p.lead", advice), copyable(t("Link Telegram"), `/start ${code}`));
    await reload();
  }

  function addWebhook() {
    formDialog({
      title: t("Add an address"),
      fields: [{ name: "url", label: t("Address"), type: "url", required: true }],
      submit: ({ url }) => post("/channels", { kind: "webhook", url, name: new URL(url).hostname }).then(reload),
    });
  }
  return element;
}

function pushOffer(reload) {
  const explanation = canPush()
    ? t("Reaches this device while the page is closed. The browser's push service carries it, encrypted.")
    : t("Needs HTTPS. On an iPhone, first add the page to the home screen.");
  const start = button(t("Turn on"), () => startPush(deviceName()).then(reload), { symbol: "bell" });
  return setting(t("Push to this device"), explanation, canPush() && start);
}

function row(channel, reload) {
  const { id, kind, name, linked, removable, current, error, deliveries } = channel;
  const delivery = ({ state, created_at }) =>
    el("span", badge(term("delivery", state), LOOKS[state]), `${shortDate(created_at)}, ${clockTime(created_at)}`);
  const removed = () => Promise.all([current && stopPush(), reload()]);
  return entry(
    [el("p.text", name), error && el("p.hint.bad", fromServer(channel))],
    [
      badge(term("channel", kind)),
      current && badge(t("this device"), "good"),
      !linked && badge(t("waiting for the code"), "warm"),
      deliveries.slice(0, 3).map(delivery),
    ],
    removable && deleteButton(name, `/channels/${id}`, removed, { verb: t("Remove") }),
  );
}
