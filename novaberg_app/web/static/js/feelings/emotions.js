// The ring of emotions, and the two marks that stand for one of them.

import { el } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { term } from "../lib/language.js";

/** In ring order, with the valence and the two emotions of each. */
export const SECTORS = [
  { name: "joy", valence: 1, emotions: ["enthusiasm", "joy"] },
  { name: "trust", valence: 1, emotions: ["gratitude", "contentment"] },
  { name: "fear", valence: -1, emotions: ["stress", "insecurity"] },
  { name: "surprise", valence: 0, emotions: ["surprise", "puzzlement"] },
  { name: "sadness", valence: -1, emotions: ["despair", "sadness"] },
  { name: "disappointment", valence: -1, emotions: ["frustration", "disappointment"] },
  { name: "anger", valence: -1, emotions: ["rage", "annoyance"] },
  { name: "anticipation", valence: 1, emotions: ["hope", "curiosity"] },
];

export function sectorOf(emotion) {
  return SECTORS.find(({ emotions }) => emotions.includes(emotion));
}

export function emotionTag(emotion) {
  return el("span.emotion", { "data-sector": sectorOf(emotion)?.name }, term("emotion", emotion));
}

/** The character's face: a light in the colour of the feeling. */
export function orb(emotion) {
  return el("span.orb", { "data-sector": sectorOf(emotion)?.name }, icon("spark"));
}
