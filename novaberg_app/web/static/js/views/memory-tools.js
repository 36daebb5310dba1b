// The buttons that memories and facts share.

import { conversationWith } from "../chat/conversation.js";
import { get } from "../lib/api.js";
import { iconButton } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { session, speakerName } from "../lib/session.js";
import { clockTime, shortDate } from "../lib/time.js";
import { deleteButton } from "./frame.js";

const SOURCES_SHOWN = 10;

export function sourceButton({ turn_ids: ids = [] }) {
  const row = ({ id, role, at, content, character }) => {
    const said = `${speakerName(role)} · ${shortDate(at)}, ${clockTime(at)}`;
    return el("li", el(".facts", said, character === session.character.id && openInChat(id)), el("p.text", content));
  };
  async function open() {
    const turns = await Promise.all(ids.slice(-SOURCES_SHOWN).map((id) => get(`/turns/${id}`)));
    openDialog(t("Where this came from"), el("ul.rows", turns.map(row)));
  }
  return ids.length > 0 && iconButton("quote", t("Where this came from"), open);
}

export function openInChat(turnId) {
  return iconButton("chat", t("Open in the chat"), () => {
    conversationWith(session.character.id).wanted = turnId;
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    location.hash = "#chat";
  });
}

export function forgetButton(text, path, afterwards) {
  const consequence = t("The messages that it came from stay in the chat, but are no longer recalled.");
  return deleteButton(text, path, afterwards, { verb: t("Forget"), consequence });
}
