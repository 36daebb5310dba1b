// Searching the chat, and going to a day.

import { get } from "../lib/api.js";
import { button, emptyState } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { t } from "../lib/language.js";
import { speakerName } from "../lib/session.js";
import { clockTime, shortDate, today } from "../lib/time.js";
import { loaded } from "../views/frame.js";

const TYPING_PAUSE_MS = 250;
const CHARACTERS_BEFORE_A_MARK = 60;

export function openSearch(conversation) {
  let typing;
  const { element, reload } = loaded(async () => {
    const q = words.value.trim();
    if (!q) return null;
    const first = await page(q);
    if (!first.items.length)
      return emptyState("search", t("Nothing found"), t("Try other words, in German or English."));
    const list = el("ul.rows.found");
    const more = button(t("Show more"), async () => append(await page(q, cursor)), { look: "quiet" });
    let cursor;
    function append({ items, next }) {
      list.append(...items.map((hit) => row(hit, q)));
      cursor = next;
      more.hidden = !next;
    }
    append(first);
    return [list, more];
  });

  function page(q, cursor) {
    return get("/recall", { character: conversation.character, q, kind: "turn", limit: 30, fitting: true, cursor });
  }

  function row({ id, text, at, role, speaker }, q) {
    const said = `${speaker ?? speakerName(role)} · ${shortDate(at)}, ${clockTime(at)}`;
    const onclick = () => conversation.showTurn(id).then(() => dialog.close());
    const shown = el("span.text.clamped", marked(text, q));
    return el("li", el("button", { type: "button", onclick }, el("span.facts", said), shown));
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

/** The text from shortly before the first of the words on, with each of them marked, whatever its ending. */
function marked(text, query) {
  const stems = query.match(/[\p{L}\d]{3,}/gu)?.map((word) => (word.length > 5 ? word.slice(0, -2) : word));
  if (!stems) return text;
  const [head, ...parts] = text.split(new RegExp(`((?:${stems.join("|")})\\p{L}*)`, "giu"));
  const isLong = parts.length > 0 && head.length > CHARACTERS_BEFORE_A_MARK;
  const lead = isLong ? `…${[...head].slice(-CHARACTERS_BEFORE_A_MARK).join("")}` : head;
  return [lead, parts.map((part, place) => (place % 2 ? part : el("mark", part)))];
}
