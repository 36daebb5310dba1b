// Notes and lists.

import { all, get, patch, post } from "../lib/api.js";
import { emptyState, iconButton } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el, fill } from "../lib/dom.js";
import { saving } from "../lib/editing.js";
import { t } from "../lib/language.js";
import { addButton, deleteButton, editButton, frame, loaded } from "./frame.js";

export function notesView(signal) {
  const { element, reload } = loaded(async () => {
    const notes = await all("/notes");
    if (notes.length)
      return el(
        "ul.tiles.notes",
        notes.map((note) => tile(note, reload)),
      );
    const example = t("Put milk and bread on my shopping list.");
    return emptyState("notes", t("No notes yet"), t("Add one here, or say in the chat:"), example);
  }, [["notes"], signal]);
  const add = addButton(t("New note"), () => edit(null, reload));
  return frame(t("Notes"), t("Notes and lists, from the chat or from here."), add, element);
}

function tile(note, reload) {
  const path = `/notes/${note.id}`;
  const list = el("ul.items");
  let queue = Promise.resolve();
  let waiting = 0;

  /** The API replaces the whole list, so each change starts from a fresh copy and waits for the one before. */
  function change(apply) {
    waiting += 1;
    const saved = queue.then(() => replaceItems(apply));
    queue = saved.catch(() => {}).then(() => (waiting -= 1) === 0 && draw());
    // A promise of its own, so that a failure which nobody awaits is shown.
    return saved.then();
  }

  async function replaceItems(apply) {
    const { items } = await get(path);
    note = await patch(path, { items: apply(items), expected: { items } }).catch((error) =>
      error.code === "stale" ? replaceItems(apply) : Promise.reject(error),
    );
    return note;
  }

  function itemRow({ text, done }, index) {
    // Two items may have the same words; the place among them tells which is meant.
    const among = (items) => items.filter((item) => item.text === text);
    const place = among(note.items.slice(0, index)).length;
    const tick = ({ target: { checked } }) =>
      change((items) => items.map((item) => (item === among(items)[place] ? { text, done: checked } : item)));
    const drop = () => change((items) => items.filter((item) => item !== among(items)[place]));
    const box = el("input", { type: "checkbox", checked: done, onchange: tick, "data-key": `${note.id}-${index}` });
    const reword = () =>
      formDialog({
        title: t("Reword the item"),
        fields: [{ name: "text", label: t("Text"), value: text, required: true }],
        submit: (values) =>
          change((items) => {
            // Another device may have reworded or removed it meanwhile.
            const at = items.indexOf(among(items)[place]);
            return at < 0 ? [...items, { done, ...values }] : items.with(at, { ...items[at], ...values });
          }),
      });
    const tools = [editButton(text, reword), iconButton("close", t("Remove: {text}", { text }), drop)];
    return el("li", el("label", box, el("span", text)), tools);
  }

  function onsubmit(event) {
    event.preventDefault();
    const text = field.value.trim();
    field.value = "";
    if (!text) return;
    change((items) => [...items, { text, done: false }]).catch((error) => {
      field.value ||= text;
      throw error;
    });
  }

  const draw = () => fill(list, note.items.map(itemRow));
  const label = t("Add an item to {title}", { title: note.title });
  const field = el("input", {
    placeholder: t("Add an item"),
    "aria-label": label,
    enterkeyhint: "done",
    "data-key": note.id,
  });
  return el(
    "li.card.tile",
    el(
      ".tile-head",
      el("h2", note.title),
      editButton(note.title, () => edit(note, reload)),
      deleteButton(note.title, path, reload),
    ),
    note.text ? el("p.text", note.text) : null,
    draw(),
    el("form.add-item", { onsubmit }, field),
  );
}

function edit(note, reload) {
  const save = note && saving(`/notes/${note.id}`, note);
  function create({ items, ...words }) {
    const lines = items.split("\n").map((line) => line.trim());
    return post("/notes", { ...words, items: lines.filter(Boolean).map((text) => ({ text })) });
  }
  formDialog({
    title: note ? t("Edit note") : t("New note"),
    fields: [
      { name: "title", label: t("Title"), value: note?.title, required: true },
      { name: "text", label: t("Text"), type: "textarea", rows: note ? 8 : 3, value: note?.text },
      !note && { name: "items", label: t("Items"), type: "textarea", hint: t("One on each line.") },
    ],
    submit: (values) => (note ? save(values) : create(values)).then(reload),
  });
}
