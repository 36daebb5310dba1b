// What a browser without a session sees.

import { button, problem } from "./lib/controls.js";
import { el } from "./lib/dom.js";
import { form, submitButton } from "./lib/form.js";
import { t } from "./lib/language.js";

export function tokenIn(link) {
  return link.match(/#sign-in=([\w-]+)/)?.[1];
}

/** Such as "Firefox, Android", to tell the signed-in browsers apart under Settings. */
export function deviceName() {
  const first = (...names) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first("Edg", "Firefox", "Chrome", "Safari")?.replace("Edg", "Edge") ?? "Browser";
  return [browser, first("iPhone", "iPad", "Android", "Windows", "Mac", "Linux")].filter(Boolean).join(", ");
}

export function signInScreen(start, complaint) {
  const field = { name: "link", label: t("Sign-in link"), required: true, autocomplete: "off" };
  return screen(
    el("p.lead", t("Open a sign-in link, or paste it here. Each link works once.")),
    complaint && problem(complaint),
    form([field], ({ link }) => start(tokenIn(link) ?? link.trim()), submitButton(t("Sign in"))),
    el("p.hint", t("For a new link, open Settings on a device that is signed in, or run this on the server:")),
    el("code", "novaberg user link"),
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
