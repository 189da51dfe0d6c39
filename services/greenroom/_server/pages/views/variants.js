// A draft's variants, side by side. Each shows its first statement or piece of news.

import { fill, h } from "../parts/dom.js";
import { button, field, note } from "../parts/widgets.js";
import { counted } from "../parts/words.js";

const textOf = (event) => event?.text ?? event?.news;

export function variants(draft) {
  const columns = h(".variants");

  function column(variant, place) {
    const events = variant.entry.events ?? [];
    const first = events.find(textOf);
    const others = events.filter((event) => event !== first);
    const before = draft.variants.flatMap(({ entry }) => entry.events ?? []).find(textOf);
    const update = () => {
      const [words, by] = [text.value.trim(), author.value.trim()];
      const event = { round: Math.max(1, Math.round(round.value)), platform: first?.platform };
      const own = words ? [{ ...event, ...(by ? { author: by, text: words } : { news: words }) }] : [];
      Object.assign(variant, { name: name.value, entry: { ...variant.entry, events: [...own, ...others] } });
      draft.changed();
    };
    const name = h("input", { value: variant.name, maxlength: 80, oninput: update });
    const text = h("textarea", { value: textOf(first), rows: 7, placeholder: "Leave it blank to say nothing.", oninput: update });
    const author = h("input", { value: (first ?? before)?.author, placeholder: "The news", oninput: update });
    const round = h("input", { type: "number", min: 1, value: (first ?? before)?.round ?? 2, oninput: update });
    const remove = () => (draft.variants.splice(place, 1), draft.changed(), draw());
    const more = others.length + Boolean(variant.entry.announcement);
    return h(".variant", { role: "group", "aria-label": `Variant ${place + 1}` },
      field("Name", name),
      field("Statement", text),
      h(".pair", field("Made by", author), field("In round", round)),
      more > 0 && note(`It also has ${counted(more, "other event")}.`),
      draft.variants.length > 1 && button(".quiet.danger", "Remove this variant", remove));
  }

  const draw = () => fill(columns, draft.variants.map(column));
  const add = () => {
    const taken = draft.variants.map(({ name }) => name);
    const names = Array.from({ length: taken.length + 1 }, (_, place) => `Message ${place + 1}`);
    draft.variants.push({ name: names.find((name) => !taken.includes(name)), entry: {} });
    draft.changed();
    draw().lastChild.querySelector("input").select();
  };
  draw();
  return [
    note("Each variant plays the same public with the same luck, and is set against the first. A speaker must be named in a document."),
    columns,
    button("", "Add a variant", add),
  ];
}
