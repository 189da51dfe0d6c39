// The cast, and one agent at a time.

import { api } from "../parts/api.js";
import { asking, questionBox } from "../parts/asking.js";
import { chart } from "../parts/chart.js";
import { h } from "../parts/dom.js";
import { openThread } from "../parts/posts.js";
import { button, card, field, loading, note, paged, pill, runInAddress, runPicker, searchBox, table } from "../parts/widgets.js";
import { capital, moment, percent, rounded, side, SIMULATED } from "../parts/words.js";
import { stancePill } from "./editors.js";

export async function agentsPage(study, outline, signal) {
  let id = parseInt(location.hash.split("/")[4]) || 0;
  const choose = (other) => {
    id = other;
    history.replaceState(null, "", `#${study.path}/agents/${id}${runInAddress()}`);
    list.querySelectorAll("li button").forEach((each) => each.setAttribute("aria-pressed", each.value === String(id)));
    return one.reload();
  };
  const item = (agent) => {
    const made = button(".member", [h(`i.dot.${side(agent.stance)}`), h("span", h("strong", agent.name), h("small", agent.segment))], () => choose(agent.id));
    made.value = agent.id;
    made.setAttribute("aria-pressed", agent.id === id);
    return h("li", made);
  };
  // A newcomer belongs to one run.
  const [run, picker] = runPicker(outline, () => (outline.is_game ? (list.reload(), choose(id < outline.agents ? id : 0)) : one.reload()));
  const search = searchBox("Find an agent", () => list.reload());
  const list = paged(
    (cursor) => api(`GET ${study.path}/agents`, { query: { ...run, search: search.value, cursor } }),
    (agents) => h("ul", agents.map(item)),
    note("No agent matches."));
  const one = loading(async () => {
    const career = await api(`GET ${study.path}/agents/${id}`, { query: run });
    return [
      profile(career, outline),
      outline.has_runs && card(`Talk to ${career.agent.name}`, interview(study, outline, run, career.agent, signal)),
      h(".halves", card("Stance", stance(career, outline)), card("Traits", traits(career, study))),
      h(".halves", card("Diary", diary(study, run, id)), card("Listens to", ties(career, choose))),
    ];
  });
  await one.ready;
  return h(".cast", h("section.card.roster", search, outline.proposition && note("A dot shows where each started."), list), h("div", picker, one));
}

function profile({ agent, tempers, support }, outline) {
  const [round, latest] = Object.entries(support).at(-1) ?? [];
  const facts = {
    "Who they are": agent.bio,
    "At stake": agent.stake,
    "Why they start there": agent.reason,
    Goal: tempers.at(-1).goal,
    Voice: agent.voice,
    "On the forum": !agent.institution && agent.handle,
    "Knows in private": [...agent.documents, ...agent.secrets].join("; "),
  };
  return h("section.card",
    h(".title", h("h2", agent.name), outline.proposition && stancePill(agent.stance, "Started "), round > 0 && pill(`Support ${percent(latest)} in round ${round}`)),
    note([agent.segment, agent.occupation, agent.age && `aged ${agent.age}`].filter(Boolean).join(" · ")),
    h("dl", Object.entries(facts).filter(([, text]) => text).map(([name, text]) => [h("dt", name), h("dd", { dir: "auto" }, text)])),
    note(SIMULATED));
}

function stance({ support }, outline) {
  if (!outline.proposition) return note("This study has no polls.");
  if (!Object.keys(support).length) return note("This agent has not been polled in this run. A large study polls a panel of 100.");
  return chart("Support by round", [{ name: "Support", support }], { rounds: outline.rounds, height: 180 });
}

function traits({ tempers }, study) {
  const [first, last] = [tempers[0].traits, tempers.at(-1).traits];
  const change = (name) => {
    const points = rounded(100 * last[name]) - rounded(100 * first[name]);
    return points ? `${points > 0 ? "+" : "−"}${Math.abs(points)}` : "–";
  };
  return [
    table(["Trait", "At first", "At the end", "Drift"], Object.keys(first).map((name) =>
      [capital(name), percent(first[name]), ...(study.now.state === "finished" ? [percent(last[name]), change(name)] : ["–", "–"])])),
    study.now.state !== "finished" && note("Drift is worked out when the study ends."),
  ];
}

function ties({ ties: all }, choose) {
  const feeling = (sentiment) => (sentiment > 0.3 ? "Trusts" : sentiment < -0.3 ? "Distrusts" : "Neutral");
  if (!all.length) return note("Nobody.");
  return h(".feed", table(["Agent", "Tie", "Pull", "Feeling"], all.map((tie) => [
    button(".link", tie.name, () => choose(tie.agent)),
    tie.type,
    [...new Set([tie.strength_at_first, tie.strength].map(percent))].join(" → "),
    feeling(tie.sentiment),
  ])));
}

function diary(study, run, id) {
  const entry = (each) => h("li",
    h("small", moment(each.round)),
    h("strong", each.what, each.withheld && " (withheld)"),
    each.text && h("p", { dir: "auto" }, each.text),
    each.reason && note(`Why: ${each.reason}`),
    each.post && button(".link", "Open thread", () => openThread(study.id, run, each.post)));
  return h(".feed", { tabindex: 0 }, paged(
    (cursor) => api(`GET ${study.path}/agents/${id}/diary`, { query: { ...run, cursor } }),
    (entries) => h("ul.facts", entries.map(entry)),
    note("This agent has done nothing in this run, and nothing was done to it.")));
}

export const roundBox = (outline) =>
  field("As of round", h("input", { name: "round", type: "number", min: 0, max: outline.rounds, placeholder: "Last" }));
export const roundIn = ({ round }) => (round ? Number(round) : null);

function interview(study, outline, run, agent, signal) {
  return asking({
    study, kind: "interview", agent: agent.name, signal,
    isShown: ({ variant, replicate }) => (variant ?? outline.variants[0]) === run.variant && replicate === run.replicate,
    fields: h(".pair", field("Your question", questionBox("What would change your mind?")), roundBox(outline)),
    action: "Ask",
    request: (values) => ({ ...run, text: values.text, round: roundIn(values) }),
    show: ({ exchange }) => h("p.said", { dir: "auto" }, exchange.answer, h("small", `${exchange.agent} (simulated)`)),
    none: "They answer from what they knew at that round. It changes nothing in the study.",
  });
}
