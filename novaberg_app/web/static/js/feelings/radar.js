// Both streams on one radar. A table with the same numbers stands in for it.

import { el, fill, svg } from "../lib/dom.js";
import { capitalised, percent, t, term } from "../lib/language.js";
import { session } from "../lib/session.js";
import { SECTORS } from "./emotions.js";

// Zero is the rim of a hub, not the centre, so that a single feeling still has a shape.
const INNER = 20;
const OUTER = 100;
const FAINTEST = 0.03;
const MOVE_MS = 700;

export class Radar {
  #shapes = { user: svg("g.stream.user"), nova: svg("g.stream.nova") };
  #shown = { user: SECTORS.map(() => 0), nova: SECTORS.map(() => 0) };
  #frame = 0;
  #numbers = el("table.sectors");

  constructor() {
    const frame = { viewBox: "-170 -130 340 262", role: "img", "aria-label": t("Radar of both feelings") };
    const hub = svg("circle.hub", { r: INNER + 1 });
    this.element = svg("svg.radar", frame, grid(), Object.values(this.#shapes), hub);
    this.table = el("details.numbers", el("summary", t("The radar in numbers")), this.#numbers);
    this.#draw(this.#shown);
  }

  show(user, nova) {
    const values = ({ sectors }) => SECTORS.map(({ name }) => sectors[name]);
    this.#moveTo({ user: values(user), nova: values(nova) });
    const names = {
      yours: term("emotion", user.emotion),
      name: session.character.name,
      theirs: term("emotion", nova.emotion),
    };
    this.element.setAttribute("aria-label", t("Radar of both feelings. You: {yours}. {name}: {theirs}.", names));
    const row = ({ name }) =>
      el(
        "tr",
        el("th", { scope: "row" }, capitalised(term("sector", name))),
        [user, nova].map(({ sectors }) => el("td", percent(sectors[name]))),
      );
    const head = [t("Sector"), t("You"), session.character.name].map((title) => el("th", title));
    fill(this.#numbers, el("thead", el("tr", head)), el("tbody", SECTORS.map(row)));
  }

  #moveTo(target) {
    const start = this.#shown;
    const began = performance.now();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const step = () => {
      const done = still ? 1 : Math.min(1, (performance.now() - began) / MOVE_MS);
      const between = (who) => start[who].map((value, index) => mix(value, target[who][index], 1 - (1 - done) ** 3));
      this.#draw({ user: between("user"), nova: between("nova") });
      if (done < 1) this.#frame = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.#frame);
    step();
  }

  #draw(values) {
    this.#shown = values;
    for (const [who, group] of Object.entries(this.#shapes)) fill(group, shape(values[who]));
  }
}

const mix = (from, to, share) => from + (to - from) * share;
const radiusOf = (value) => mix(INNER, OUTER, value);

/** `position` counts sectors, clockwise from the top. */
function pointAt(position, radius) {
  const angle = (position / SECTORS.length) * 2 * Math.PI;
  return [radius * Math.sin(angle), -radius * Math.cos(angle)].map((part) => Number(part.toFixed(1)));
}

function shape(values) {
  const corners = values.map((value, index) => pointAt(index, radiusOf(value)));
  const marks = corners.filter((_, index) => values[index] >= FAINTEST);
  return [svg("path", { d: `M${corners.join("L")}Z` }), marks.map(([cx, cy]) => svg("circle", { cx, cy, r: 3.5 }))];
}

function grid() {
  const rings = [1, 0.75, 0.5, 0.25].map((value) => svg("circle.ring", { r: radiusOf(value) }));
  const sectors = SECTORS.map(({ name }, index) => {
    const [x, y] = pointAt(index, OUTER + 12);
    const anchor = x === 0 ? "middle" : x > 0 ? "start" : "end";
    const rim = `M${pointAt(index - 0.44, OUTER + 3)}A${OUTER + 3} ${OUTER + 3} 0 0 1 ${pointAt(index + 0.44, OUTER + 3)}`;
    return svg(
      "g",
      { "data-sector": name },
      svg("path.spoke", { d: `M${pointAt(index, INNER)}L${pointAt(index, OUTER)}` }),
      svg("path.rim", { d: rim }),
      svg("text", { x, y: y * 1.05 + 4, "text-anchor": anchor }, capitalised(term("sector", name))),
    );
  });
  return [rings, sectors];
}
