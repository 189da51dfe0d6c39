// The verdict on a study's drafts, and what can be done from it.

import { api, download } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { keep, kept, remembered } from "../parts/kept.js";
import { button, card, dialog, empty, field, form, note, pill, row, select, table } from "../parts/widgets.js";
import { counted, MEASURES, plain, rounded, signed, SIMULATED } from "../parts/words.js";
import { conflicts, pressQuestions, rewrites } from "./advice.js";
import { duplicate } from "./keeping.js";
import { progressTiles } from "./live.js";
import { markedUp } from "./markup.js";

const absent = (error) => {
  if (error.status !== 409) throw error;
};

export async function verdictPage(study, outline, signal) {
  const { state, may_steer: maySteer, is_pretest: isPretest } = study.now;
  const isBusy = ["queued", "running"].includes(state);
  const get = (route) => outline && api(`GET ${study.path}/${route}`).catch(absent);
  const [drafts, found, advice] = await Promise.all(["pretest/drafts", "pretest", "advice"].map(get));
  const progress = isBusy && (isPretest || !found || study.now.has_result) && progressTiles(study, signal);
  if (!found) return [progress, empty(isBusy ? "The readers are reading" : "There is no verdict yet", isBusy && "This page fills in when they have finished. You can leave it meanwhile.")];

  const mayAct = maySteer && state === "finished";
  const mayRetest = maySteer && isPretest && (isBusy || state === "finished");
  const retest = mayRetest && ((from, text) => newVersion(study, drafts, from, text, Boolean(advice)));
  const advise = (draft) => study.steer("POST /advice", { draft });
  const debate = duplicate(study, { debate: true });
  const saving = (file) => [["docx", "for Word"], ["pdf", "as PDF"]].map(([format, as]) =>
    button("", `${file === "annex" ? "Annex" : "Briefing"} ${as}`, () => download(`${study.path}/${file}/${format}`)));

  const segments = found.segments.map(({ segment }) => segment);
  const chosen = segments.includes(kept(`segment ${study.id}`)) ? kept(`segment ${study.id}`) : "";
  const picker = segments.length > 0 && h(".picker", field("Readers", select([["", "Everyone"], ...segments], {
    value: chosen, "data-key": "segment",
    onchange: ({ target }) => (keep(`segment ${study.id}`, target.value), study.dispatchEvent(new Event("redraw"))),
  })));
  const column = ({ name, text }) => h("section.card.draft", { "aria-label": name },
    h(".heading",
      h(".title", h("h3", { dir: "auto" }, name), name === found.winner && pill("Winner", "finished"), !Object.hasOwn(found.drafts, name) && pill("Being read", "running")),
      row(retest && button(".quiet", "Edit and test again", () => retest(name, text), `Edit ${name} and test again`),
        mayAct && advice && advice.draft !== name && button(".quiet", "Get rewrites", () => advise(name), `Get rewrites of ${name}`))),
    markedUp(text, advice?.markup[name], found.comments.filter(({ draft }) => draft === name), chosen, advice?.confidential?.conflicts[name]));
  const [headline, ...rest] = plain(advice?.recommendation ?? found.verdict).split(/(?<=[.。]) /);
  return [
    progress,
    h("section.card.verdict",
      h("h2", { dir: "auto" }, headline),
      h("p", { dir: "auto" }, rest.join(" "), " ", advice && plain(advice.confidence)),
      advice?.changes.length > 0 && h("ol", advice.changes.map((change) => h("li", { dir: "auto" }, change))),
      row(
        mayAct && !advice && button(".primary", "Mark up the drafts", () => advise(null)),
        mayAct && advice?.failures > 0 && button("", `Ask ${counted(advice.failures, "failed question")} again`, () => advise(null)),
        study.now.has_result && saving("briefing"),
        mayAct && isPretest && button("", "Carry on into the debate", debate)),
      !advice && note("The mark-up shows what each sentence does to whom. It also finds conflicts and press questions, and tests rewrites."),
      advice?.limits.map((limit) => note(limit))),
    h("section.card", h(".heading", h("h2", "First reactions, from 0 to 100"), picker), scores(found, chosen)),
    h(".drafts", drafts.map(column)),
    advice?.confidential && conflicts(advice.confidential, study.now.has_result && saving("annex")),
    advice && [rewrites(advice, drafts, retest), card(`Press questions on ${advice.draft}`, pressQuestions(advice.press_questions))],
    note(SIMULATED),
  ];
}

function scores(found, segment) {
  const group = found.segments.find((each) => each.segment === segment) ?? found;
  const measures = Object.keys(group.baseline);
  const cell = (draft, measure) => {
    const effect = found.differences.find((e) => e.draft === draft && e.against == null && e.measure === measure && (e.segment ?? "") === segment);
    const interval = effect?.low != null && ` (${signed(effect.low)} to ${signed(effect.high)})`;
    return [h("strong", rounded(group.drafts[draft][measure])), effect && h("small", signed(effect.difference), interval)];
  };
  return [
    table(["Draft", ...measures.map((measure) => MEASURES[measure])], [
      ...found.ranking.map((draft) => [h("strong", draft), ...measures.map((measure) => cell(draft, measure))]),
      ["No draft", ...measures.map((measure) => rounded(group.baseline[measure]))],
    ]),
    note(`${counted(group.people, "reader")}${group.small ? ", which is too few to rely on" : ""}. `,
      `Support is ${found.support_is_disagreement ? "disagreement" : "agreement"} with “${found.proposition}” `,
      "Under each figure is its change from reading no draft, with a 95% interval."),
  ];
}

function newVersion(study, drafts, from, text, advise) {
  const stem = from.replace(/, version \d+$/, "").slice(0, 66);
  const names = drafts.map((_, place) => `${stem}, version ${place + 2}`);
  dialog("Test a new version", (close) => remembered(`${study.id} version ${from} ${text.length}`, form([
    note("The same people read it. The earlier versions are kept beside it."),
    field("Name", h("input", { name: "name", required: true, maxlength: 80, value: names.find((name) => !drafts.some((each) => each.name === name)) })),
    field("Text", h("textarea", { name: "text", rows: 14, required: true, dir: "auto", value: text })),
  ], "Test it", async (body) => (await study.steer("POST /pretest/drafts", body, { advise }), close()))));
}
