// Line icons on a 24-unit grid.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  agenda: "M6 5h12q2 0 2 2v11q0 2-2 2H6q-2 0-2-2V7q0-2 2-2zM4 10h16M8 3v4M16 3v4",
  alert: "M12 4 21 20H3zM12 10v4.5M12 17.3v.2",
  bell: "M5 17q2-2 2-7a5 5 0 0 1 10 0q0 5 2 7zM10 20.5h4",
  camera: `M5 8h3l1.5-2.5h5L16 8h3q1.5 0 1.5 1.5v8Q20.5 19 19 19H5q-1.5 0-1.5-1.5v-8Q3.5 8 5 8z${ring(12, 13, 3.2)}`,
  characters: `${ring(9, 8.5, 3.5)}M3 20q.5-5 6-5t6 5M16 5.3a3.4 3.4 0 0 1 0 6.4M18 15.3q2.7 1 3 4.7`,
  chat: "M7 4h10q4 0 4 4v5q0 4-4 4h-6l-5 4v-4.2Q3 16.4 3 13V8q0-4 4-4z",
  check: "m5 12.5 4.5 4.5L19 7",
  clip: "M18 8v8a5.5 5.5 0 0 1-11 0V7a3.5 3.5 0 0 1 7 0v9a1.5 1.5 0 0 1-3 0V8",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M10 9h9q1 0 1 1v9q0 1-1 1h-9q-1 0-1-1v-9q0-1 1-1zM5 15q-1 0-1-1V5q0-1 1-1h9q1 0 1 1",
  directives: "M12 3v2M12 12v9M5 5h12l3 3.5-3 3.5H5zM9 21h6",
  documents: "M7 3.5h7l4.5 4.5v11q0 1.5-1.5 1.5H7q-1.5 0-1.5-1.5V5Q5.5 3.5 7 3.5zM13.5 3.5v5h5M9 13h6M9 16.5h6",
  down: "M12 5v14M6 13l6 6 6-6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  edit: "M4 20l1-4.5L16 4.5q1-1 2 0L19.5 6q1 1 0 2l-11 11zM14 6.5l3.5 3.5",
  falling: "M5 7l14 10M19 10v7h-7",
  globe: `${ring(12, 12, 8.5)}M3.5 12h17M12 3.5q-7 8.5 0 17q7-8.5 0-17`,
  goals: `${ring(12, 12, 8.5)}${ring(12, 12, 4.5)}M12 11.9v.2`,
  heart: "M12 20C4 15 2.5 10.5 4.2 7.5S10 4.5 12 8c2-3.5 6.1-3.5 7.8-.5S20 15 12 20z",
  info: `${ring(12, 12, 8.5)}M12 11v5M12 7.9v.2`,
  key: `${ring(8, 15.5, 4)}M11 12.5 19.5 4M16 7.5l3 3`,
  left: "m14.5 6-6 6 6 6",
  level: "M4 12h15M14 7l5 5-5 5",
  memory: "M12 7q-3-2.5-8.5-2v13Q9 17.5 12 20q3-2.5 8.5-2V5Q15 4.5 12 7v13",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  more: `${ring(5.5, 12, 1)}${ring(12, 12, 1)}${ring(18.5, 12, 1)}`,
  notes: "m4 6.5 1.5 1.5 3-3M12 6.5h8M4 13l1.5 1.5 3-3M12 13h8M5 19.5h2M12 19.5h8",
  pin: "M9 4h6l-.5 6 3.5 4H6l3.5-4zM12 14v6.5",
  plus: "M12 5v14M5 12h14",
  quote: "M5 6h14M5 12h14M5 18h8",
  repeat: "M19.5 12a7.5 7.5 0 1 1-2.4-5.5L20 9M20 4v5h-5",
  right: "m9.5 6 6 6-6 6",
  rising: "M5 17 19 7M12 7h7v7",
  search: `${ring(11, 11, 6.5)}m11.2 4.7L20.5 20.5`,
  send: "M12 19V5M6 11l6-6 6 6",
  settings: `M4 7h8M17 7h3M4 17h3M12 17h8${ring(14.5, 7, 2.5)}${ring(9.5, 17, 2.5)}`,
  spark: "M12 3q1 8 9 9-8 1-9 9-1-8-9-9 8-1 9-9z",
  speaker: "M4 9.5h3.5L12 5.5v13l-4.5-4H4zM15.5 9q2 3 0 6M18 6.5q4 5.5 0 11",
  split: "M12 21v-8L6 6M12 13l6-7M5.5 10V5.5H10M18.5 10V5.5H14",
  stop: "M7.5 7.5h9v9h-9z",
  tools: "M9 3v5M15 3v5M6.5 8h11v3.5a5.5 5.5 0 0 1-11 0zM12 17v4",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  upload: "M12 16V5M7.5 9 12 4.5 16.5 9M5 20h14",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
