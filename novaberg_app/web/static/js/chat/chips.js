// The chips under a reply: what was done, with its undo, and quick answers to an offer or a reminder.

import { post } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { t, term } from "../lib/language.js";
import { targetWords, writeLabel } from "./writes.js";

const STORE_ICONS = { notes: "notes", timeline: "agenda", directives: "directives", facts: "memory" };
const STORE_VIEWS = { notes: "#notes", timeline: "#agenda", directives: "#directives", facts: "#memory" };

export function chips(turn, { asked, open }, conversation) {
  const writes = [...(asked?.writes ?? []), ...turn.writes].filter(deservesChip).filter(isLastOfItsGroup);
  const answers = open ? quickAnswers(turn) : [];
  if (!writes.length && !answers.length) return null;
  return el(
    ".chips",
    writes.map((write) => writeChip(write, conversation)),
    answers.map(([label, message = label]) => button(label, () => conversation.send(message, null, turn.event_id))),
  );
}

/** What she picks up in passing is shown only if it lands in the calendar. The rest is behind the reply. */
function deservesChip({ store, action, source, status }) {
  const noticeable = store === "timeline" || (store in STORE_ICONS && source !== "implicit");
  return noticeable && action !== "dismiss" && ["applied", "undone"].includes(status);
}

function isLastOfItsGroup(write, _, all) {
  return !write.group || write === all.findLast(({ group }) => group === write.group);
}

function writeChip(write, conversation) {
  async function undo() {
    await post(`/writes/${write.id}/undo`);
    await conversation.refresh();
  }
  const symbol = icon(STORE_ICONS[write.store]);
  const label = writeLabel(write);
  if (write.status === "undone") return el("span.chip.undone", symbol, el("s", label), term("status", "undone"));
  return el(
    "span.chip",
    symbol,
    el("a", { href: STORE_VIEWS[write.store] }, label),
    // Only a reply to a request says what was written.
    write.source !== "explicit" && [targetWords(write), el("span.hint", term("source", write.source))],
    el("button", { type: "button", onclick: undo, "aria-label": `${t("Undo")}: ${label}` }, t("Undo")),
  );
}

/** Pairs of a label and the message that it sends. They are ordinary messages, sent with a reminder's event. */
function quickAnswers(turn) {
  if (turn.origin === "reminder" && turn.event_id) {
    return [
      [t("Done")],
      [t("In 10 minutes"), t("Remind me again in 10 minutes.")],
      [t("In an hour"), t("Remind me again in an hour.")],
    ];
  }
  const { kind, expects, options = [] } = turn.answer?.awaiting ?? {};
  if (kind === "offer" || expects === "yes_or_no") return [[t("Yes")], [t("No")]];
  return options.map((label, index) => [label, String(index + 1)]);
}
