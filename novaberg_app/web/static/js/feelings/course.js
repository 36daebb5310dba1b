// Both streams over time: pleasant feelings above the line, unpleasant ones below, the stronger the further out.

import { el, svg } from "../lib/dom.js";
import { percent, t, term } from "../lib/language.js";
import { speakerName } from "../lib/session.js";
import { clockTime, dayOf, daysBetween, format, shortDate } from "../lib/time.js";
import { sectorOf } from "./emotions.js";

const [WIDTH, HEIGHT, MARGIN] = [300, 124, 8];
const LATEST_TURNS = 30;

const heightOf = ({ emotion, arousal }) => (sectorOf(emotion)?.valence ?? 0) * arousal;

/** `points` as GET /emotions gives them. With `byDay`, each day is one mark at its mean. */
export function course(points, byDay) {
  if (points.length < 2) return el("p.hint", t("After a few messages, the course of both feelings shows here."));
  const shown = byDay ? points : points.slice(-LATEST_TURNS);
  const marks = byDay ? dailyMarks(shown) : turnMarks(shown);
  const span = Math.max(...marks.map(({ position }) => position));
  const x = ({ position }) => (span ? MARGIN + (position / span) * (WIDTH - 2 * MARGIN) : WIDTH / 2);
  const y = ({ height }) => HEIGHT / 2 - height * (HEIGHT / 2 - 2 * MARGIN);

  function stream(speaker, look) {
    const own = marks.filter((mark) => mark.speaker === speaker);
    const bend = (mark, index) => {
      const middle = index && (x(own[index - 1]) + x(mark)) / 2;
      return `${index ? `C${middle},${y(own[index - 1])} ${middle},${y(mark)} ` : "M"}${x(mark)},${y(mark)}`;
    };
    const dots = own.map((mark) => svg("circle", { cx: x(mark), cy: y(mark), r: 3 }, svg("title", mark.title)));
    return svg(`g.${look}`, svg("path.line", { d: own.map(bend).join("") }), dots);
  }

  const inWords = marks.slice(-6).map(({ title }) => title);
  const picture = svg(
    "svg.course",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": inWords.join(". ") },
    svg("path.spoke", { d: `M0,${HEIGHT / 2}H${WIDTH}` }),
    svg("text", { x: 0, y: 10 }, t("pleasant")),
    svg("text", { x: 0, y: HEIGHT - 3 }, t("unpleasant")),
    stream("user", "user"),
    stream("assistant", "nova"),
  );
  const ends = [shown[0].at, shown.at(-1).at];
  const label = dayOf(ends[0]) === dayOf(ends[1]) ? clockTime : (at) => format(at, { day: "numeric", month: "short" });
  return [
    picture,
    el(
      "p.course-ends",
      ends.map((at) => el("span", label(at))),
    ),
  ];
}

function turnMarks(points) {
  return points.map((point, position) => ({
    position,
    speaker: point.speaker,
    height: heightOf(point),
    title: `${speakerName(point.speaker)}, ${clockTime(point.at)}: ${term("emotion", point.emotion)} ${percent(point.arousal)}`,
  }));
}

function dailyMarks(points) {
  const days = new Map();
  const inOrder = points.toSorted((one, other) => one.at.localeCompare(other.at));
  for (const point of inOrder) {
    const key = `${dayOf(point.at)} ${point.speaker}`;
    days
      .set(key, days.get(key) ?? [])
      .get(key)
      .push(point);
  }
  return [...days.values()].map((own) => {
    const [{ at, speaker }] = own;
    const height = own.reduce((sum, point) => sum + heightOf(point), 0) / own.length;
    const title = `${speakerName(speaker)}, ${shortDate(at)}: ${percent(Math.abs(height))} ${height < 0 ? t("unpleasant") : t("pleasant")}`;
    return { position: daysBetween(inOrder[0].at, at), speaker, height, title };
  });
}
