// Writing a comparison of drafts, or a study. Each change is saved, and keys that this page does not show are left as they are.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { Drafting } from "../parts/drafting.js";
import { button, card, field, loading, note, problem, row, tile } from "../parts/widgets.js";
import { counted, number, plain, span } from "../parts/words.js";
import { documents, dropZone, uploads } from "./documents.js";
import { exampleButton } from "./studies.js";
import { variants } from "./variants.js";

const SIZES = [
  { name: "Quick look", about: "10 agents, a day and a bit", agents: 10, rounds: 4, minutes: 480, replicates: 3 },
  { name: "Standard", about: "60 agents, three days", agents: 60, rounds: 9, minutes: 480, replicates: 5 },
  { name: "Large", about: "500 agents, hour by hour", agents: 500, rounds: 72, minutes: 60, replicates: 5 },
];
const BLANKS = {
  pretest: { kind: "pretest", "variant/0/name": "Draft 1", "variant/b/name": "Draft 2" },
  study: { kind: "study", agents: "10", rounds: "4", minutes: "480", replicates: "3", "variant/0/name": "Baseline", "variant/0/round": "2" },
};
const AUDIENCES = ["The general public", "Customers", "Employees", "Local residents"];

/** `kind` is that of a new one. `onChange` hears of its title. */
export function draftPage(study, signal, kind, onChange = () => {}) {
  return loading(async () => {
    const blank = { fields: BLANKS[kind], variant_keys: kind === "pretest" ? ["0", "b"] : ["0"], uploads: [] };
    const draft = new Drafting(study?.id, study ? await api(`GET /studies/${study.id}/draft`) : blank, signal, BLANKS[kind]);
    draft.watch(() => draft.drafted.title, () => onChange(draft.drafted.title));
    const text = (name, placeholder) => draft.bound(name, h("input", { placeholder, dir: "auto" }));
    const proposition = field("The statement to poll", text("proposition", "The fare rise is justified."), "Leave it blank, and one is drawn from the texts.");
    const steps = draft.get("kind") === "pretest"
      ? [
        card("1. The drafts", variants(draft)),
        card("2. What else bears on them, if anything", documents(draft)),
        card("3. Who reads them", audience(draft),
          h("details", h("summary", "More choices"),
            field("Who the drafts are from", text("author", "Read from the drafts")), proposition,
            field("Readers", text("people", "As many as suit the model")))),
      ]
      : [
        !study && h(".banner.row", h("span", "New here? The example sets an apology against silence."), exampleButton()),
        card("1. What people would read", documents(draft)),
        card("2. What you want to know", field("Your question", text("question", "How will riders react to the fare rise?")), proposition),
        card("3. Messages to compare", variants(draft)),
        card("4. The public", audience(draft)),
        card("5. Size", size(draft)),
      ];
    const page = h("fieldset.drafting", h(".steps", steps), summary(draft));
    const lock = () => page.querySelectorAll("input, textarea, select, button:not(.reads)").forEach((each) => (each.disabled = true));
    if (study && !study.may_steer) draft.watch(() => draft.drafted, lock);
    return page;
  });
}

function audience(draft) {
  const described = draft.bound("audience", h("input", { dir: "auto", placeholder: "Commuters 60%, Pensioners 40%" }));
  const typed = h("div",
    row(AUDIENCES.map((name) => button(".chip", name, () => draft.set({ audience: name })))),
    field("Describe them", described, "A sentence, or groups with their shares. Leave it blank, and the model proposes the groups."),
    dropZone(draft, "Your own audience", { role: "public", use: "audience" }, "A survey or a customer table, as CSV or Excel. Names and addresses are left out."));
  const isTable = ({ use }) => use === "audience";
  draft.watch(() => draft.drafted.uploads.some(isTable), () => (typed.hidden = draft.drafted.uploads.some(isTable)));
  return [typed, uploads(draft, isTable)];
}

function size(draft) {
  const whole = (label, name) => field(label, draft.bound(name, h("input", { inputmode: "numeric" })));
  const choices = SIZES.map(({ name, about, ...chosen }) => {
    const made = button(".choice", [h("strong", name), h("small", about)], () => draft.set(chosen));
    const isChosen = () => Object.entries(chosen).every(([key, value]) => draft.get(key) === String(value));
    draft.watch(isChosen, () => made.setAttribute("aria-pressed", isChosen()));
    return made;
  });
  return [
    h(".grid", choices),
    h(".grid", whole("Agents", "agents"), whole("Rounds", "rounds"), whole("Minutes a round", "minutes"), whole("Replicates", "replicates"), whole("Archetypes", "archetypes")),
    note("A replicate is the whole run again with other luck. It takes several to tell a difference from chance."),
    note("For thousands of agents, give a number of archetypes, such as 400. The model plays those, and the rest follow from them."),
  ];
}

function summary(draft) {
  const isPretest = draft.get("kind") === "pretest";
  const [figures, status] = [h("div"), h("p.note", { role: "status" })];
  const contest = (name) => problem("Another tab changed a field while you were typing in it. It now says:",
    h("p.extract", draft.drafted.fields[name] || "(nothing)"),
    row(button("", "Keep mine", () => draft.settle(name, true)), button("", "Take that", () => draft.settle(name, false))));
  draft.watch(() => draft.status, () => fill(status, draft.status));
  draft.watch(() => [draft.failure, draft.drafted.problem, draft.drafted.estimate, [...draft.contested]], () => {
    const { estimate, problem: lacking } = draft.drafted;
    const total = estimate?.total;
    fill(figures, [...draft.contested].map(contest), draft.failure && problem(draft.failure), estimate
      ? [
        h(".tiles",
          estimate.seconds && tile(`About ${span(estimate.seconds)}`, "once it starts"),
          tile(number(total.prompt_tokens + total.reply_tokens), `tokens, in ${counted(total.calls, "call")}`)),
        note(`This assumes a ${estimate.tier === "full" ? "large" : "small"} model. ${plain(estimate.basis)}`),
      ]
      : h("p.banner", plain(lacking ?? `Add ${isPretest ? "the drafts" : "a document"} to see what it would take.`)));
  });
  const start = (review) => async () => {
    for (const finish of draft.unfinished.values()) await finish();
    await draft.save();
    if (draft.contested.size) throw new Error("First choose which of the two changes to keep.");
    if (draft.drafted.problem) throw new Error(plain(draft.drafted.problem));
    await api(`POST /studies/${draft.id}/start`, { body: { review } });
    location.hash = `/studies/${draft.id}/${isPretest ? "drafts" : review ? "review" : "live"}`;
  };
  return h("aside.card", h("h2", "Estimate"), figures,
    isPretest
      ? [row(button(".primary", "Get the verdict", start(false))), note("Each reader sees each draft on its own. You can go on into a debate afterwards.")]
      : [row(button(".primary", "Run the study", start(false)), button("", "Review first", start(true))), note("A review lets you check the graph and edit the cast before the debate.")],
    status);
}
