// The user's MCP servers, and which of their tools may run unasked.

import { get, patch, post } from "../lib/api.js";
import { badge, emptyState, iconButton } from "../lib/controls.js";
import { formDialog } from "../lib/dialog.js";
import { el, uniqueId } from "../lib/dom.js";
import { t } from "../lib/language.js";
import { addButton, deleteButton, entry, frame, loaded } from "./frame.js";

export function toolsView(signal) {
  const { element, reload } = loaded(async () => {
    const { items } = await get("/tools", { limit: 1000 });
    if (items.length) return items.map((server) => serverCard(server, reload));
    return emptyState("tools", t("No tools"), t("Add the address of an MCP server, such as your smart home's."));
  }, [["tools"], signal]);

  async function add() {
    const { programs } = await get("/tools", { limit: 1 });
    const options = [["", t("An address")], ...programs.map((name) => [name, name])];
    const when = ({ program }) => !program;
    formDialog({
      title: t("Add a server"),
      fields: [
        programs.length > 0 && { name: "program", label: t("Server"), type: "select", options },
        { name: "url", label: t("Address"), type: "url", required: true, when },
        { name: "name", label: t("Name"), maxlength: 100, when },
        { name: "token", label: t("Token, if it needs one"), type: "password", autocomplete: "off", when },
      ],
      submit: ({ program, url, name, token }) =>
        post("/tools", program ? { name: program } : { url, token, ...(name.trim() && { name }) }).then(reload),
    });
  }
  const lead = t("She asks before each call, until you allow that tool. A call sends its arguments to the server.");
  return frame(t("Tools"), lead, addButton(t("Add a server"), add), element);
}

function serverCard({ id, name, host, tools, allowed }, reload) {
  let chosen = new Set(allowed);
  function toolRow({ name: tool, description, reads_only }) {
    async function onchange({ target }) {
      chosen = new Set([...chosen, tool].filter((each) => each !== tool || target.checked));
      await patch(`/tools/${id}`, { allowed: [...chosen] }).finally(reload);
    }
    const box = el("input", { type: "checkbox", id: uniqueId(), checked: chosen.has(tool), onchange, "data-key": tool });
    return entry(
      el(
        ".field.switch",
        el("label", { for: box.id }, t("{tool} may run unasked", { tool })),
        box,
        el("p.hint", description),
      ),
      reads_only && badge(t("only reads, says its server")),
    );
  }
  const head = entry(
    el("h2", name),
    host,
    iconButton("repeat", `${t("Refresh")}: ${name}`, () => patch(`/tools/${id}`, {}).then(reload)),
    deleteButton(name, `/tools/${id}`, reload, { verb: t("Remove") }),
  );
  return el("ul.card.entries.tool-server", head, tools.map(toolRow));
}
