// Importing a file, with its progress and report, and exporting everything.

import { ApiError, get, upload, urlOf } from "../lib/api.js";
import { button, problem } from "../lib/controls.js";
import { el, fill, uniqueId } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { fromServer, number, percent, t, term, termOr } from "../lib/language.js";
import { characterById, loadSession, session, unsent } from "../lib/session.js";
import { setting } from "./frame.js";
import { study } from "./study.js";

const LOOK_MS = 700;
const LARGEST_FILE_MB = 500;

export function files(signal) {
  const report = el(".import-report", { "aria-live": "polite" });
  const chooser = el("input", { type: "file", hidden: true, onchange: () => watched(() => send(chooser.files[0])) });
  const choose = button(t("Choose a file"), () => chooser.click(), { symbol: "upload" });
  const bar = el("progress", { max: 1, "aria-label": t("Progress") });
  const step = el("p", { "aria-live": "off" });
  const learn = el("input", { type: "checkbox", id: uniqueId() });
  const learning = el(
    ".field.switch",
    el("label", { for: learn.id }, t("Learn facts and people from a history")),
    learn,
    el("p.hint", t("The model reads it in the background, newest first. That can take hours, and can be stopped.")),
  );
  // A chat goes to its namesake, and a lorebook to the character that is open.
  const options = () => new URLSearchParams({ learn: learn.checked, otherwise: session.character.id });

  function showProgress(text, share) {
    bar.value = share;
    fill(step, `${text} ${percent(share)}`);
    if (!report.contains(bar)) fill(report, step, bar);
  }

  async function send(file) {
    chooser.value = "";
    // Of a zip, only the text in it counts.
    if (file.size > LARGEST_FILE_MB * 2 ** 20 && !/\.zip$/i.test(file.name)) {
      throw new ApiError(413, { message: t("A file can have at most {count} MB.", { count: LARGEST_FILE_MB }) });
    }
    const started = await upload(`/import?${options()}`, file, (share) =>
      showProgress(t("Sending {name}…", { name: file.name }), share),
    );
    unsent.set("import", started.id);
    await follow(started);
  }

  async function follow(state) {
    while (state.status === "running") {
      showProgress(t("Importing…"), state.progress);
      await new Promise((resume) => setTimeout(resume, LOOK_MS));
      if (signal.aborted) return;
      state = await get(`/imports/${state.id}`);
    }
    unsent.set("import", null);
    await loadSession(); // A card or an archive brings characters.
    fill(report, state.status === "failed" ? problem(fromServer(state, "broken_file")) : summary(state));
    if (learn.checked) report.append(study(state.character, signal));
  }

  async function watched(work) {
    choose.disabled = true;
    try {
      await work();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.status === 404) unsent.set("import", null);
      fill(report, problem(error.message));
    } finally {
      choose.disabled = false;
    }
  }

  const unfinished = unsent.get("import");
  if (unfinished) watched(() => get(`/imports/${unfinished}`).then(follow));

  const formats = t(
    "A calendar (.ics), a character card, a lorebook, a history from ChatGPT, Claude, Open WebUI or SillyTavern, or a Novaberg archive.",
  );
  const download = el("a.button", { href: urlOf("/export"), download: "" }, icon("download"), t("Download"));
  return [
    el("div", setting(t("Import"), formats, choose, chooser), el(".form.padded", learning), report),
    setting(t("Export"), t("All of your data as one JSON archive."), download),
  ];
}

/** An archive's own bookkeeping means nothing to a person. */
const isWorthTelling = ({ what }) => !/_sources$|^(?:writes|amendments|forgotten)$/.test(what);

function summary({ format, character, counts, changes, skipped }) {
  const isChat = ["chatgpt", "claude", "open_webui", "sillytavern"].includes(format);
  const count = ([name, amount]) => el("li", `${term("count", name)}: `, el("strong", number(amount)));
  const omission = ({ what, count, ...why }) =>
    el(
      "li",
      el("strong", `${number(count)} × ${termOr("skipped", what, t("Entry"))}`),
      `: ${fromServer(why, "skipped")}`,
    );
  const isNothingNew = !Object.values({ ...counts, ...changes }).some(Boolean);
  if (isNothingNew && skipped.some(({ cause }) => cause === "already_there"))
    return el("p.success", icon("check"), t("Everything in this file was there already."));
  return [
    el("p.success", icon("check"), t("Imported: {format}", { format: term("format", format) })),
    el(
      "ul.counts",
      Object.entries({ ...counts, ...changes })
        .filter(([name]) => termOr("count", name, null))
        .map(count),
    ),
    isChat && el("p", t("{name} remembers these chats now.", { name: characterById(character)?.name })),
    skipped.length > 0 && [el("h4", t("Skipped")), el("ul.skipped", skipped.filter(isWorthTelling).map(omission))],
  ];
}
