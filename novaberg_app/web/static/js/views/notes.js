// Notes and lists.

import { all, get, patch, post, remove } from "../lib/api.js";
import { button, emptyState, iconButton } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el, fill } from "../lib/dom.js";
import { saving } from "../lib/editing.js";
import { locale, t } from "../lib/language.js";
import { addButton, deleteButton, editButton, frame, loaded } from "./frame.js";
import { askForCode } from "./joining.js";
import { leaveButton, openSharing } from "./sharing.js";

export function notesView(signal) {
  const { element, reload } = loaded(async () => {
    const notes = await all("/notes");
    if (notes.length)
      return el(
        "ul.tiles.notes",
        notes.map((note) => tile(note, notes, reload)),
      );
    const example = t("Put milk and bread on my shopping list.");
    return emptyState("notes", t("No notes yet"), t("Add one here, or say in the chat:"), example);
  }, [["notes"], signal]);
  const add = addButton(t("New note"), () => edit(null, reload));
  const join = button(t("Join"), () => askForCode(reload), { symbol: "characters" });
  return frame(t("Notes"), t("Notes and lists, from the chat or from here."), [add, join], element);
}

function tile(note, notes, reload) {
  const path = `/notes/${note.id}`;
  const list = el("ul.items");
  let queue = Promise.resolve();
  let waiting = 0;

  /** Each change waits for the one before, so that they arrive in the order in which they were made. */
  function change(send) {
    waiting += 1;
    const saved = queue.then(send);
    queue = saved.catch(() => {}).then(refresh);
    // A promise of its own, so that a failure which nobody awaits is shown.
    return saved.then();
  }

  async function refresh() {
    if (waiting === 1) note = await get(path).catch(() => note);
    if ((waiting -= 1) === 0) draw();
  }

  function itemRow({ id, text, done, added_by }) {
    const item = `${path}/items/${id}`;
    const tick = ({ target: { checked } }) => change(() => patch(item, { done: checked }));
    const drop = () => change(() => remove(item).catch(ifGone(() => null)));
    const box = el("input", { type: "checkbox", checked: done, onchange: tick, "data-key": id });
    const reword = () =>
      formDialog({
        title: t("Reword the item"),
        fields: [{ name: "text", label: t("Text"), value: text, required: true }],
        // Somebody may have removed it meanwhile, and what was typed is kept all the same.
        submit: (values) => change(() => patch(item, values).catch(ifGone(() => post(`${path}/items`, values)))),
      });
    const author = added_by && !added_by.you && el("small.author", added_by.name);
    const tools = [editButton(text, reword), iconButton("close", t("Remove: {text}", { text }), drop)];
    return el("li", el("label", box, el("span", text)), author, tools);
  }

  function onsubmit(event) {
    event.preventDefault();
    const text = field.value.trim();
    field.value = "";
    if (!text) return;
    change(() => post(`${path}/items`, { text })).catch((error) => {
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
  const names = note.members.filter(({ you }) => !you).map(({ name }) => name);
  const share = () => openSharing(note, notes.length > 1, reload);
  return el(
    "li.card.tile",
    el(
      ".tile-head",
      el("h2", note.title),
      iconButton("characters", t("Share: {title}", { title: note.title }), share, `share-${note.id}`),
      editButton(note.title, () => edit(note, reload)),
      names.length ? leaveButton(note, reload) : deleteButton(note.title, path, reload),
    ),
    names.length > 0 && el("p.hint.shared-with", t("Shared with {names}", { names: listed(names) })),
    note.text ? el("p.text", note.text) : null,
    draw(),
    el("form.add-item", { onsubmit }, field),
  );
}

function ifGone(instead) {
  return (error) => (error.code === "item_gone" ? instead() : Promise.reject(error));
}

function listed(names) {
  return new Intl.ListFormat(locale()).format(names);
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
