// Duplicating, downloading, sharing and deleting a study.

import { api, ROOT, session, token } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { button, confirmed, dialog, field, form, loading, note, select, toast } from "../parts/widgets.js";

const [NONE, PUBLIC, ALL] = ["Not shared", "Shared, without private documents", "Shared, with private documents"];

export function keeping(study, classes, deleted, beforeDeleting = () => {}) {
  const [path, once] = [`/studies/${study.id}`, token()];
  const duplicate = async () => {
    location.hash = `/studies/${(await api(`POST ${path}/duplicates`, { once })).id}`;
  };
  const remove = () => confirmed(
    "Delete this study?",
    `“${study.title}” will be erased with its documents, graphs and report. This cannot be undone.`,
    "Delete for good",
    async () => (beforeDeleting(), await api(`DELETE ${path}`), deleted()));
  const isShown = !study.is_screened || study.state === "finished";
  const link = (kind, text, query = "") => h(`a.button${kind}`, { href: `${ROOT}${path}/download${query}`, download: true }, text);
  const choose = () => dialog("Download this study", () => [
    note("The whole study holds its private documents. A copy to send on has none, and nothing that rests on one."),
    h(".row", link(".primary", "A copy to send on", "?shareable=true"), link("", "The whole study")),
  ]);
  const download = () => (study.state === "finished" && !study.is_screened ? button(classes, "Download", choose) : link(classes, "Download"));
  return [
    session.role !== "viewer" && isShown && button(classes, "Duplicate", duplicate),
    study.has_begun && isShown && download(),
    study.may_steer && session.has_keys && button(classes, "Share", () => share(study)),
    study.may_steer && button(`${classes}.danger`, "Delete", remove),
  ];
}

function share(study) {
  dialog("Share this study", (close) => loading(async () => {
    const [{ shared_with: shared, private_shared_with: trusted }, people] = [await api(`GET /studies/${study.id}`), []];
    for (let cursor = 0; cursor != null;) {
      const page = await api("GET /people", { query: { cursor, limit: 200 } });
      people.push(...page.items);
      cursor = page.next;
    }
    const others = [...new Set([...people, ...shared])].filter((name) => name !== study.owner);
    if (!others.length) return note("Nobody else has a key yet. An admin can add one under System.");
    const access = (name) => (trusted.includes(name) ? ALL : shared.includes(name) ? PUBLIC : NONE);
    return form([
      note("Without private documents, they are not shown those, anyone's secrets, or what rests on either. Admins see everything."),
      others.map((name) => field(name, select([NONE, PUBLIC, ALL], { name, value: access(name) }))),
    ], "Save", async (chosen) => {
      const given = (...kinds) => others.filter((name) => kinds.includes(chosen[name]));
      await api(`PUT /studies/${study.id}/shares`, { body: { names: given(PUBLIC, ALL), private: given(ALL) } });
      close();
      toast("Sharing is saved.");
    });
  }));
}
