// The user's documents, and the research that runs in the background.

import { ApiError, all, patch } from "../lib/api.js";
import { badge, emptyState, iconButton } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { acceptFiles, fileChooser, openDocument, sendDocument } from "../lib/documents.js";
import { el } from "../lib/dom.js";
import { fromServer, percent, t, term } from "../lib/language.js";
import { shortDate } from "../lib/time.js";
import { toast } from "../lib/toast.js";
import { addButton, deleteButton, editButton, entry, frame, loaded, section } from "./frame.js";

const LOOKS = { done: "good", running: "warm", failed: "bad" };

export function documentsView(signal) {
  const sending = el("div", { "aria-live": "polite" });
  const { element, reload } = loaded(async () => {
    const [documents, research] = await Promise.all([all("/documents"), all("/research")]);
    const advice = t("Add a PDF, a Word or text file, or a photo of a letter. Then ask in the chat:");
    const list = (rows, row) => el("ul.card.entries", rows.map(row));
    return [
      documents.length
        ? list(documents, (each) => documentRow(each, reload))
        : emptyState("documents", t("No documents"), advice, t("What do I need to do?")),
      research.length > 0 &&
        section(
          t("Research"),
          list(research, (each) => researchRow(each, reload)),
        ),
    ];
  }, [["documents", "research"], signal]);

  async function add(file) {
    const bar = el("progress", { max: 1, value: 0, "aria-label": t("Progress") });
    const line = sending.appendChild(el("p.under-way", t("Sending {name}…", { name: file.name }), bar));
    try {
      await sendDocument(file, (share) => (bar.value = share));
      await reload();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      toast(`${file.name}: ${error.message}`, { problem: true });
    } finally {
      line.remove();
    }
  }
  const addAll = (files) => Promise.all(files.map(add));
  const chooser = fileChooser(addAll);
  const actions = [addButton(t("Add a document"), () => chooser.click()), chooser];
  const lead = t("What you have given her to read. Questions in the chat find these by themselves.");
  return acceptFiles(frame(t("Documents"), lead, actions, sending, element), addAll);
}

function progressOf({ status, progress }) {
  if (status !== "running") return null;
  return el("p.under-way", el("progress", { max: 1, value: progress, "aria-label": t("Progress") }), percent(progress));
}

function documentRow(document, reload) {
  const { id, title, pages, status, error, created_at } = document;
  const rename = () =>
    formDialog({
      title: t("Rename"),
      fields: [{ name: "title", label: t("Title"), value: title, required: true, maxlength: 200 }],
      submit: (values) => patch(`/documents/${id}`, values).then(reload),
    });
  const consequence = t("The file and its text go for good.");
  return entry(
    [el("p.text", title), error && el("p.hint.bad", fromServer(document)), progressOf(document)],
    [
      status !== "done" && badge(term("work", status), LOOKS[status]),
      el("span", t("Pages: {pages}", { pages })),
      el("span", shortDate(created_at)),
    ],
    iconButton("memory", `${t("Open")}: ${title}`, () => openDocument(id), `open-${id}`),
    editButton(title, rename),
    deleteButton(title, `/documents/${id}`, reload, { consequence }),
  );
}

function researchRow(research, reload) {
  const { id, question, status, queries, note_id, created_at } = research;
  const searched = queries.length > 0 && el("p.hint", t("Searches: {queries}", { queries: queries.join(" · ") }));
  return entry(
    [el("p.text.clamped", question), searched, progressOf(research)],
    [
      badge(term("work", status), LOOKS[status]),
      el("span", shortDate(created_at)),
      note_id && el("a", { href: "#notes" }, term("kind", "note")),
    ],
    deleteButton(question, `/research/${id}`, reload, { verb: status === "running" ? t("Stop") : t("Remove") }),
  );
}
