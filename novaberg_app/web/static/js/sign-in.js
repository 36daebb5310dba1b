// What a browser without a session sees.

import { post } from "./lib/api.js";
import { button, problem } from "./lib/controls.js";
import { el } from "./lib/dom.js";
import { form, submitButton } from "./lib/form.js";
import { t } from "./lib/language.js";
import { invitationInWords } from "./views/joining.js";

export function tokenIn(link) {
  return link.match(/#sign-in=([\w-]+)/)?.[1];
}

export function codeIn(link) {
  return link.match(/#join=([\w-]+)/)?.[1];
}

/** The time zone, and the language if Novaberg speaks it. */
export function browserSettings() {
  return {
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    language: navigator.languages.map((each) => each.slice(0, 2)).find((each) => ["de", "en"].includes(each)),
  };
}

/** Such as "Firefox, Android", to tell the signed-in browsers apart under Settings. */
export function deviceName() {
  const first = (...names) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first("Edg", "Firefox", "Chrome", "Safari")?.replace("Edg", "Edge") ?? "Browser";
  return [browser, first("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")].filter(Boolean).join(", ");
}

/** With an `invitation`, it says what awaits the person once they are signed in. */
export function signInScreen(start, complaint, invitation) {
  const field = { name: "link", label: t("Sign-in link"), required: true, autocomplete: "off" };
  const submit = ({ link }) => (codeIn(link) ? start(null, codeIn(link)) : start(tokenIn(link) ?? link.trim()));
  return screen(
    invitation && el("p.invited", invitationInWords(invitation), " ", t("Sign in to join.")),
    el("p.lead", t("Open a sign-in link, or paste it here. Each link works once.")),
    complaint && problem(complaint),
    form([field], submit, submitButton(t("Sign in"))),
    el("p.hint", t("For a new link, open Settings on a device that is signed in, or run this on the server:")),
    el("code", "novaberg user link"),
  );
}

/** For somebody whom the admin has invited. `signedUp` gets the token that signs them in. */
export function signUpScreen(invitation, signedUp, hasAccount) {
  async function submit({ name }) {
    const signUp = (settings) => post("/invitations/sign-up", { code: invitation.code, name, ...settings });
    const { language, timezone } = browserSettings();
    const { url } = await signUp({ language, timezone }).catch((error) =>
      error.field === "timezone" ? signUp({ language }) : Promise.reject(error),
    );
    await signedUp(tokenIn(url));
  }
  const field = { name: "name", label: t("Your name"), required: true, maxlength: 100, autocomplete: "given-name" };
  return screen(
    el("p.invited", invitationInWords(invitation)),
    el("p.lead", t("You get an account of your own. Other users see nothing of it but the notes that you share.")),
    form([field], submit, submitButton(t("Open an account"))),
    button(t("I have an account already"), hasAccount, { look: "quiet" }),
  );
}

export function unreachableScreen(start, cause) {
  return screen(
    problem(
      cause,
      button(t("Try again"), () => start()),
    ),
  );
}

function screen(...content) {
  document.title = "Novaberg";
  const logo = el("img", { src: "static/icon.svg", alt: "", width: 64, height: 64 });
  return el("main.doorway", el(".card", logo, el("h1", "Novaberg"), content));
}
