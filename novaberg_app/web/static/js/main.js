// Where the page starts: sign in if a link says so, then show the shell or the sign-in screen.

import { conversationWith } from "./chat/conversation.js";
import { ApiError, patch, post } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { t, useLanguage } from "./lib/language.js";
import { applyTheme, characterById, chooseCharacter, loadSession, session, unsent } from "./lib/session.js";
import { toast } from "./lib/toast.js";
import { shell } from "./shell.js";
import {
  browserSettings,
  codeIn,
  deviceName,
  signInScreen,
  signUpScreen,
  tokenIn,
  unreachableScreen,
} from "./sign-in.js";
import { offerToJoin, preview } from "./views/joining.js";

const root = document.getElementById("app");
let shown = new AbortController();
/** The code of the invitation that the page was opened with. It waits here while the person signs in. */
let invitedWith = null;

/** Whatever was on the page stops listening and polling when its signal is aborted. */
function show(screen) {
  shown.abort();
  shown = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(root, screen(shown.signal));
}

async function start(token, code) {
  let complaint = null;
  invitedWith = code ?? invitedWith;
  if (token) {
    history.replaceState(null, "", location.pathname);
    await post("/session", { token, name: deviceName() }).then(unsent.clear, (error) => {
      complaint = error.status === 401 ? t("This link was already used or has expired.") : error.message;
    });
  }
  try {
    await loadSession();
    await replaceGuesses();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    session.me = null;
    if (error.status === 401) await showDoorway(complaint);
    else show(() => unreachableScreen(start, error.message));
    return;
  }
  if (invitedWith) await openInvitation();
  else if (location.hash.startsWith("#reminder=")) openReminder(location.hash);
  else show(shell);
}

async function showDoorway(complaint) {
  let invitation = null;
  try {
    if (invitedWith) invitation = await preview(invitedWith);
  } catch (error) {
    if (error.status === 404) invitedWith = null;
    complaint ??= error.message;
  }
  const signIn = () => show(() => signInScreen(start, complaint, invitation?.title && invitation));
  async function signedUp(token) {
    invitedWith = null;
    await start(token);
    if (invitation.title) location.hash = "#notes";
  }
  if (invitation?.opens_account && !complaint) show(() => signUpScreen(invitation, signedUp, signIn));
  else signIn();
}

async function openInvitation() {
  const code = invitedWith;
  invitedWith = null;
  history.replaceState(null, "", "#notes");
  show(shell);
  await offerToJoin(code);
}

function openLink() {
  return start(tokenIn(location.hash), codeIn(location.hash));
}

/** The first account has the language and the time zone of the server, and the browser knows better. */
async function replaceGuesses() {
  const own = browserSettings();
  const known = Object.entries(own).filter(([name, value]) => value && session.me.guessed.includes(name));
  // One at a time, since the server may not know the zone.
  for (const entry of known) await patch("/me", Object.fromEntries([entry])).catch(() => {});
  if (known.length) await loadSession();
}

/** A tap on a notification opens its reminder, with the buttons that Safari's notifications lack. */
function openReminder(address) {
  const [, character, turn] = address.match(/#reminder=([\w-]+)\/([\w-]+)/) ?? [];
  if (!session.me) return;
  if (characterById(character)) chooseCharacter(character);
  conversationWith(session.character.id).wanted = turn;
  history.replaceState(null, "", "#chat");
  show(shell);
}

navigator.serviceWorker?.addEventListener("message", ({ data }) => openReminder(String(data)));
addEventListener("redraw", () => start());
addEventListener("hashchange", () => (tokenIn(location.hash) || codeIn(location.hash)) && openLink());
addEventListener("unauthorized", () => {
  if (!session.me) return;
  session.me = null;
  start();
});
// A request that fails where no view expects it still tells the person why.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  if (event.reason.status !== 401) toast(event.reason.message, { problem: true });
});

applyTheme();
useLanguage();
openLink();
