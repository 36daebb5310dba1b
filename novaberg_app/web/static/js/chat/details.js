// Behind one reply: how the message was read, what was recalled and written, and where the time went.

import { emotionTag } from "../feelings/emotions.js";
import { causes } from "../feelings/causes.js";
import { all, get } from "../lib/api.js";
import { badge } from "../lib/controls.js";
import { openDialog } from "../lib/dialog.js";
import { el } from "../lib/dom.js";
import { fromServer, number, percent, t, term } from "../lib/language.js";
import { session } from "../lib/session.js";
import { shortDate } from "../lib/time.js";
import { failedJob } from "../views/failed-jobs.js";
import { targetWords, writeLabel } from "./writes.js";

export async function openDetails({ id, reply_to }, conversation) {
  const turns = await Promise.all([reply_to, id].filter(Boolean).map((each) => get(`/turns/${each}`)));
  const { answer } = turns.at(-1);
  const failed = turns.some((turn) => turn.background === "failed") ? await all("/jobs", { status: "failed" }) : [];
  const ownFailures = failed.filter((job) => turns.some((turn) => turn.id === job.turn_id));
  const retried = () => {
    dialog.close();
    return conversation.refresh();
  };
  const section = (title, ...content) => el("section.detail", el("h3", title), content);
  const dialog = openDialog(
    t("Behind this reply"),
    section(t("Read and felt"), reading(answer, Boolean(reply_to)), causes(answer)),
    section(t("Recalled"), recalled(answer.recalled)),
    section(
      t("Written"),
      written(turns),
      ownFailures.map((job) => failedJob(job, retried)),
    ),
    section(t("Time per node"), timings(answer.trace)),
  );
}

function reading({ user, nova, vector }, answersMessage) {
  const felt = ({ emotion, arousal }) => [emotionTag(emotion), ` · ${t("arousal")} ${percent(arousal)}`];
  const rows = [
    answersMessage && user.reading && [t("Your message"), felt(user.reading)],
    [session.character.name, felt(nova)],
    [t("Stance"), term("stance", vector.stance)],
  ];
  return el(
    "dl.pairs",
    rows.filter(Boolean).map(([name, value]) => [el("dt", name), el("dd", value)]),
  );
}

function recalled(hits) {
  if (!hits.length) return el("p.hint", t("Nothing in memory fitted this message."));
  const facts = (hit) => [
    badge(term("kind", hit.kind)),
    shortDate(hit.at),
    hit.outdated && badge(t("outdated"), "warm"),
  ];
  return el(
    "ul.rows",
    hits.map((hit) => el("li", el("p.text", hit.text), el(".facts", facts(hit)))),
  );
}

function written(turns) {
  const writes = turns.flatMap((turn) => turn.writes);
  const looks = { applied: "good", failed: "bad", suppressed: "warm" };
  const row = (write) =>
    el(
      "li",
      el("p.text", writeLabel(write), " ", targetWords(write)),
      el(".facts", badge(term("status", write.status), looks[write.status]), term("source", write.source)),
      write.reason && el("p.hint", fromServer(write)),
    );
  const running = turns.some((turn) => turn.background === "pending");
  return [
    writes.length > 0 && el("ul.rows", writes.map(row)),
    running && el("p.hint", t("Background work on this exchange is still running.")),
    !running && !writes.length && el("p.hint", t("Nothing was written but the two turns.")),
  ];
}

function timings(trace) {
  const slowest = Math.max(1, ...trace.map(({ ms }) => ms));
  const row = ({ node, ms, llm_calls }) =>
    el(
      "tr",
      el("th", { scope: "row" }, term("node", node)),
      el("td.wide", el("span.bar", { "--share": ms / slowest })),
      el("td", `${number(ms, { maximumFractionDigits: ms < 10 ? 1 : 0 })} ms`),
      el("td", llm_calls ? number(llm_calls) : "–"),
    );
  const head = el("tr", el("th", t("Node")), el("th", { colspan: 2 }, t("Time")), el("th", t("Model calls")));
  return el("table.timings", el("thead", head), el("tbody", trace.map(row)));
}
