// The public API, with the page's cookie.

import { fromServer, t } from "./language.js";

const BASE = "api/v1";
const OWN_PAGE = { "X-Novaberg-Page": "1" };

export class ApiError extends Error {
  constructor(status, { message, code = undefined, field = undefined }) {
    super(message);
    this.field = field;
    this.status = status;
    this.code = code;
  }
}

export function urlOf(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => (value ?? null) !== null)).toString();
  return `${BASE}${path}${given && "?"}${given}`;
}

export const get = (path, query) => json("GET", urlOf(path, query));
export const post = (path, body = {}) => json("POST", urlOf(path), body);
export const patch = (path, body) => json("PATCH", urlOf(path), body);
export const remove = (path, query) => json("DELETE", urlOf(path, query));

/** Every item of a list, over all its pages. */
export async function all(path, query = {}) {
  const items = [];
  let cursor = null;
  do {
    const page = await get(path, { ...query, limit: 500, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** A streamed answer. `listener.stage` and `listener.delta` follow its progress; the whole answer is returned. */
export async function streamed(path, body, headers, listener) {
  const response = await request("POST", urlOf(path), { ...body, stream: true }, headers);
  for await (const [name, data] of eventsOf(response)) {
    if (name === "done") return data;
    if (name === "error") throw refusal(503, data);
    listener[name]?.(data);
  }
  throw unreachable();
}

/** Send a file. Only XMLHttpRequest tells how much of it has gone out. */
export function upload(path, file, onProgress) {
  return new Promise((resolve, reject) => {
    const form = new FormData();
    form.append("file", file);
    const sending = new XMLHttpRequest();
    sending.open("POST", urlOf(path));
    for (const header of Object.entries(OWN_PAGE)) sending.setRequestHeader(...header);
    sending.responseType = "json";
    sending.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 0);
    sending.onerror = () => reject(unreachable());
    sending.onload = () =>
      sending.status < 300 ? resolve(sending.response) : reject(refusal(sending.status, sending.response));
    sending.send(form);
  });
}

export async function transcribe(recording) {
  const body = new FormData();
  body.append("file", recording);
  const response = await fetch("v1/audio/transcriptions", { method: "POST", headers: OWN_PAGE, body }).catch(fail);
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw refusal(response.status, answer);
  return answer;
}

async function json(method, url, body) {
  const response = await request(method, url, body);
  return response.headers.get("Content-Type")?.includes("json") && response.status !== 204 ? response.json() : null;
}

async function request(method, url, body, headers = {}) {
  const response = await fetch(url, {
    method,
    headers: { ...OWN_PAGE, ...(body && { "Content-Type": "application/json" }), ...headers },
    body: body && JSON.stringify(body),
  }).catch(fail);
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch(fail);
    if (done) return;
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop();
    for (const lines of blocks.map((block) => block.split("\n"))) {
      const field = (name) => lines.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
      if (field("data")) yield [field("event"), JSON.parse(field("data"))];
    }
  }
}

function refusal(status, body) {
  if (status === 401) dispatchEvent(new Event("unauthorized"));
  if (!body?.error)
    return new ApiError(status, { message: t("The server answered with status {status}.", { status }) });
  const { code, field } = body.error;
  return new ApiError(status, { code, message: fromServer(body.error), field: field?.split(".")[0] });
}

function unreachable() {
  return new ApiError(0, { code: "unreachable", message: t("Novaberg can't be reached right now.") });
}

/** @returns {never} */
function fail() {
  throw unreachable();
}
