// Writing a study. Each change is saved, and keys that this page does not show are left as they are.

import { api, token } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { button, card, field, loading, note, problem, row, tile } from "../parts/widgets.js";
import { counted, number, span } from "../parts/words.js";
import { documents } from "./documents.js";
import { exampleButton } from "./studies.js";
import { variants } from "./variants.js";

const SIZES = [
  { name: "Quick look", agents: 10, rounds: 4, minutes: 480, replicates: 3, about: "10 agents, a day and a bit" },
  { name: "Standard", agents: 60, rounds: 9, minutes: 480, replicates: 5, about: "60 agents, three days" },
  { name: "Large", agents: 500, rounds: 72, minutes: 60, replicates: 5, about: "500 agents, hour by hour" },
];
const BLANK = {
  study: { documents: [], agents: 10, rounds: 4, replicates: 3, clock: { minutes_per_round: 480 }, variants: { Baseline: {} } },
  variants: ["Baseline"],
  uploads: [],
};

class Editing extends EventTarget {
  #queue = Promise.resolve();
  #once = token();
  #timer = null;
  #revision;
  unsaved = false;

  constructor(id, drafted) {
    super();
    Object.assign(this, { id, drafted, spec: structuredClone(drafted.study) });
    this.#revision = drafted.revision;
    this.variants = drafted.variants.map((name) => ({ name, entry: this.spec.variants[name] }));
  }

  /** A page that closed just after an upload may have left it out of the study. */
  listUploads() {
    const named = (name) => JSON.stringify(this.spec).includes(`:${JSON.stringify(name)}`);
    const lost = this.drafted.uploads.filter(({ name, use }) => use === "document" && !named(name));
    this.spec.documents.push(...lost.map(({ name }) => ({ path: name })));
    if (lost.length) this.changed();
  }

  changed() {
    this.#later(500);
    this.#say("Saving…");
  }

