// The people, pets and places that a character knows: who they are, what is known, and what happened lately.

import { all, get, patch, post, remove } from "../lib/api.js";
import { badge, emptyState, iconButton } from "../lib/controls.js";
import { confirmDialog, formDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { capitalised, t, term, termsOf } from "../lib/language.js";
import { shortDate } from "../lib/time.js";
import { factRow } from "./facts.js";
import { editButton } from "./frame.js";
import { sourceButton } from "./memory-tools.js";

const KINDS = ["person", "pet", "place"];

export async function peopleList(character, reload) {
  const people = await all("/people", { character });
  if (!people.length) {
    const advice = t("They appear here when you tell of them. Try this in the chat:");
    return emptyState("characters", t("Nobody yet"), advice, t("My sister Ida lives in Kiel."));
  }
  people.sort((one, other) => KINDS.indexOf(one.kind) - KINDS.indexOf(other.kind));
  return el(
    "ul.tiles.people",
    people.map((person) => tile(person, people, character, reload)),
  );
}

const nameOf = ({ name }) => capitalised(term("relation", name));

function tile(person, people, character, reload) {
  const { kind, relation, of, other_names, facts, lately } = person;
  const name = nameOf(person);
  const pathOf = (more = "") => `/people/${person.id}${more}?${new URLSearchParams({ character })}`;
  const others = people.filter((each) => each !== person && (each.kind === "place") === (kind === "place"));
  const role = relation && capitalised(term(kind === "place" ? "place" : "relation", relation));
  const known = facts.filter((fact) => fact.attribute !== relation && kind !== "place");
  const mention = ({ at, text, turn_id }) =>
    el(
      "li.entry",
      el(".entry-main", el("p.text.clamped", text), el(".facts", shortDate(at))),
      el(".tools", sourceButton({ turn_ids: [turn_id] })),
    );
  return el(
    "li.card.tile.person",
    el(
      ".tile-head",
      el("h2", name),
      kind !== "place" && editButton(name, () => correct(person, pathOf(), reload)),
      others.length > 0 &&
        iconButton("split", t("Merge: {name}", { name }), () => merge(person, others, pathOf("/merge"), reload)),
      iconButton("trash", `${t("Forget")}: ${name}`, () => forget(name, pathOf, reload)),
    ),
    el(
      ".facts",
      role && badge(of === "user" ? role : t("{role} of {name}", { role, name: of })),
      other_names.length > 0 && t("also called {names}", { names: other_names.join(", ") }),
    ),
    known.length > 0 &&
      el(
        "ul.entries",
        known.map((fact) => factRow(fact, reload)),
      ),
    lately.length > 0 && el("details", el("summary", t("Lately")), el("ul.entries", lately.map(mention))),
  );
}

function correct(person, path, reload) {
  const options = [["", "–"], ...termsOf("relation").map(([value, label]) => [value, capitalised(label)])];
  formDialog({
    title: t("Who is this?"),
    fields: [
      { name: "name", label: t("Name"), value: person.name, required: true, maxlength: 200 },
      { name: "relation", label: t("Relation"), type: "select", options, value: person.relation ?? "" },
    ],
    submit: ({ name, relation }) =>
      patch(path, { name, ...(relation && relation !== person.relation && { relation }) }).then(reload),
  });
}

async function forget(name, pathOf, reload) {
  const { facts, turns } = await get(pathOf("/traces"));
  const listed = (heading, texts) =>
    texts.length > 0 && [el("span.consequence", heading), texts.map((text) => el("q.going", text))];
  const [known, said] = [facts.map((fact) => fact.text), turns.map((turn) => turn.content)];
  const goes = [
    listed(t("These facts are deleted:"), known),
    listed(t("These messages stay in the chat, but are no longer recalled:"), said),
  ];
  confirmDialog(t("Forget {name}?", { name }), goes, t("Forget"), () => remove(pathOf()).then(reload));
}

function merge(person, others, path, reload) {
  const options = others.map((each) => [each.id, nameOf(each)]);
  formDialog({
    title: t("Merge two that are one"),
    fields: [{ name: "into", label: t("{name} is the same as", { name: nameOf(person) }), type: "select", options }],
    label: t("Merge"),
    submit: (values) => post(path, values).then(reload),
  });
}
