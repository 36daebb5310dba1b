// What the character wants.

import { characterPicker } from "../character-picker.js";
import { SECTORS, emotionTag } from "../feelings/emotions.js";
import { all, post } from "../lib/api.js";
import { badge, emptyState, meter } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { saving } from "../lib/editing.js";
import { t, term } from "../lib/language.js";
import { session } from "../lib/session.js";
import { addButton, deleteButton, editButton, entry, frame, loaded, section } from "./frame.js";

const HORIZONS = ["long", "mid", "short"];

export function goalsView(signal) {
  const { id: character, name } = session.character;
  const { element, reload } = loaded(async () => {
    const goals = await all("/goals", { character });
    if (!goals.length) {
      return emptyState("goals", t("No goals"), t("Goals form from what keeps coming up. You can also add one."));
    }
    return HORIZONS.map((horizon) => {
      const own = goals.filter((goal) => goal.horizon === horizon).sort((a, b) => b.motivation - a.motivation);
      return own.length > 0 && section(term("horizon", horizon), el("ul.card.entries", own.map(row)));
    });
  }, [["goals"], signal]);

  function row(goal) {
    return entry(
      el("p.text", goal.text),
      [emotionTag(goal.emotion), meter(t("Motivation"), goal.motivation), !goal.active && badge(t("faded"))],
      editButton(goal.text, () => edit(goal)),
      deleteButton(goal.text, `/goals/${goal.id}`, reload),
    );
  }

  function edit(goal) {
    const { text, emotion = "curiosity", horizon = "long", motivation = 0.6 } = goal ?? {};
    const emotions = [...SECTORS.flatMap((sector) => sector.emotions), "neutral"].map((each) => [
      each,
      term("emotion", each),
    ]);
    const horizons = HORIZONS.map((each) => [each, term("horizon", each)]);
    // Motivation fades by itself, so it is never expected to be as it was.
    const saveChanges = goal && saving(`/goals/${goal.id}`, { ...goal, motivation: undefined });
    function save(values) {
      const given = { ...values, motivation: Number(values.motivation) };
      return goal ? saveChanges(given) : post("/goals", { ...given, character });
    }
    formDialog({
      title: goal ? t("Edit goal") : t("New goal"),
      fields: [
        { name: "text", label: t("Goal"), type: "textarea", value: text, required: true },
        { name: "emotion", label: t("Feeling"), type: "select", options: emotions, value: emotion, half: true },
        { name: "horizon", label: t("Horizon"), type: "select", options: horizons, value: horizon, half: true },
        { name: "motivation", label: t("Motivation"), type: "range", min: 0, max: 1, step: 0.01, value: motivation },
      ],
      submit: (values) => save(values).then(reload),
    });
  }

  const lead = t("What {name} wants. A message that touches a goal colours the feeling and the reply.", { name });
  return frame(t("Goals"), lead, [characterPicker(), addButton(t("New goal"), () => edit(null))], element);
}
