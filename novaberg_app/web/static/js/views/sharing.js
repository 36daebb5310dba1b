// A note's members: inviting, removing and leaving.

import { get, patch } from "../lib/api.js";
import { badge, button } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { el, uniqueId } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { deleteButton, entry, loaded } from "./frame.js";
import { invite, inviteNewcomer, openInvitations } from "./invitations.js";
import { whatOthersSee } from "./joining.js";

export function openSharing(note, hasOtherNotes, reloadNotes) {
  const path = `/notes/${note.id}`;
  const open = new AbortController();
  const { element, reload } = loaded(async () => {
    const { members } = await get(path);
    const mayRemove = members.some(({ you, owner }) => you && owner);
    return el(
      "ul.card.entries",
      members.map((member) => row(member, mayRemove)),
    );
  }, [["notes"], open.signal]);

  function row({ id, name, owner, you }, mayRemove) {
    const words = { verb: t("Remove"), consequence: t("What they added stays. Open invitations are withdrawn.") };
    const afterwards = () => Promise.all([reload(), reloadNotes()]);
    return entry(
      el("p.text", name),
      (you || owner) && [you && badge(t("you"), "good"), owner && badge(t("manages the members"))],
      mayRemove && !you && deleteButton(name, `${path}/members/${id}`, afterwards, words),
    );
  }

  const inviting = el(
    ".invite",
    button(t("Invite"), () => invite(`${path}/invitations`), { look: "primary", symbol: "plus" }),
    button(t("Invite somebody without an account"), () => inviteNewcomer(`${path}/invitations`)),
  );
  const parts = [element, openInvitations(note.id, open.signal), inviting, hasOtherNotes && preference(note)];
  const title = t("Share: {title}", { title: note.title });
  const dialog = openDialog(title, el(".sharing", el("p.lead", whatOthersSee()), parts));
  dialog.addEventListener("close", () => open.abort());
}

export function leaveButton(note, afterwards) {
  const { id } = note.members.find(({ you }) => you);
  const consequence = t("The others keep the note. To come back, you need a new invitation.");
  return deleteButton(note.title, `/notes/${note.id}/members/${id}`, afterwards, { verb: t("Leave"), consequence });
}

function preference(note) {
  const id = uniqueId();
  const onchange = ({ target }) =>
    patch(`/notes/${note.id}`, { preferred: target.checked }).catch((error) => {
      target.checked = !target.checked;
      throw error;
    });
  return el(
    ".field.switch",
    el("label", { for: id }, t("Use this one in the chat")),
    el("input", { id, type: "checkbox", checked: note.preferred, onchange }),
    el("p.hint", t("If you have several notes with this name.")),
  );
}
