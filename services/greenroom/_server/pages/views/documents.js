// A draft's files. Each is uploaded together with its role, so none is ever public by default.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { keep, keepingPlace, kept, remembered } from "../parts/kept.js";
import { button, dialog, field, form, loading, note, problem, row, select, toast, waiting } from "../parts/widgets.js";
import { counted, plain } from "../parts/words.js";

/** A place to drop files. `given` has their `role`, and perhaps their `use`. */
export function dropZone(draft, label, given, hint) {
  const [busy, refusals] = [h("div"), h("div")];

  async function add(file, encoding) {
    const reading = busy.appendChild(waiting(`Reading ${file.name}…`));
    if (draft.isUnsaved) await draft.save().catch(() => {}); // The summary shows why.
    await draft.send("PUT /upload", { query: { name: file.name.trim(), encoding, ...given }, body: file }).finally(() => reading.remove());
  }

  function addAll(files) {
    fill(refusals);
    const adding = (async () => {
      for (const file of files) await add(file).catch((error) => refusals.append(refusal(file, error)));
    })();
    draft.unfinished.set(adding, async () => {
      await adding;
      if (refusals.firstChild) throw new Error("A file was not added. See why above, or start again to go without it.");
    });
    adding.then(() => draft.unfinished.delete(adding));
  }

  function refusal(file, { message, status }) {
    const again = async ({ encoding } = {}) => (await add(file, encoding), shown.remove());
    const shown = problem(status === 0 ? `${file.name}: ${message}` : message,
      status === 0 && button("", "Send it again", () => again()),
      message.includes("encoding") && form(field("Encoding", h("input", { name: "encoding", required: true, placeholder: "windows-1252" })), "Read it again", again));
    return shown;
  }

  const paste = () => dialog(`Paste: ${label.toLowerCase()}`, (close) => remembered(`${draft.key} ${label}`, form(
    field("Text", h("textarea", { name: "text", rows: 12, required: true })),
    "Add it",
    async ({ text }) => (await add(new File([text], "Pasted text.txt")), close()))));
  const chooser = h("input", {
    type: "file", multiple: !given.use, hidden: true,
    onchange: () => (addAll([...chooser.files]), (chooser.value = "")),
  });
  const drop = h(".drop", {
    role: "group", "aria-label": label,
    ondragover: (event) => (event.preventDefault(), drop.classList.add("over")),
    ondragleave: () => drop.classList.remove("over"),
    ondrop: (event) => (event.preventDefault(), drop.classList.remove("over"), addAll([...event.dataTransfer.files])),
  },
  h("p", h("strong", label), h("small", hint)),
  row(button("", given.use ? "Choose a file" : "Choose files", () => chooser.click()), !given.use && given.role !== "draft" && button("", "Paste text", paste), chooser));
  return h("div", drop, busy, refusals);
}

export function uploads(draft, isListed) {
  const list = h("ul.documents");

  function item(upload) {
    const { name, pages, characters, notices, role, use } = upload;
    const read = () => dialog(name, () => loading(async () =>
      h("p.extract", { dir: "auto" }, (await api(`GET /studies/${draft.id}/upload`, { query: { name } })).text)));
    const place = (body) => draft.send("PATCH /upload", { query: { name }, body }).catch((error) => (toast(error.message, "failed"), draw()));
    const roles = select([...(role ? [] : [["", "Choose…"]]), ["public", "Public"], ["private", "Private"]], {
      value: role, "aria-label": `Whether ${name} is public`, "data-key": `role ${name}`,
      onchange: () => place({ role: roles.value, known_to: upload.known_to }),
    });
    const key = `${draft.key} knows ${name}`;
    const knows = remembered(key, h("form", { onsubmit: (event) => event.preventDefault() }, field("Known to", h("input", {
      name: "known_to", value: upload.known_to, placeholder: "The drafts' author", title: "Names, with semicolons between them",
    }))));
    const saveNames = async () => {
      const { value } = knows.elements.known_to;
      if (role !== "private" || value === upload.known_to) return;
      await draft.send("PATCH /upload", { query: { name }, body: { role, known_to: value } });
      if (value === kept(key)?.known_to) keep(key, null);
    };
    knows.addEventListener("input", () => saveNames().catch(() => {}));
    draft.unfinished.set(key, () => draft.drafted.uploads.some((each) => each.name === name) && saveNames());
    saveNames().catch(() => {});
    const size = use === "document" ? [pages && counted(pages, "page"), counted(characters, "character")] : [use];
    return h(`li${role === "private" ? ".private" : ""}`,
      h(".about", h("strong", name), h("small", size.filter(Boolean).join(" · ")), notices.map((text) => h("small.warning", plain(text)))),
      role === "private" && draft.get("kind") === "study" && knows,
      use === "document" && !isDraft(name) && roles,
      row(use === "document" && button(".quiet.reads", "Read", read, `Read ${name}`),
        button(".quiet.danger", "Remove", () => draft.send("DELETE /upload", { query: { name } }), `Remove ${name}`)));
  }

  const isDraft = (name) => [draft.drafted.study?.announcement?.path, ...Object.values(draft.drafted.study?.variants ?? {}).map((each) => each.announcement)].includes(name);
  const draw = () => keepingPlace(() => fill(list, draft.drafted.uploads.filter(isListed).map(item)));
  draft.watch(() => draft.drafted.uploads, draw);
  return list;
}

export const documents = (draft) => [
  h(".halves.zones",
    dropZone(draft, "Public background", { role: "public" }, "What people know already"),
    dropZone(draft, "Private documents", { role: "private" }, "Drafts are checked against these")),
  uploads(draft, ({ use }) => use !== "audience"),
  note("Drop PDFs, documents, slides, mail or text files. No member of the public reads a private one."),
];
