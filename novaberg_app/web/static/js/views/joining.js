// Taking an invitation to a note.

import { post } from "../lib/api.js";
import { formDialog } from "../lib/dialog.js";
import { t } from "../lib/language.js";
import { toast } from "../lib/toast.js";

export async function preview(code) {
  return { code, ...(await post("/invitations/preview", { code })) };
}

export function invitationInWords({ invited_by: name, title }) {
  return title ? t("{name} invites you to “{title}”.", { name, title }) : t("{name} invites you to Novaberg.", { name });
}

export function askForCode(afterwards) {
  const field = { name: "code", label: t("Code or link"), required: true, autocomplete: "off", spellcheck: "false" };
  const submit = ({ code }) => join(code).then(afterwards);
  formDialog({ title: t("Join a note"), text: whatOthersSee(), fields: [field], label: t("Join"), submit });
}

/** Opening a link joins nothing by itself: the list might take in what the person says in the chat. */
export async function offerToJoin(code) {
  const invitation = await preview(code);
  if (!invitation.title) return toast(t("This invitation is for somebody who has no account yet."));
  const text = `${invitationInWords(invitation)} ${whatOthersSee()}`;
  formDialog({ title: t("Join a note"), text, label: t("Join"), submit: () => join(code) });
}

export function whatOthersSee() {
  return t("All members can read and change this note. They see each other’s names, and nothing else.");
}

function join(code) {
  return post("/notes/join", { code });
}
