// The API reference, drawn from openapi.json.

import { el, fill } from "../lib/dom.js";
import { markdown } from "../lib/markdown.js";
import { applyTheme } from "../lib/session.js";
import { fieldTable, shapeOf } from "./schema.js";

const METHODS = ["get", "post", "patch", "put", "delete"];

applyTheme();
const spec = await (await fetch("openapi.json")).json();

function resolved(part) {
  if (!part?.$ref) return part;
  return part.$ref
    .split("/")
    .slice(1)
    .reduce((within, name) => within[name], spec);
}

const operations = Object.entries(spec.paths).flatMap(([path, item]) =>
  METHODS.filter((method) => method in item).map((method) => ({
    ...item[method],
    method,
    path,
    parameters: [...(item.parameters ?? []), ...(item[method].parameters ?? [])].map(resolved),
  })),
);

function operationElement({ method, path, summary, description, parameters, requestBody, responses, security }) {
  const body = (content = {}) =>
    Object.entries(content).map(([type, { schema }]) => [el("p.hint", type), schema && shapeOf(schema, resolved)]);
  const answer = ([status, { description, content }]) =>
    el("details.answer", { open: status < 300 }, el("summary", `${status} ${description}`), body(content));
  const asField = (each) => ({ ...each, description: each.description ?? each.schema.description, place: each.in });
  const details = () => [
    description && el(".prose", markdown(description)),
    security?.length === 0 && el("p.hint", "Needs no key."),
    parameters.length > 0 && [el("h3", "Parameters"), fieldTable(parameters.map(asField), resolved)],
    requestBody && [el("h3", "Body"), body(resolved(requestBody).content)],
    el("h3", "Answers"),
    Object.entries(responses).map(([status, response]) => answer([status, resolved(response)])),
  ];
  const inside = el(".inside");
  const head = el(
    "summary",
    el(`span.method.${method}`, method.toUpperCase()),
    el("code", path),
    el("span.what", summary),
  );
  return el("details.operation", { ontoggle: () => inside.hasChildNodes() || fill(inside, details()) }, head, inside);
}

function groupElement({ name, description }) {
  const own = operations.filter(({ tags }) => tags.includes(name));
  return el("section", { id: name }, el("h2", name), el("p.lead", description), el(".card", own.map(operationElement)));
}

function filter({ target }) {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const group of document.querySelectorAll("main section")) {
    const own = [...group.querySelectorAll(".operation")];
    for (const each of own)
      each.toggleAttribute("hidden", !words.every((word) => each.firstChild.textContent.toLowerCase().includes(word)));
    group.toggleAttribute("hidden", !group.querySelector(".operation:not([hidden])"));
  }
}

const introduction = `Send your key as \`Authorization: Bearer KEY\`; it decides the user. Make one under Settings on the page.

Lists take \`limit\` and \`cursor\`, and give \`items\` and \`next\`. Errors are \`{"error": {"code", "message"}}\`.`;

fill(
  document.getElementById("reference"),
  el(
    "nav",
    { "aria-label": "Groups" },
    el("a.home", { href: "./" }, el("img", { src: "static/icon.svg", alt: "", width: 28, height: 28 }), "Novaberg"),
    spec.tags.map(({ name }) => el("a", { href: `#${name}` }, name)),
  ),
  el(
    "main",
    el("h1", `${spec.info.title} API`),
    el("p.lead", `Version ${spec.info.version} · `, el("a", { href: "openapi.json" }, "openapi.json")),
    el(".prose", markdown(introduction)),
    el("input", { type: "search", placeholder: "Filter routes", "aria-label": "Filter routes", oninput: filter }),
    spec.tags.map(groupElement),
  ),
);
