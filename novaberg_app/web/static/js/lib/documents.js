// Adding a document, and showing one of its pages with a passage marked.

import { ApiError, get, upload, urlOf } from "./api.js";
import { iconButton, problem } from "./controls.js";
import { openDialog } from "./dialog.js";
import { el, fill } from "./dom.js";
import { t } from "./language.js";

const LARGEST_MB = 100;

export function sendDocument(file, onProgress) {
  if (file.size <= LARGEST_MB * 2 ** 20) return upload("/documents", file, onProgress);
  return Promise.reject(new ApiError(413, { message: t("A file can have at most {count} MB.", { count: LARGEST_MB }) }));
}

/** A hidden field that hands the chosen files to `take`. With `camera`, a phone opens that. */
export function fileChooser(take, camera = false) {
  const onchange = () => {
    take([...chooser.files]);
    chooser.value = "";
  };
  const kind = camera ? { accept: "image/*", capture: "environment" } : { multiple: true };
  const chooser = el("input", { type: "file", hidden: true, onchange, ...kind });
  return chooser;
}

/** Hand `take` the files that are dropped on the element, or pasted in it. */
export function acceptFiles(element, take) {
  const hasFiles = ({ dataTransfer }) => dataTransfer.types.includes("Files");
  element.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    element.classList.add("dropping");
  });
  element.addEventListener("dragleave", () => element.classList.remove("dropping"));
  element.addEventListener("drop", (event) => {
    element.classList.remove("dropping");
    if (!hasFiles(event)) return;
    event.preventDefault();
    take([...event.dataTransfer.files]);
  });
  element.addEventListener("paste", (event) => {
    // Text that is copied from an office program comes with a picture of itself.
    const { files, types } = event.clipboardData;
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    take([...files]);
  });
  return element;
}

export async function openDocument(id, first = 1, passage = "") {
  const { title, pages } = await get(`/documents/${id}`);
  const [sheet, turning] = [el(".sheet"), el(".turning")];
  const original = el("a", { href: urlOf(`/documents/${id}/file`), download: "" }, t("Download the file"));

  async function show(number) {
    const turn = (symbol, label, to) =>
      Object.assign(
        iconButton(symbol, label, () => show(to), symbol),
        { disabled: to < 1 || to > pages },
      );
    const place = el("span", t("Page {number} of {pages}", { number, pages }));
    fill(turning, turn("left", t("Previous page"), number - 1), place, turn("right", t("Next page"), number + 1));
    try {
      const { text } = await get(`/documents/${id}/pages/${number}`);
      fill(sheet, marked(text, number === first ? passage : ""));
      (sheet.querySelector("mark") ?? turning).scrollIntoView({ block: "center" });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      fill(sheet, problem(t("This page has not been read yet.")));
    }
  }
  openDialog(title, turning, sheet, el("p.hint", original));
  await show(first);
}

/** A passage may have lost a sentence on its way into the prompt, so its two ends are looked for. */
function marked(text, passage) {
  const start = passage ? text.indexOf(passage.slice(0, 40)) : -1;
  if (start < 0) return text;
  const tail = passage.slice(-40);
  const last = text.indexOf(tail, start + Math.max(passage.length - tail.length, 0));
  const end = last < 0 ? start + passage.length : last + tail.length;
  return [text.slice(0, start), el("mark", text.slice(start, end)), text.slice(end)];
}
