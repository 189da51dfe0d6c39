// Questions, which the server queues and keeps, so a reload loses none.

import { api, every, session, token } from "./api.js";
import { fill, h } from "./dom.js";
import { button, form, loading, note, problem, waiting } from "./widgets.js";

/**
 * `fields` and `request(values)` make a question, and `show(answer)` its answer. A chat reads downwards,
 * with its form at the foot.
 */
export function asking({ study, kind, agent, fields, action, request, show, none, signal, chat = true }) {
  const path = `/studies/${study}/questions/${kind}`;
  const list = h(".exchanges", { "aria-live": "polite" });
  let once = token();

  function exchange(question) {
    const reply = h(".reply");
    const update = ({ state, answer, error, progress }) => {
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
    const { text, round, variant, segment } = question.asked;
    const about = [variant, segment, round != null && `as of round ${round}`].filter(Boolean).join(" · ");
    return h(".exchange", h("p.question", { dir: "auto" }, text, about && h("small", about)), reply);
  }

  async function ask(values, made) {
    const question = await api(`POST ${path}`, { body: { agent, ...request(values) }, once });
    once = token();
    made.elements.text.value = "";
    list.querySelector(":scope > .note")?.remove();
    list[chat ? "append" : "prepend"](exchange(question));
  }

  return loading(async () => {
    const older = h(".row.more");
    const add = async (cursor) => {
      const { items, next } = await api(`GET ${path}`, { query: { agent, cursor } });
      list[chat ? "prepend" : "append"](...(chat ? items.reverse() : items).map(exchange));
      fill(older, next != null && button("", "Show earlier ones", () => add(next)));
    };
    await add();
    if (!list.firstChild) list.append(note(none));
    const asker = session.role === "viewer" ? note("Asking needs the analyst role.") : form(fields, action, ask);
    return chat ? [older, list, asker] : [asker, list, older];
  });
}

export const questionBox = (placeholder) =>
  h("input", { name: "text", required: true, maxlength: 600, autocomplete: "off", placeholder });
