// A post, and the thread that it stands in.

import { api } from "./api.js";
import { h } from "./dom.js";
import { button, dialog, loading, note, paged, pill } from "./widgets.js";
import { capital, counted, moment, SIMULATED } from "./words.js";

const PLURALS = { reply: "replies" };
const CAMPS = { critical: "opponents", supportive: "supporters" };

export function post(shown, open) {
  const { author, origin } = shown;
  const responses = Object.entries(shown.responses).map(([action, count]) => counted(count, action, PLURALS[action]));
  return h(`article.post.${!shown.simulated ? "yours" : CAMPS[shown.tone] ?? "undecided"}`,
    h("header",
      h("strong", author?.name ?? capital(origin)),
      !shown.simulated && pill(`Your ${origin}`),
      h("span", [
        author?.handle && `as ${author.handle}`,
        shown.simulated && "simulated",
        shown.addressee && `to ${shown.addressee}`,
        moment(shown.round),
      ].filter(Boolean).join(" · "))),
    shown.confidential ? h("p.note", "Left out, because it gives away something private.") : h("p", { dir: "auto" }, shown.text),
    h("footer", h("span", responses.join(" · ")), open && button(".link", "Open thread", () => open(shown.id))));
}

export function openThread(study, { variant, replicate }, first) {
  let id = first;
  const fetch = (cursor) => api(`GET /studies/${study}/posts/${id}`, { query: { variant, replicate, cursor } });
  const open = (other) => ((id = other), thread.reload());
  const thread = loading(async () => {
    const found = await fetch();
    return h(".thread",
      found.ancestors.map((earlier) => post(earlier, open)),
      h(".cited", post(found.post)),
      h(".answers", paged(
        async (cursor) => (cursor ? await fetch(cursor) : found).answers,
        (answers) => answers.map((answer) => post(answer, open)),
        note("Nobody answered this post."))),
      note(`${capital(found.post.platform)}; ${variant}, replicate ${replicate}. ${SIMULATED}`));
  });
  dialog("Thread", () => thread);
}
