// What every page of one study has: its title, its controls, its tabs and its stream of progress.

import { api, ROOT } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { keptUnder } from "../parts/kept.js";
import { button, confirmed, dialog, empty, field, form, loading, note, problem, runInAddress, statePill } from "../parts/widgets.js";
import { number, plain } from "../parts/words.js";
import { agentsPage } from "./agents.js";
import { askPage } from "./ask.js";
import { draftPage } from "./draft.js";
import { duplicate, keeping } from "./keeping.js";
import { livePage } from "./live.js";
import { resultsPage } from "./results.js";
import { reviewPage } from "./review.js";
import { verdictPage } from "./verdict.js";

const TABS = {
  drafts: ["Drafts", verdictPage],
  review: ["Review", reviewPage],
  live: ["Live", livePage],
  results: ["Results", resultsPage],
  agents: ["Agents", agentsPage],
  ask: ["Ask", askPage],
};
const PRETEST_TABS = { drafts: "Verdict", results: "Report", ask: "Ask", live: "Log" };
const FIRST_TAB = { review: "review", finished: "results" };

class Followed extends EventTarget {
  notices = [];

  constructor(study, signal) {
    super();
    Object.assign(this, { now: study, id: study.id, path: `/studies/${study.id}`, signal });
    signal.addEventListener("abort", () => this.close());
    // A browser has only six connections to a server, so a hidden tab gives its own up.
    document.addEventListener("visibilitychange", () => this.follow(), { signal });
  }

  follow() {
    this.close();
    if (document.hidden || this.signal.aborted) return;
    const after = this.notices.at(-1)?.id;
    const stream = (this.stream = new EventSource(`${ROOT}${this.path}/events${after ? `?after=${after}` : ""}`));
    stream.addEventListener("study", (event) => this.update(JSON.parse(event.data)));
    stream.addEventListener("notice", (event) => {
      this.notices = [...this.notices.slice(-300), JSON.parse(event.data)];
      this.dispatchEvent(new Event("notice"));
    });
    stream.onerror = async () => {
      if (stream.readyState !== EventSource.CLOSED) return;
      const status = await api(`GET ${this.path}`).then(() => 200, (error) => error.status);
      if (status === 404) location.hash = "/";
      else setTimeout(() => this.follow(), 3000);
    };
  }

  close() {
    this.stream?.close();
  }

  update(study) {
    const before = this.now;
    this.now = study;
    const changed = (...keys) => keys.some((key) => before[key] !== study[key]);
    if (changed("state", "reason", "has_begun", "has_result", "title")) this.dispatchEvent(new Event("state"));
    if (before.progress.stage !== study.progress.stage) this.dispatchEvent(new Event("stage"));
    if (before.progress.rounds_played !== study.progress.rounds_played) this.dispatchEvent(new Event("round"));
    this.dispatchEvent(new Event("progress"));
  }

  async steer(route, body, query) {
    const [method, rest] = route.split(" ");
    try {
      this.update(await api(`${method} ${this.path}${rest}`, { body, query }));
    } finally {
      this.follow(); // The server may have acted even if its reply was lost.
    }
  }

  on(kinds, listener, signal = this.signal) {
    kinds.split(" ").forEach((kind) => this.addEventListener(kind, listener, { signal }));
  }
}

