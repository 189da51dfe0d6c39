// Duplicating, downloading, sharing and deleting a study.

import { api, download, session, token } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { button, confirmed, dialog, field, form, loading, note, select, toast } from "../parts/widgets.js";
import { person } from "../parts/words.js";

const [NONE, PUBLIC, ALL] = ["Not shared", "Shared, without private documents", "Shared, with private documents"];

export function duplicate(study, body) {
  const once = token();
  return async () => (location.hash = `/studies/${(await api(`POST /studies/${study.id}/duplicates`, { body, once })).id}`);
}

export function keeping(study, classes, deleted, beforeDeleting = () => {}) {
  const path = `/studies/${study.id}`;
  const remove = () => confirmed(
    "Delete this study?",
    `“${study.title}” will be erased with its documents, graphs and report. This cannot be undone.`,
    "Delete for good",
    async () => (beforeDeleting(), await api(`DELETE ${path}`), deleted()));
  const isShown = !study.is_screened || study.has_result;
  const save = (shareable) => () => download(`${path}/download`, { shareable });
  const choose = () => dialog("Download this study", () => [
    note("The whole study holds its private documents, its log and your questions. A copy to send on has none of those, and nothing that rests on them."),
    h(".row", button(".primary", "A copy to send on", save(true)), button("", "The whole study", save(false))),
  ]);
  return [
    session.role !== "viewer" && isShown && button(classes, "Duplicate", duplicate(study)),
    study.has_begun && isShown && button(classes, "Download", study.has_result && !study.is_screened ? choose : save(false)),
    study.may_steer && session.has_keys && button(classes, "Share", () => share(study)),
    study.may_steer && button(`${classes}.danger`, "Delete", remove),
  ];
}

function share(study) {
  dialog("Share this study", (close) => loading(async () => {
    const [{ shared_with: shared, private_shared_with: trusted, shares_revision: revision }, people] = [await api(`GET /studies/${study.id}`), []];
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
      others.map((name) => field(person(name), select([NONE, PUBLIC, ALL], { name, value: access(name) }))),
    ], "Save", async (chosen) => {
      const given = (...kinds) => others.filter((name) => kinds.includes(chosen[name]));
      await api(`PUT /studies/${study.id}/shares`, { query: { revision }, body: { names: given(PUBLIC, ALL), private: given(ALL) } }).catch((error) => {
        throw error.status === 409 ? new Error(`${error.message} Close this and open it again.`) : error;
      });
      close();
      toast("Sharing is saved.");
    });
  }));
}
