// Making invitations, and withdrawing the open ones.

import { all, post } from "../lib/api.js";
import { badge, button, copyable } from "../lib/controls.js";
import { formDialog, openDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { shortDate } from "../lib/time.js";
import { deleteButton, entry, loaded } from "./frame.js";

export async function invite(path, body = {}) {
  const { url, code, opens_account, expires_at } = await post(path, body);
  // A sheet that was dismissed rejects its promise.
  const send = () => navigator.share({ url }).catch(() => {});
  openDialog(
    t("Invitation"),
    el("p.lead", t("It works for one person, until {day}, and is shown only now.", { day: shortDate(expires_at) })),
    copyable(t("Invitation link"), url),
    localWarning(url),
    !opens_account && [el("p.hint", t("Or have them enter this code under Notes:")), copyable(t("Code"), code)],
    navigator.share && el(".buttons", button(t("Send the link"), send, { look: "primary" })),
  );
}

/** The key is sent once, and not kept. */
export function inviteNewcomer(path) {
  const hint = t("The value of NOVABERG_ADMIN_KEY. If that is not set, it is in a file in Novaberg’s home folder.");
  formDialog({
    title: t("Invite somebody without an account"),
    text: t("Only the admin can let a new person use this server."),
    fields: [{ name: "admin_key", label: t("Admin key"), type: "password", required: true, hint }],
    label: t("Invite"),
    submit: (values) => invite(path, values),
  });
}

/** Those to one note, or with null those to an account alone. */
export function openInvitations(noteId, signal) {
  const { element, reload } = loaded(async () => {
    const open = (await all("/invitations")).filter(({ note_id }) => note_id === noteId);
    return open.length > 0 && el("ul.card.entries", open.map(row));
  }, [["invitations"], signal]);

  function row({ id, opens_account, expires_at }) {
    const until = el("span", t("open until {day}", { day: shortDate(expires_at) }));
    return entry(
      el("p.text", t("Invitation")),
      [opens_account && badge(t("opens an account")), until],
      deleteButton(t("Invitation"), `/invitations/${id}`, reload, { verb: t("Revoke") }),
    );
  }
  return element;
}

export function localWarning(url) {
  const local = /^(localhost|127\.|\[::1\])/.test(new URL(url).host);
  return local && el("p.hint", t("This address works on this machine only. For a phone, set NOVABERG_PUBLIC_URL."));
}
