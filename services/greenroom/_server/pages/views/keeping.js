// Duplicating, downloading, sharing and deleting a study.

import { api, ROOT, session, token } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { button, confirmed, dialog, form, loading, note, toast } from "../parts/widgets.js";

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
  return [
    session.role !== "viewer" && button(classes, "Duplicate", duplicate),
    study.has_begun && h(`a.button${classes}`, { href: `${ROOT}${path}/download`, download: true }, "Download"),
    study.may_steer && session.has_keys && button(classes, "Share", () => share(study)),
    study.may_steer && button(`${classes}.danger`, "Delete", remove),
  ];
}

function share(study) {
  dialog("Share this study", (close) => loading(async () => {
    const [{ shared_with: shared }, people] = [await api(`GET /studies/${study.id}`), []];
    for (let cursor = 0; cursor != null;) {
      const page = await api("GET /people", { query: { cursor, limit: 200 } });
      people.push(...page.items);
      cursor = page.next;
    }
    const others = [...new Set([...people, ...shared])].filter((name) => name !== study.owner);
    if (!others.length) return note("Nobody else has a key yet. An admin can add one under System.");
    return form([
      note("They will see every document in it, private ones too. Admins always can."),
      others.map((name) => h("label.check", h("input", { type: "checkbox", name, checked: shared.includes(name) }), name)),
    ], "Save", async (ticked) => {
      await api(`PUT /studies/${study.id}/shares`, { body: { names: Object.keys(ticked) } });
      close();
      toast("Sharing is saved.");
    });
  }));
}
