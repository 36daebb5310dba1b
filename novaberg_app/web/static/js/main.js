// Where the page starts: sign in if a link says so, then show the shell or the sign-in screen.

import { ApiError, post } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { t, useLanguage } from "./lib/language.js";
import { applyTheme, loadSession, session, unsent } from "./lib/session.js";
import { toast } from "./lib/toast.js";
import { shell } from "./shell.js";
import { deviceName, signInScreen, tokenIn, unreachableScreen } from "./sign-in.js";

const root = document.getElementById("app");
let shown = new AbortController();

/** Whatever was on the page stops listening and polling when its signal is aborted. */
function show(screen) {
  shown.abort();
  shown = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(root, screen(shown.signal));
}

async function start(token) {
  let complaint = null;
  if (token) {
    history.replaceState(null, "", location.pathname);
    await post("/session", { token, name: deviceName() }).then(unsent.clear, (error) => {
      complaint = error.status === 401 ? t("This link was already used or has expired.") : error.message;
    });
  }
  try {
    await loadSession();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    session.me = null;
    show(() => (error.status === 401 ? signInScreen(start, complaint) : unreachableScreen(start, error.message)));
    return;
  }
  show(shell);
}

addEventListener("redraw", () => start());
addEventListener("hashchange", () => tokenIn(location.hash) && start(tokenIn(location.hash)));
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
start(tokenIn(location.hash));
