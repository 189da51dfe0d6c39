import { api, every, session, token } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { bar, button, empty, paged, searchBox, select, statePill, toast } from "../parts/widgets.js";
import { capital, counted, person, plain, when } from "../parts/words.js";
import { keeping } from "./keeping.js";

const STATES = ["draft", "queued", "running", "review", "paused", "finished", "failed", "cancelled"];

export function exampleButton(classes = "") {
  const once = token();
  return button(classes, "Open the example", async () => {
    const { id } = await api("POST /studies", { body: { example: true }, once });
    location.hash = `/studies/${id}`;
  });
}

export function studiesPage(signal) {
  document.title = "Studies · Greenroom";
  const writes = session.role !== "viewer";
  const search = searchBox("Search studies", () => list.reload());
  const state = select([["", "Any status"], ...STATES.map((name) => [name, capital(name)])], {
    "aria-label": "Status",
    onchange: () => list.reload(),
  });
  const none = () => search.value || state.value
    ? empty("No study matches")
    : empty("No studies yet",
      writes ? "Give Greenroom a draft, and see how a simulated public takes it." : "Those shared with you will appear here.",
      writes && exampleButton());
  const list = paged(
    (cursor) => api("GET /studies", { query: { search: search.value, state: state.value, cursor } }),
    (studies) => h("ul.studies", studies.map((study) => item(study, list.reload))),
    none);
  const chooser = h("input", {
    type: "file",
    accept: ".zip,.db",
    hidden: true,
    onchange: async () => {
      const [body] = chooser.files;
      chooser.value = "";
      toast(`Importing ${body.name}…`);
      await api("POST /imports", { body, once: token() }).then(
        ({ title }) => (toast(`“${title}” is imported.`), list.reload()), (error) => toast(error.message, "failed"));
    },
  });
  every(2000, signal, list.refresh);
  return [
    writes && h("section.card.lead",
      h("div", h("h2", "Which draft should you publish?"), h("p", "Give two or more, and see in minutes who would be angry and what to change.")),
      h("a.button.primary", { href: "#/compare" }, "Compare drafts")),
    h(".heading", h("h1", "Studies"), writes && h(".row",
      button("", "Import", () => chooser.click()), chooser, h("a.button", { href: "#/new" }, "New study"))),
    h(".row.filters", search, state),
    list,
  ];
}

function item(study, changed) {
  const { progress, state } = study;
  const facts = [study.is_pretest ? "Comparison" : "Study", person(study.owner), when(study.created), progress.tokens > 0 && counted(progress.tokens, "token")];
  return h("li",
    h(".about",
      state === "deleting" ? h("strong", study.title) : h("a", { href: `#/studies/${study.id}`, "data-key": study.id }, study.title),
      h("small", facts.filter(Boolean).join(" · ")),
      state === "deleting" && study.reason && h("small", `It will be tried again. ${plain(study.reason)}`)),
    h(".status", statePill(state), state === "running" && bar(progress.done, progress.steps, progress.stage)),
    h(".row", state !== "deleting" && keeping(study, ".quiet", changed).map((made, place) => (made && (made.dataset.key = `${study.id} ${place}`), made))));
}
