// A JSON schema as a list of its fields. Nested objects open on a click.

import { el, fill } from "../lib/dom.js";
import { markdown } from "../lib/markdown.js";

const LIMITS = ["minimum", "maximum", "minLength", "maxLength", "maxItems", "pattern", "default"];

export function shapeOf(given, resolved) {
  const object = objectIn(given, resolved);
  if (!object) return el("p.type", typeOf(given));
  const fields = Object.entries(object.properties).map(([name, schema]) => ({
    name,
    schema,
    description: schema.description,
    required: object.required?.includes(name),
  }));
  return fieldTable(fields, resolved);
}

export function fieldTable(fields, resolved) {
  return el(
    "ul.fields",
    fields.map((field) => fieldRow(field, resolved)),
  );
}

function fieldRow({ name, schema, description, required, place }, resolved) {
  const limits = LIMITS.filter((limit) => (schema[limit] ?? null) !== null);
  const notes = [
    place && `in ${place}`,
    schema.readOnly && "read-only",
    ...limits.map((limit) => `${limit} ${schema[limit]}`),
  ];
  const inside = el("div");
  const ontoggle = () => inside.hasChildNodes() || fill(inside, shapeOf(schema, resolved));
  return el(
    "li",
    el("code", name),
    el("span.type", typeOf(schema)),
    required && el("span.badge", "required"),
    el("span.hint", notes.filter(Boolean).join(", ")),
    description && el(".prose", markdown(description)),
    objectIn(schema, resolved) && el("details", { ontoggle }, el("summary", "Fields"), inside),
  );
}

const alternativesOf = (schema) => schema.anyOf ?? schema.oneOf ?? schema.allOf ?? [];

function objectIn(given, resolved) {
  const schema = resolved(given);
  if (schema.properties) return schema;
  const inner = schema.items ? [schema.items] : alternativesOf(schema);
  return inner.map((each) => objectIn(each, resolved)).find(Boolean);
}

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  if (alternativesOf(schema).length)
    return alternativesOf(schema)
      .map((each) => typeOf(each))
      .join(" | ");
  const types = [schema.type ?? "any"].flat();
  return types.map((type) => (type === "string" && schema.format) || type).join(" | ");
}
