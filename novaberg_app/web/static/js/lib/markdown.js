// The Markdown that chat models write, as elements. HTML in it stays text, and images are shown as links.

import { copy, iconButton } from "./controls.js";
import { el } from "./dom.js";
import { t } from "./language.js";

const FENCE = /^\s*(`{3,}|~{3,})[^`]*$/;
const HEADING = /^#{1,6}\s+(.*)/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( *)([-*+•]|\d{1,3}[.)]) +(.*)/;
const TABLE_RULE = /^(?=.*\|)(?=.*--)[-:| ]+$/;
const DEEPEST = 8;

// Spans are bounded, so that a long line of stray marks stays quick.
/** @type {[RegExp, (...groups: string[]) => Node | string][]} */
const MARKS = [
  [/\\([\\`*_~[\]#|>-])/, (mark) => mark],
  [/`([^`\n]+)`/, (code) => el("code", code)],
  [/!?\[([^\][\n]{1,300})\]\(((?:https?:\/\/|mailto:)(?:[^\s()]|\([^\s()]*\)){1,2000})\)/, link],
  [/\b(https?:\/\/[^\s<>]*[^\s<>.,;:!?)"'*_])/, (address) => link(address, address)],
  [/\*\*\*(?=\S)(.{1,1000}?)(?<=\S)\*\*\*/, (text) => el("strong", el("em", spans(text)))],
  [/\*\*(?=\S)(.{1,1000}?)(?<=\S)\*\*(?!\*)/, (text) => el("strong", spans(text))],
  [/(?<![\p{L}\d*])\*(?=[^\s*])([^*\n]{1,1000})(?<=\S)\*(?![\p{L}\d])/u, (text) => el("em", spans(text))],
  [/(?<![\p{L}\d_])_(?=[^\s_])([^_\n]{1,1000})(?<=\S)_(?![\p{L}\d_])/u, (text) => el("em", spans(text))],
  [/~~(?=\S)(.{1,1000}?)~~/, (text) => el("del", spans(text))],
];
/** @type {typeof MARKS} */
const SPANS = MARKS.map(([pattern, make]) => [new RegExp(pattern, `g${pattern.flags}`), make]);

export function markdown(text) {
  return blocks(text.replaceAll("\t", "    ").split(/\r?\n/), 0);
}

// Each reader takes its block off the front of `lines`.
function blocks(lines, depth) {
  const found = [];
  while (lines.length) {
    if (lines[0].trim()) found.push((readerOf(lines, depth) ?? paragraph)(lines, depth));
    else lines.shift();
  }
  return found;
}

function readerOf([line, next = ""], depth) {
  if (FENCE.test(line)) return code;
  if (HEADING.test(line)) return heading;
  if (RULE.test(line)) return rule;
  if (depth < DEEPEST && QUOTE.test(line)) return quote;
  if (depth < DEEPEST && ITEM.test(line)) return list;
  return line.includes("|") && TABLE_RULE.test(next) ? table : null;
}

function takeWhile(lines, belongs) {
  const taken = [];
  while (lines.length && belongs(lines[0])) taken.push(lines.shift());
  return taken;
}

function paragraph(lines, depth) {
  const own = [lines.shift(), ...takeWhile(lines, (line) => line.trim() && !readerOf(lines, depth))];
  return el("p", spans(own.join("\n")));
}

function code(lines) {
  const [, fence] = lines.shift().match(FENCE);
  const own = takeWhile(lines, (line) => !line.trim().startsWith(fence));
  lines.shift();
  const text = own.join("\n");
  const copying = navigator.clipboard && iconButton("copy", t("Copy the code"), () => copy(text));
  return el(".code", el("pre", { tabindex: 0 }, el("code", text)), copying);
}

function heading(lines) {
  return el("p.heading", spans(lines.shift().match(HEADING)[1]));
}

function rule(lines) {
  lines.shift();
  return el("hr");
}

function quote(lines, depth) {
  const own = takeWhile(lines, (line) => QUOTE.test(line)).map((line) => line.replace(QUOTE, ""));
  return el("blockquote", blocks(own, depth + 1));
}

function list(lines, depth) {
  const [, indent, firstMark] = lines[0].match(ITEM);
  const numbered = /\d/.test(firstMark);
  const isInside = (line) => !line.trim() || line.search(/\S/) > indent.length + 1;
  const items = [];
  for (let item; (item = lines[0]?.match(ITEM)) && /\d/.test(item[2]) === numbered;) {
    lines.shift();
    const margin = new RegExp(`^ {0,${item[1].length + item[2].length + 1}}`);
    const inner = takeWhile(lines, isInside).map((line) => line.replace(margin, ""));
    // A German date, as in "3. Mai", looks like an item; its own number is kept.
    items.push(el("li", { value: numbered ? parseInt(item[2], 10) : null }, blocks([item[3], ...inner], depth + 1)));
  }
  return el(numbered ? "ol" : "ul", items);
}

function table(lines) {
  const [head] = lines.splice(0, 2);
  const cells = (line) =>
    line
      .trim()
      .replace(/^\||\|$/g, "")
      .split(/(?<!\\)\|/);
  const row = (line, tag) =>
    el(
      "tr",
      cells(line).map((cell) => el(tag, spans(cell.trim()))),
    );
  const body = takeWhile(lines, (line) => line.includes("|")).map((line) => row(line, "td"));
  return el(".table", { tabindex: 0 }, el("table", el("thead", row(head, "th")), el("tbody", body)));
}

function spans(text) {
  const parts = [];
  const matchFrom = (pattern, start) => Object.assign(pattern, { lastIndex: start }).exec(text);
  let upcoming = SPANS.map(([pattern, make]) => ({ pattern, make, match: matchFrom(pattern, 0) }));
  let position = 0;
  while ((upcoming = upcoming.filter(({ match }) => match)).length) {
    const { match, make } = upcoming.reduce((first, each) => (each.match.index < first.match.index ? each : first));
    parts.push(text.slice(position, match.index), make(...match.slice(1)));
    position = match.index + match[0].length;
    for (const each of upcoming) if (each.match.index < position) each.match = matchFrom(each.pattern, position);
  }
  return [...parts, text.slice(position)];
}

function link(label, address) {
  return el("a", { href: address, title: address, target: "_blank", rel: "noopener noreferrer" }, label);
}