  #later(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), milliseconds);
    this.unsaved = true;
  }

  /** A failure is shown beside the estimate. */
  flush() {
    if (this.#timer) this.save().catch(() => {});
  }

  async save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    try {
      await this.send("PUT /draft", { body: this.#json() });
      this.unsaved = Boolean(this.#timer);
    } catch (error) {
      this.unsaved = true;
      if (error.status === 0 || error.status >= 500) this.#later(3000);
      this.#say("Not saved", error.message);
      throw error;
    }
  }

  /** One request at a time, so that they land in order. The study is made by the first. */
  send(route, options) {
    const sent = this.#queue.then(async () => {
      if (!this.id) {
        this.id = (await api("POST /studies", { once: this.#once })).id;
        if (location.hash === "#/new") history.replaceState(null, "", `#/studies/${this.id}`);
      }
      const whole = route === "PUT /draft";
      this.drafted = await api(route.replace(" ", ` /studies/${this.id}`), { query: whole ? { revision: this.#revision } : {}, ...options });
      if (whole) this.#revision = this.drafted.revision;
      this.#say("Saved");
    });
    this.#queue = sent.catch(() => {});
    return sent;
  }

  #json() {
    const names = this.variants.map(({ name }) => name.trim());
    if (names.includes("") || new Set(names).size < names.length) throw new Error("Give each variant a name of its own.");
    // An object would put a variant named 2027 first.
    const ordered = this.variants.map(({ entry }, place) => `${JSON.stringify(names[place])}:${JSON.stringify(entry)}`);
    return `${JSON.stringify({ ...this.spec, variants: undefined }).slice(0, -1)},"variants":{${ordered}}}`;
  }

  #say(status, failure) {
    Object.assign(this, { status, failure });
    this.dispatchEvent(new Event("status"));
  }
}

export function draftPage(study, signal) {
  if (!study) document.title = "New study · Greenroom";
  return loading(async () => {
    const draft = new Editing(study?.id, study ? await api(`GET /studies/${study.id}/draft`) : BLANK);
    signal.addEventListener("abort", () => draft.flush());
    addEventListener("pagehide", () => draft.flush(), { signal });
    addEventListener("beforeunload", (event) => draft.failure && draft.unsaved && event.preventDefault(), { signal });
    if (study?.may_steer) draft.listUploads();
    const text = (key, maxlength, placeholder) => h("input", {
      value: draft.spec[key], maxlength, placeholder,
      oninput: (event) => ((draft.spec[key] = event.target.value.trim() || null), draft.changed()),
    });
    const page = h("fieldset.drafting",
      h(".steps",
        !study && h(".banner.row", h("span", "New here? The example sets an apology against silence."), exampleButton()),
        card("1. What people would read", documents(draft)),
        card("2. What you want to know",
          field("Your question", text("question", 1000, "How will riders react to the fare rise?")),
          field("The statement to poll", text("proposition", 200, "The fare rise is justified."),
            "Every agent sees it. Leave it blank, and one is drawn from the documents.")),
        card("3. Messages to compare", variants(draft)),
        card("4. Size", size(draft))),
      summary(draft));
    if (study && !study.may_steer) page.querySelectorAll("input, textarea, button:not(.reads)").forEach((each) => (each.disabled = true));
    return page;
  });
}

function size(draft) {
  const { spec } = draft;
  const whole = (holder, key, min, max) => h("input", {
    type: "number", min, max, value: holder[key],
    oninput: ({ target }) => {
      if (!target.value || !target.validity.valid) return;
      holder[key] = Number(target.value);
      if (key === "rounds") spec.hours = null;
      mark();
      draft.changed();
    },
    onblur: ({ target }) => (target.value = holder[key] ?? ""),
  });
  const numbers = h(".grid");
  const drawNumbers = () => fill(numbers,
    !spec.cast?.file && field("Agents", whole(spec, "agents", 2, 1e6)),
    field("Rounds", whole(spec, "rounds", 1, 1e4)),
    field("Minutes a round", whole(spec.clock, "minutes_per_round", 1, 10080)),
    field("Replicates", whole(spec, "replicates", 1, 1000)));
  const choices = SIZES.map(({ name, about, minutes, ...chosen }) =>
    button(".choice", [h("strong", name), h("small", about)], () => {
      Object.assign(spec, chosen, { hours: null }, spec.cast?.file && { agents: null });
      spec.clock.minutes_per_round = minutes;
      drawNumbers();
      mark();
      draft.changed();
    }));
  const mark = () => SIZES.forEach((each, place) =>
    choices[place].setAttribute("aria-pressed", ["agents", "rounds", "replicates"].every((key) => each[key] === spec[key])));
  drawNumbers();
  mark();
  return [h(".grid", choices), numbers, note("A replicate is the whole run again with other luck. It takes several to tell a difference from chance.")];
}

function summary(draft) {
  const [figures, status] = [h("div"), h("p.note", { role: "status" })];
  const draw = () => {
    const { estimate, problem: lacking } = draft.drafted;
    const total = estimate?.total;
    fill(status, draft.status);
    if (draft.failure) fill(figures, problem(draft.failure));
    else if (!estimate) fill(figures, h("p.banner", lacking ?? "Add a document to see what the study would take."));
    else {
      fill(figures,
        h(".tiles",
          tile(number(total.prompt_tokens + total.reply_tokens), `tokens, in ${counted(total.calls, "call")}`),
          estimate.seconds && tile(`About ${span(estimate.seconds)}`, "once it starts")),
        note(estimate.basis));
    }
  };
  const start = (review) => async () => {
    await draft.save();
    if (draft.drafted.problem) throw new Error(draft.drafted.problem);
    await api(`POST /studies/${draft.id}/start`, { body: { review } });
    location.hash = `/studies/${draft.id}/${review ? "review" : "live"}`;
  };
  draft.addEventListener("status", draw);
  draw();
  return h("aside.card", h("h2", "Estimate"), figures,
    row(button(".primary", "Run the study", start(false)), button("", "Review first", start(true))),
    note("A review lets you check the graph and edit the cast before the debate."),
    status);
}
