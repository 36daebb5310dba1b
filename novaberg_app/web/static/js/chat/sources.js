// What a reply rests on: the documents, pages and tools that she read, and what she took from memory.

import { openDocument } from "../lib/documents.js";
import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { t } from "../lib/language.js";
import { shortDate } from "../lib/time.js";

export function sources({ answer }) {
  const hits = answer?.sources ?? [];
  const place = ({ id, page }) => `${id}/${page}`;
  const read = hits.filter((hit, at) => hit.title && hits.findIndex((each) => place(each) === place(hit)) === at);
  const remembered = hits.filter(({ title }) => !title);
  const row = ({ at, text }) => el("li", el("time", shortDate(at)), " ", el("q", text));
  const label = t("Sources: {count}", { count: remembered.length });
  return [
    read.length > 0 && el(".chips.cited", { role: "group", "aria-label": t("Sources") }, read.map(citation)),
    remembered.length > 0 && el("details.sources", el("summary", label), el("ul", remembered.map(row))),
  ];
}

/** The documents that a message was sent with. */
export function attached({ attachments = [] }) {
  const chip = (id) => documentChip(t("Document"), () => openDocument(id));
  return attachments.length > 0 && el(".chips", attachments.map(chip));
}

function citation({ kind, id, title, page, url, text }) {
  if (kind === "document")
    return documentChip(t("{title}, page {page}", { title, page }), () => openDocument(id, page, text));
  if (!URL.canParse(url) || !/^https?:/i.test(url)) return el("span.chip", icon("tools"), title);
  const link = { href: url, title: url, target: "_blank", rel: "noopener noreferrer" };
  return el("a.chip", link, icon("globe"), el("span", title), el("span.hint", new URL(url).hostname));
}

function documentChip(label, onclick) {
  return el("button.chip", { type: "button", onclick }, icon("documents"), el("span", label));
}
