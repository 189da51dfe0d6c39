// Questions, which the server queues and keeps, so a reload loses none.

import { api, every, session, token } from "./api.js";
import { fill, h } from "./dom.js";
import { keep, kept, remembered } from "./kept.js";
import { button, form, loading, note, problem, waiting } from "./widgets.js";

/**
 * `fields` and `request(values)` make a question, and `show(answer)` its answer. A chat reads downwards,
 * with its form at the foot. `isShown(asked)` picks the questions that belong to this conversation.
 */
export function asking({ study, kind, agent, fields, action, request, show, none, signal, chat = true, isShown = () => true }) {
  const path = `${study.path}/questions/${kind}`;
  const [key, shown] = [`${path} ${agent}`, new Set()];
  const list = h(".exchanges", { "aria-live": "polite" });
  const isNew = ({ id, asked }) => !shown.has(id) && isShown(asked);

  function exchange(question) {
    const [reply, label] = [h(".reply"), h("small")];
    shown.add(question.id);
    const update = ({ state, answer, error, progress }) => {
      const { variant, replicate, round } = answer?.when ?? answer?.poll ?? question.asked;
      const run = study.now.is_pretest || kind === "analyst" ? [] : [`replicate ${replicate}`, round != null && `as of round ${round}`];
      fill(label, [variant, ...run, question.asked.segment].filter(Boolean).join(" · "));
      const count = progress?.steps > 1 && kind === "poll" ? ` ${progress.done} of ${progress.steps}` : "";
      if (state === "answered") fill(reply, show(answer));
      else if (state === "failed") fill(reply, problem(error));
      else fill(reply, waiting(state === "queued" ? "Waiting its turn…" : `Thinking…${count}`));
      return state === "queued" || state === "running";
    };
    if (update(question)) {
      every(700, signal, () => api(`GET ${path}/${question.id}`).then(update, (error) => {
        fill(reply, problem(error.message));
        return error.status !== 404;
      }));
    }
    return h(".exchange", h("p.question", { dir: "auto" }, question.asked.text, label), reply);
  }

  /** A question that is sent again keeps its key, and any other gets a new one. */
  async function ask(values, made) {
    const body = { agent, ...request(values) };
    const last = kept(`${key} sent`);
    const once = last?.body === JSON.stringify(body) ? last.once : token();
    keep(`${key} sent`, { body: JSON.stringify(body), once });
    await api(`POST ${path}`, { body, once });
    const { items } = await api(`GET ${path}`, { query: { agent } }); // With any whose reply was lost.
    keep(`${key} sent`, null);
    if (made.elements.text.value === values.text) made.elements.text.value = "";
    list.querySelector(":scope > .note")?.remove();
    for (const each of items.reverse().filter(isNew)) list[chat ? "append" : "prepend"](exchange(each));
  }

  const earlier = loading(async () => {
    const older = h(".row.more");
    const add = async (cursor) => {
      const { items, next } = await api(`GET ${path}`, { query: { agent, cursor } });
      list[chat ? "prepend" : "append"](...(chat ? items.reverse() : items).filter(isNew).map(exchange));
      fill(older, next != null && button("", "Show earlier ones", () => add(next)));
    };
    await add();
    if (!list.firstChild) list.append(note(none));
    return chat ? [older, list] : [list, older];
  });
  const asker = session.role === "viewer" ? note("Asking needs the analyst role.") : remembered(key, form(fields, action, ask));
  return chat ? [earlier, asker] : [asker, earlier];
}

export const questionBox = (placeholder) =>
  h("input", { name: "text", required: true, maxlength: 600, autocomplete: "off", placeholder });
