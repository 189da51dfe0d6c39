// Conflicts, tested rewrites and press questions.

import { h } from "../parts/dom.js";
import { button, card, note, pill, row, table } from "../parts/widgets.js";
import { capital, shift } from "../parts/words.js";

const AIMS = { mend: "Mends what hurts", answer: "Answers what is missing", plain: "Says it more plainly" };
const OUTCOMES = { better: "finished", worse: "failed" };
const ANSWERED = { no: ["No", "failed"], partly: ["Partly", "paused"], yes: ["Yes", "finished"] };

export function conflicts(annex, downloads) {
  const found = Object.entries(annex.conflicts).flatMap(([draft, own]) => own.map((each) => ({ draft, ...each })));
  const unchecked = Object.values(annex.unchecked).flat();
  return h("section.card",
    h(".title", h("h2", "Conflicts"), pill("Confidential", "paused")),
    found.length
      ? table(["Draft", "It says", "But the record says"], found.map(({ draft, sentence, severity, source, reason }) => [
        h("strong", draft),
        [sentence, " ", pill(severity === "contradicts" ? "Contradicted" : "Misleading", "failed")],
        [source.passage, h("small", source.document, source.private && " (private)", reason && `. ${reason}`)],
      ]))
      : note("None was found, which does not prove that there is none."),
    unchecked.length > 0 && note(`These could not be checked: ${unchecked.join(" ")}`),
    Object.entries(annex.leaks).map(([draft, { effect }]) => h("p", h("strong", `If it leaks after ${draft}: `), `${effect.map(shift).join("; ")}.`)),
    annex.press_questions.length > 0 && [h("h3", "Press questions that rest on a private document"), pressQuestions(annex.press_questions)],
    found.length + annex.press_questions.length > 0 && row(downloads));
}

/** `retest` opens a text to be tested as a new version. */
export function rewrites(advice, drafts, retest) {
  const one = ({ aim, outcome, text, edits, gain, removed }) => h(".rewrite",
    h(".heading",
      h(".title", h("h3", AIMS[aim]), pill(capital(outcome), OUTCOMES[outcome])),
      drafts.some((each) => each.text === text) ? pill("Tested as a draft") : retest && button("", "Accept and test again", () => retest(advice.draft, text))),
    gain.length > 0 && note(`Against the original: ${gain.map(shift).join("; ")}.`),
    edits.map(({ before, after }) => h("p.extract", { dir: "auto" }, h("del", before), " ", after && h("ins", after))),
    removed.length > 0 && note(`It no longer has: ${removed.join("; ")}`));
  const offered = [...new Map(advice.rewrites.filter(({ text }) => text).toReversed().map((each) => [each.text, each])).values()].reverse();
  return card(`Rewrites of ${advice.draft}`,
    offered.length ? offered.map(one) : note("No rewrite passed the checks."),
    advice.decisions.length > 0 && [h("h3", "For the team to decide"), h("ul", advice.decisions.map((text) => h("li", text)))]);
}

export const pressQuestions = (questions) => questions.length
  ? table(["Question", "From", "Answered"], questions.map(({ text, asker, rests_on: source, answered }) =>
    [[text, h("small", `It rests on: ${source}`)], asker, pill(...ANSWERED[answered])]))
  : note("None passed its checks.");
