// Searching the chat, and going to a day.

import { get } from "../lib/api.js";
import { emptyState } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { t } from "../lib/language.js";
import { speakerName } from "../lib/session.js";
import { clockTime, shortDate, today } from "../lib/time.js";
import { loaded } from "../views/frame.js";

const TYPING_PAUSE_MS = 250;

export function openSearch(conversation) {
  let typing;
  const { element, reload } = loaded(async () => {
    const q = words.value.trim();
    if (!q) return null;
    const { items } = await get("/recall", {
      character: conversation.character,
      q,
      kind: "turn",
      limit: 30,
      fitting: true,
    });
    if (!items.length) return emptyState("search", t("Nothing found"), t("Try other words, in German or English."));
    return el("ul.rows.found", items.map(row));
  });

  function row({ id, text, at, role, speaker }) {
    const said = `${speaker ?? speakerName(role)} · ${shortDate(at)}, ${clockTime(at)}`;
    const onclick = () => conversation.showTurn(id).then(() => dialog.close());
    return el("li", el("button", { type: "button", onclick }, el("span.facts", said), el("span.text.clamped", text)));
  }

  const words = el("input", {
    type: "search",
    placeholder: t("Search by words or meaning"),
    "aria-label": t("Search the chat"),
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(reload, TYPING_PAUSE_MS);
    },
  });
  const day = el("input", { type: "date", name: "day", max: today(), required: true, "aria-label": t("Day") });
  function onsubmit(event) {
    event.preventDefault();
    return conversation.showDay(day.value).then(() => dialog.close());
  }
  const toDay = el("form.to-day", { onsubmit }, day, el("button.button", { type: "submit" }, t("Go to this day")));
  const dialog = openDialog(t("Search the chat"), el(".search", icon("search"), words), toDay, element);
  words.focus();
}