export async function studyPage(id, tab, signal) {
  const study = new Followed(await api(`GET /studies/${id}`), signal);
  const heading = h("div");
  const draw = () => {
    document.title = `${study.now.title} · Greenroom`;
    const focused = heading.contains(document.activeElement);
    fill(heading, head(study));
    if (focused) heading.querySelector("button")?.focus();
  };
  draw();
  if (study.now.is_screened && !study.now.has_result) {
    study.on("state", () => (study.now.state === "finished" ? location.reload() : draw()));
    study.follow();
    return [heading, empty("This study holds something private", "The rest of it is shown here once it has finished.")];
  }
  if (study.now.state === "draft") {
    study.on("state", () => (study.now.state === "draft" ? draw() : dispatchEvent(new Event("hashchange")))); // Started in another tab.
    study.follow();
    return [heading, draftPage(study.now, signal, null, (title) => study.update({ ...study.now, title }))];
  }
  const isPretest = study.now.is_pretest;
  const name = Object.hasOwn(isPretest ? PRETEST_TABS : TABS, tab) ? tab : isPretest ? "drafts" : FIRST_TAB[study.now.state] ?? "live";
  let [shape, showing] = [null, new AbortController()];
  signal.addEventListener("abort", () => showing.abort());
  const outlined = async () => (study.now.has_begun ? api(`GET ${study.path}/outline`) : null);
  // A page is made again only when what it can show has changed.
  const shapeOf = (outline) => {
    const { state, progress } = study.now;
    const own = { review: state, drafts: [state, progress.stage], live: null };
    return JSON.stringify([outline, Object.hasOwn(own, name) ? own[name] : state === "finished"]);
  };
  const tabs = h("nav.tabs", { "aria-label": "This study" });
  const played = h("div");
  const link = (key, text) => {
    const address = () => `#${study.path}/${key}${runInAddress()}`;
    return h("a", { href: address(), "aria-current": key === name && "page", onclick: ({ target }) => (target.href = address()) }, text);
  };
  const page = loading(async () => {
    const outline = await outlined();
    showing.abort();
    [shape, showing] = [shapeOf(outline), new AbortController()];
    const names = isPretest ? Object.entries(PRETEST_TABS) : Object.entries(TABS).map(([key, [text]]) => [key, text]).slice(outline?.has_drafts ? 0 : 1);
    if (names.length !== tabs.childElementCount) fill(tabs, names.map(([key, text]) => link(key, text)));
    fill(played, outline?.headcount && note(whoIsPlayed(outline.headcount)));
    if (!outline?.has_cast && !["live", "review", "drafts"].includes(name)) {
      return empty("There is no cast yet", h("a", { href: `#${study.path}/live` }, "Follow its progress"));
    }
    return TABS[name][1](study, outline, showing.signal);
  });
  study.on("state", draw);
  study.on("redraw", page.reload);
  study.on("state stage", () => outlined().then((outline) => shapeOf(outline) !== shape && page.reload(), () => {}));
  study.follow();
  return [heading, played, tabs, page];
}

function whoIsPlayed({ stakeholders, named, archetypes, audit, everyone }) {
  return `The model plays ${number(stakeholders + named + archetypes + audit)} of ${number(everyone)} agents, and these pages show those. The rest follow from the archetypes, and count in support and reach.`;
}

function head(study) {
  const { title, state, reason, may_steer: maySteer, playing_branch: branched } = study.now;
  const added = study.now.is_pretest ? "version" : "branch";
  const is = (...states) => maySteer && states.includes(state);
  const resume = async (body = {}) => {
    await study.steer("POST /resume", body);
    if (state === "review") location.hash = `${study.path}/live`;
  };
  const raiseBudget = () => dialog("Raise the budget", (close) => form(
    field("Tokens in all", h("input", { name: "tokens", type: "number", required: true, min: study.now.progress.tokens + 1 })),
    "Resume",
    async ({ tokens }) => (await resume({ token_budget: Number(tokens) }), close())));
  const run = () => (keptUnder(`${study.id} unsaved`).length
    ? confirmed("Run without your edits?", "Your changes to the segments or the ontology are not saved.", "Run without them", () => resume(), "Go back")
    : resume());
  const cancel = () => confirmed(
    ...(branched
      ? [`Cancel the new ${added}?`, "The study goes back to how it finished. All that has been added since is dropped.", `Cancel the ${added}`]
      : ["Cancel this study?", "It cannot be resumed afterwards. What it has played so far can still be read.", "Cancel the study"]),
    () => study.steer("POST /cancel"));
  return [
    h(".heading",
      h(".title", h("h1", { dir: "auto" }, title), statePill(state)),
      h(".row",
        is("review") && button(".primary", "Run the study", run),
        is("paused") && button(".primary", "Resume", reason?.startsWith("The budget") ? raiseBudget : () => resume()),
        is("failed") && !study.now.has_result && button(".primary", "Back to the draft", duplicate(study.now)),
        is("failed") && button("", "Try again", () => resume()),
        is("queued", "running") && button("", "Pause", () => study.steer("POST /pause")),
        is("queued", "running", "paused", branched && "failed") && button("", branched ? `Cancel the ${added}` : "Cancel", cancel),
        keeping(study.now, ".quiet", () => (location.hash = "/"), () => study.close()))),
    study.now.is_screened && study.now.has_result && h("p.banner", "Its private documents, and all that rests on them, are left out."),
    reason && (state === "failed" ? problem(reason) : h("p.banner", state === "queued" && "It will try again shortly. ", plain(reason))),
  ];
}
