// Everything the character knows, to search, correct and forget.

import { characterPicker } from "../character-picker.js";
import { forgetTurn } from "../chat/message.js";
import { emotionTag } from "../feelings/emotions.js";
import { all, get } from "../lib/api.js";
import { badge, button, emptyState, iconButton, meter, segments } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { openDocument } from "../lib/documents.js";
import { el } from "../lib/dom.js";
import { saving } from "../lib/editing.js";
import { icon } from "../lib/icons.js";
import { capitalised, t, term } from "../lib/language.js";
import { session, speakerName } from "../lib/session.js";
import { shortDate } from "../lib/time.js";
import { factList } from "./facts.js";
import { editButton, entry, frame, loaded, section } from "./frame.js";
import { forgetButton, openInChat, sourceButton } from "./memory-tools.js";
import { peopleList } from "./people.js";
import { study } from "./study.js";

const TYPING_PAUSE_MS = 250;
const PAGE = 100;

export function memoryView(signal) {
  const { id: character, name } = session.character;
  const shelves = {
    facts: () => factList(character, reload),
    people: () => peopleList(character, reload),
    kzg: () => memoryList({ character, layer: "kzg" }, reload),
    lzg: () => memoryList({ character, layer: "lzg" }, reload),
    profiles: () => profileList(character),
  };
  let shelf = "facts";
  let typing;

  const { element, reload } = loaded(() => {
    const query = search.value.trim();
    tabs.hidden = Boolean(query);
    return query ? hitList(character, query, reload) : shelves[shelf]();
  }, [["facts", "memories", "turns"], signal]);
  const options = [
    ["facts", t("Facts")],
    ["people", t("People")],
    ["kzg", t("Short term")],
    ["lzg", t("Long term")],
    ["profiles", t("Profiles")],
  ];
  const tabs = segments(t("Kind of memory"), options, shelf, (chosen) => {
    shelf = chosen;
    reload();
  });
  const search = el("input", {
    type: "search",
    placeholder: t("Search by words or meaning"),
    "aria-label": t("Search the memory"),
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(reload, TYPING_PAUSE_MS);
    },
  });
  const lead = t("What {name} knows. You can correct or forget any of it.", { name });
  const content = [el(".search", icon("search"), search), tabs, element, study(character, signal)];
  return frame(t("Memory"), lead, characterPicker(), content);
}

async function hitList(character, query, reload) {
  const { items } = await get("/recall", { character, q: query, limit: 20, fitting: true });
  if (!items.length) return emptyState("search", t("Nothing found"), t("Try other words, in German or English."));
  const row = (hit) =>
    entry(
      el("p.text.clamped", hit.text),
      [badge(term("kind", hit.kind)), shortDate(hit.at), hit.outdated && badge(t("outdated"), "warm")],
      hitTools(hit, reload),
    );
  return [el("p.hint", t("The closest matches come first.")), el("ul.card.entries", items.map(row))];
}

function hitTools(hit, reload) {
  switch (hit.kind) {
    case "turn":
      return [openInChat(hit.id), iconButton("trash", t("Forget this message"), () => forgetTurn(hit.id, reload))];
    case "fact":
      return [sourceButton(hit), forgetButton(hit.text, `/facts/${hit.id}`, reload)];
    case "note":
      return el("a", { href: "#notes" }, t("Open"));
    case "document":
      return iconButton("documents", `${t("Open")}: ${hit.title}`, () => openDocument(hit.id, hit.page, hit.text));
    default:
      return memoryTools(hit, reload);
  }
}

async function memoryList(query, reload) {
  const list = el("ul.card.entries");
  const more = button(t("Show more"), () => showPage(), { look: "quiet" });
  let cursor = null;
  async function showPage() {
    const page = await get("/memories", { ...query, limit: PAGE, cursor });
    list.append(...page.items.map((memory) => memoryRow(memory, reload)));
    cursor = page.next;
    more.hidden = !cursor;
  }
  await showPage();
  const about =
    query.layer === "kzg"
      ? t("The short-term memory (KZG) keeps the gist of what mattered, for 7 to 30 days.")
      : t("The most important entries move into the long-term memory (LZG), where they fade slowly unless used.");
  return list.children.length ? [el("p.hint", about), list, more] : emptyState("memory", t("Nothing here yet"), about);
}

function memoryRow(memory, reload) {
  const { text, speaker, emotion, weight, at } = memory;
  const facts = [
    badge(speakerName(speaker)),
    at && el("span", shortDate(at)),
    emotion && emotion !== "neutral" ? emotionTag(emotion) : null,
    meter(t("Weight"), weight),
  ];
  return entry(el("p.text", text), facts, memoryTools(memory, reload));
}

function memoryTools(memory, reload) {
  const path = `/memories/${memory.id}`;
  const correct = (save = saving(path, memory)) =>
    formDialog({
      title: t("Correct this memory"),
      fields: [{ name: "text", label: t("Text"), type: "textarea", value: memory.text, required: true }],
      submit: (values) => save(values).then(reload),
    });
  return [sourceButton(memory), editButton(memory.text, () => correct()), forgetButton(memory.text, path, reload)];
}

async function profileList(character) {
  const profiles = await all("/profiles", { character });
  if (!profiles.length) {
    return emptyState("characters", t("No profiles yet"), t("They are written from the memories, at most once a day."));
  }
  const row = ({ aspect, text, built_at }) =>
    entry([el("h3", capitalised(term("aspect", aspect))), el("p.text", text)], shortDate(built_at));
  return ["user", "assistant"].map((subject) => {
    const own = profiles.filter((profile) => profile.subject === subject);
    return own.length > 0 && section(speakerName(subject), el("ul.card.entries", own.map(row)));
  });
}
