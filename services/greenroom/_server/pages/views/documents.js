// A draft's documents.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { button, dialog, field, form, loading, note, problem, row, waiting } from "../parts/widgets.js";
import { counted } from "../parts/words.js";

export function documents(draft) {
  const { spec } = draft;
  const [list, busy, refusals] = [h("ul.documents"), h("div"), h("div")];

  async function add(file, encoding) {
    fill(busy, waiting(`Reading ${file.name}…`));
    const name = file.name.trim();
    await draft.send("PUT /upload", { query: { name, encoding }, body: file }).finally(() => fill(busy));
    if (!spec.documents.some(({ path }) => path === name)) spec.documents.push({ path: name });
    draw();
    await draft.save().catch(() => {}); // The estimate shows why.
  }

  async function addAll(files) {
    fill(refusals);
    for (const file of files) await add(file).catch((error) => refusals.append(refusal(file, error)));
  }

  function refusal(file, { message }) {
    const retry = form(field("Encoding", h("input", { name: "encoding", required: true })), "Read it again",
      async ({ encoding }) => (await add(file, encoding), shown.remove()));
    const shown = problem(message, message.includes("--encoding") && retry);
    return shown;
  }

  function item(upload) {
    const { name, pages, characters, notices } = upload;
    const entry = () => spec.documents.find(({ path }) => path === name);
    const read = () => dialog(name, () => loading(async () =>
      h("p.extract", { dir: "auto" }, (await api(`GET /studies/${draft.id}/upload`, { query: { name } })).text)));
    const remove = async () => {
      spec.documents = spec.documents.filter(({ path }) => path !== name);
      await draft.send("DELETE /upload", { query: { name } });
      draw();
      await draft.save();
    };
    const oninput = (event) => {
      const names = event.target.value.split(";").map((each) => each.trim()).filter(Boolean);
      entry().private = names.length ? names : null;
      draft.changed();
    };
    const size = upload.use === "document" ? [pages && counted(pages, "page"), counted(characters, "character")] : [upload.use];
    return h("li",
      h(".about", h("strong", name), h("small", size.filter(Boolean).join(" · ")), notices.map((text) => h("small.warning", text))),
      entry() && field("Known to", h("input", { value: entry().private?.join("; "), placeholder: "Everyone", oninput })),
      upload.use === "document" && row(
        button(".quiet.reads", "Read", read, `Read ${name}`), button(".quiet.danger", "Remove", remove, `Remove ${name}`)));
  }

  const hint = note("To keep a document private, name the stakeholders who know it, with semicolons between them.");
  const draw = () => (fill(list, draft.drafted.uploads.map(item)), (hint.hidden = !list.firstChild));
  const paste = () => dialog("Paste text", (close) => form(
    field("Text", h("textarea", { name: "text", rows: 12, required: true })),
    "Add it",
    async ({ text }) => {
      const taken = draft.drafted.uploads.map(({ name }) => name);
      const names = Array.from({ length: taken.length + 1 }, (_, place) => `Pasted text ${place + 1}.txt`);
      await add(new File([text], names.find((name) => !taken.includes(name))));
      close();
    }));
  const chooser = h("input", {
    type: "file", multiple: true, hidden: true,
    onchange: () => (addAll([...chooser.files]), (chooser.value = "")),
  });
  const drop = h(".drop", {
    ondragover: (event) => (event.preventDefault(), drop.classList.add("over")),
    ondragleave: () => drop.classList.remove("over"),
    ondrop: (event) => (event.preventDefault(), drop.classList.remove("over"), addAll([...event.dataTransfer.files])),
  },
  h("p", "Drop PDFs, documents, slides, mail or text files here"),
  row(button("", "Choose files", () => chooser.click()), button("", "Paste text", paste), chooser));
  draw();
  return [drop, busy, refusals, list, hint];
}
