// Background work that was given up.

import { post } from "../lib/api.js";
import { button, problem } from "../lib/controls.js";
import { el } from "../lib/dom.js";
import { fromServer, t, term } from "../lib/language.js";
import { clockTime, shortDate } from "../lib/time.js";

export function failedJob({ id, node, created_at, ...job }, afterwards) {
  const when = `${shortDate(created_at)}, ${clockTime(created_at)}`;
  return problem(
    [el("strong", t("{node} failed on {when}.", { node: term("node", node), when })), el("p", fromServer(job))],
    button(t("Try again"), () => post(`/jobs/${id}/retry`).then(afterwards), { symbol: "repeat" }),
  );
}
