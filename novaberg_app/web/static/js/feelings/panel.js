// The feelings of both, as of the last reply, for as long as that conversation lasts.

import { get } from "../lib/api.js";
import { segments } from "../lib/controls.js";
import { el, fill } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { capitalised, t, term } from "../lib/language.js";
import { session } from "../lib/session.js";
import { CONVERSATION_GAP_MS, addDays, today } from "../lib/time.js";
import { causes } from "./causes.js";
import { course } from "./course.js";
import { Radar } from "./radar.js";

const DIRECTION_ICONS = {
  escalation: "rising",
  blossoming: "rising",
  recovery: "rising",
  stabilising: "rising",
  cooling: "falling",
  dip: "falling",
  crash: "falling",
  spiral: "falling",
};

export class FeelingsPanel {
  #radar = new Radar();
  #legend = el(".legend");
  #conflict = el(".conflict", { hidden: true });
  #causes = el("div");
  #course = el("div");
  #points = [];
  /** How many days the course covers; 0 is the latest turns. */
  #days = 0;
  #shownFor = null;

  constructor() {
    const { name } = session.character;
    const explanation = t("your feeling pulls against the mood that {name} was in.", { name });
    fill(this.#conflict, icon("split"), el("p", el("strong", t("Mixed feelings")), ": ", explanation));
    const ranges = [
      [0, t("Latest")],
      [7, t("Week")],
      [30, t("Month")],
    ];
    const range = segments(t("Period"), ranges, 0, (days) => {
      this.#days = days;
      this.#drawCourse();
    });
    this.element = el(
      ".feelings",
      el("section", el("h2", t("Right now")), this.#radar.element, this.#legend, this.#conflict),
      el("section", el("h2", t("Why {name} feels this", { name })), this.#causes),
      el("section", el(".section-head", el("h2", t("Over time")), range), this.#course),
      this.#radar.table,
    );
  }

  async show(conversation) {
    const shownFor = conversation.turns.filter((turn) => turn.reading || turn.answer).slice(-4);
    const key =
      shownFor.map((turn) => `${turn.id}/${Boolean(turn.reading)}`).join() + Boolean(conversation.freshAnswer);
    if (key === this.#shownFor) return;
    this.#shownFor = key;
    if (conversation.freshAnswer) this.#drawStreams(conversation.freshAnswer);
    const { character } = conversation;
    const since = new Date(Date.now() - CONVERSATION_GAP_MS).toISOString();
    const asked = [
      get("/emotions", { character }),
      !conversation.freshAnswer && get("/emotions", { character, from: since }),
    ];
    const [emotions, now] = await Promise.all(asked).catch(() => []);
    if (key !== this.#shownFor) return;
    if (!emotions) {
      this.#shownFor = null;
      return;
    }
    if (now) this.#drawStreams(now);
    this.#points = emotions.points;
    this.#drawCourse();
  }

  #drawStreams(answer) {
    const { user, nova } = answer;
    this.#radar.show(user, nova);
    fill(this.#legend, legendOf("user", t("You"), user), legendOf("nova", session.character.name, nova));
    this.#conflict.hidden = !nova.conflict;
    fill(this.#causes, causes(answer));
  }

  #drawCourse() {
    const first = addDays(today(), 1 - this.#days);
    const points = this.#days ? this.#points.filter(({ at }) => at >= first) : this.#points;
    fill(this.#course, course(points, this.#days > 0));
  }
}

function legendOf(who, name, { emotion, direction }) {
  return el(
    `.speaker.${who}`,
    el("p.name", name),
    el("p.feeling", capitalised(term("emotion", emotion))),
    el("p.direction", icon(DIRECTION_ICONS[direction] ?? "level"), term("direction", direction)),
  );
}
