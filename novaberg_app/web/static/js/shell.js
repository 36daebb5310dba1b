// The frame around the views: navigation, and news that arrives while another view or window is in front.

import { chatView } from "./chat/view.js";
import { openDialog } from "./lib/dialog.js";
import { el, fill } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { t } from "./lib/language.js";
import { follow, live, watch } from "./lib/live.js";
import { notify } from "./lib/notifications.js";
import { characterById, chooseCharacter, loadSession, redraw, session } from "./lib/session.js";
import { announce, toast } from "./lib/toast.js";
import { agendaView } from "./views/agenda.js";
import { charactersView } from "./views/characters.js";
import { directivesView } from "./views/directives.js";
import { documentsView } from "./views/documents.js";
import { goalsView } from "./views/goals.js";
import { memoryView } from "./views/memory.js";
import { notesView } from "./views/notes.js";
import { settingsView } from "./views/settings.js";
import { toolsView } from "./views/tools.js";

// A view is `(signal) => element`. Its name is its address and its icon. The first four fit a phone's tab bar.
const places = () => [
  { name: "chat", label: t("Chat"), view: chatView },
  { name: "memory", label: t("Memory"), view: memoryView },
  { name: "notes", label: t("Notes"), view: notesView },
  { name: "agenda", label: t("Agenda"), view: agendaView },
  { name: "documents", label: t("Documents"), view: documentsView, minor: true },
  { name: "goals", label: t("Goals"), view: goalsView, minor: true },
  { name: "directives", label: t("Directives"), view: directivesView, minor: true },
  { name: "characters", label: t("Characters"), view: charactersView, minor: true },
  { name: "tools", label: t("Tools"), view: toolsView, minor: true },
  { name: "settings", label: t("Settings"), view: settingsView, minor: true },
];

const currentPlace = () => places().find(({ name }) => location.hash === `#${name}`) ?? places()[0];

export function shell(signal) {
  const main = el("main", { tabindex: -1 });
  const navigation = el("nav", { "aria-label": t("Views") });
  const offline = el("p.offline", { role: "status", hidden: true }, t("No connection. Trying again…"));
  let viewing = new AbortController();

  function navigate() {
    const place = currentPlace();
    viewing.abort();
    viewing = new AbortController();
    document.title = `${place.label} · Novaberg`;
    if (place.name === "chat") delete navigation.dataset.unread;
    fill(navigation, brand(), places().map(linkTo), moreButton(place));
    fill(main, place.view(viewing.signal));
  }

  function onHashChange() {
    navigate();
    if (!main.contains(document.activeElement)) main.focus();
  }

  function onTurn({ detail: turn }) {
    if (turn.origin === "chat") return;
    if (currentPlace().name !== "chat") navigation.dataset.unread = "";
    tellOf(turn);
  }

  addEventListener("hashchange", onHashChange, { signal });
  live.addEventListener("connection", ({ detail: connected }) => (offline.hidden = connected), { signal });
  live.addEventListener("turn", onTurn, { signal });
  signal.addEventListener("abort", () => viewing.abort());
  watch(["me", "characters"], signal, async () => {
    const shown = session.character.id;
    await loadSession().catch(() => {});
    if (characterById(shown)) session.character = characterById(shown);
    else redraw();
  });
  follow(session.me.id, signal);
  navigate();
  const skip = el("button.skip.button", { type: "button", onclick: () => main.focus() }, t("Skip to the content"));
  return el(".shell", skip, navigation, main, offline);
}

function brand() {
  return el(".brand", el("img", { src: "static/icon.svg", alt: "", width: 30, height: 30 }), "Novaberg");
}

function linkTo({ name, label, minor = false }) {
  const attributes = { href: `#${name}`, "aria-current": name === currentPlace().name ? "page" : null };
  return el(minor ? "a.place.minor" : "a.place", attributes, icon(name), label);
}

function moreButton(current) {
  function onclick() {
    const links = places().filter(({ minor }) => minor);
    const dialog = openDialog(t("More"), el(".more-places", { onclick: () => dialog.close() }, links.map(linkTo)));
  }
  const attributes = { type: "button", onclick, "aria-current": current.minor ? "true" : null };
  return el("button.place.more", attributes, icon("more"), t("More"));
}

function tellOf(turn) {
  const name = characterById(turn.character)?.name ?? turn.character;
  if (!document.hasFocus()) notify(name, turn.content, turn.id);
  if (currentPlace().name === "chat" && turn.character === session.character.id) {
    announce(`${name}: ${turn.content}`);
    return;
  }
  function onclick() {
    if (turn.character === session.character.id) return;
    chooseCharacter(turn.character);
    redraw();
  }
  toast(`${name}: ${turn.content}`, { action: el("a", { href: "#chat", onclick }, t("Open")) });
}
