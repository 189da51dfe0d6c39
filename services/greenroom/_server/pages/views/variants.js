// A draft's variants, side by side. Each shows its first statement or piece of news.

import { token } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { button, field, note } from "../parts/widgets.js";
import { plain } from "../parts/words.js";
import { dropZone } from "./documents.js";

export function variants(draft) {
  const isPretest = draft.get("kind") === "pretest";
  const [columns, shown, noun] = [h(".variants"), new Map(), isPretest ? "draft" : "variant"];

  function column(key) {
    const bound = (part, ...control) => draft.bound(`variant/${key}/${part}`, h(...control));
    const notices = h("small.warning");
    draft.watch(() => draft.get(`variant/${key}/notices`), () => (notices.textContent = plain(draft.get(`variant/${key}/notices`))));
    return h(".variant", { role: "group" },
      field("Name", bound("name", "input", { maxlength: 80 })),
      field(isPretest ? "Text" : "Statement", bound("text", "textarea", {
        rows: isPretest ? 11 : 7, dir: "auto", placeholder: isPretest ? "Paste a draft here." : "Leave it blank to say nothing.",
      })),
      !isPretest && h(".pair",
        field("Made by", bound("author", "input", { placeholder: draft.drafted.study?.pretest_only ? "Its author" : "The news" })),
        field("In round", bound("round", "input", { inputmode: "numeric", placeholder: "1" }))),
      notices,
      button(".quiet.danger", `Remove this ${noun}`, () => draft.set({ [`variant/${key}/removed`]: "yes" })));
  }

  // A column is made once, so that nothing is redrawn under the cursor.
  draft.watch(() => draft.variants, () => {
    for (const [key, made] of shown) if (!draft.variants.includes(key)) made.remove(), shown.delete(key);
    draft.variants.forEach((key, place) => {
      if (!shown.has(key)) columns.append(shown.set(key, column(key)).get(key));
      shown.get(key).setAttribute("aria-label", `${isPretest ? "Draft" : "Variant"} ${place + 1}`);
    });
  });
  const add = () => {
    const all = (part) => draft.variants.map((key) => draft.get(`variant/${key}/${part}`));
    const names = Array.from({ length: draft.variants.length + 1 }, (_, place) => `${isPretest ? "Draft" : "Message"} ${place + 1}`);
    const own = { name: names.find((name) => !all("name").includes(name)), author: all("author").find(Boolean) ?? "", round: all("round").find(Boolean) ?? 2 };
    const key = token();
    draft.set(Object.fromEntries(Object.entries(own).map(([part, value]) => [`variant/${key}/${part}`, value])));
    columns.lastChild.querySelector("input").select();
  };
  return [
    isPretest
      ? dropZone(draft, "Drafts", { role: "draft" }, "Drop two or more files here, or paste them below")
      : note("Each variant plays the same public with the same luck, and is set against the first. A statement that nobody makes is played as news."),
    columns,
    button("", `Add a ${noun}`, add),
  ];
}
