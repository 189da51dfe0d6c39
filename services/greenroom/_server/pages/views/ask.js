// Questions to the analyst, and to many agents at once.

import { api } from "../parts/api.js";
import { asking, questionBox } from "../parts/asking.js";
import { h } from "../parts/dom.js";
import { openThread } from "../parts/posts.js";
import { bar, button, card, empty, field, note, runPicker, select, table } from "../parts/widgets.js";
import { capital, counted, percent, SIMULATED } from "../parts/words.js";
import { roundBox, roundIn } from "./agents.js";
import { reading } from "./results.js";

export async function askPage(study, outline, signal) {
  if (!outline.has_runs && study.now.state !== "finished") return empty("There is nobody to ask yet");
  const { segments } = await api(`GET ${study.path}/segments`);
  return h(".halves",
    card("Ask the analyst", study.now.state === "finished" ? analyst(study, signal) : note("The analyst answers once the study has finished.")),
    card("Poll the agents", poll(study, outline, segments, signal)));
}

function analyst(study, signal) {
  const source = (cited) => cited.post ? cited.source : `${cited.source}${cited.question ? `, asked “${cited.question}”` : ""}: ${cited.text}`;
  const point = ({ text, evidence, more_evidence: more, is_recommendation: advises }) => reading(
    advises ? "Analyst's recommendation:" : "Analyst's judgement:", text, `From: ${[evidence, ...more].map(source).join("; ")}`,
    evidence.post && button(".link", `post ${evidence.post}`, () => openThread(study.id, evidence, evidence.post)));
  return asking({
    study, kind: "analyst", signal,
    fields: field("Your question", questionBox("What would calm the critics?")),
    action: "Ask",
    request: ({ text }) => ({ text }),
    show: ({ notes }) => [
      notes.points.length ? notes.points.map(point) : note("The analyst found nothing that the evidence bears out."),
      notes.dropped > 0 && note(`Left out: ${counted(notes.dropped, "point")} that the evidence did not bear out.`),
    ],
    none: "The analyst searches the posts, the figures and the graph, and cites what each point rests on.",
  });
}

function poll(study, outline, segments, signal) {
  const [run, picker] = runPicker(outline, () => {});
  const whom = [["", "Everyone"], ["public", "The public"], "Stakeholders", ...segments.map(({ name }) => name)];
  return asking({
    study, kind: "poll", signal, chat: false,
    fields: [
      field("Poll question", questionBox("Would you sign a petition?")),
      field("Answers", h("input", { name: "options", value: "yes; no" }), "With semicolons between them. Leave it blank for an open question."),
      h(".grid",
        field("Whom", select(whom, { name: "segment" })),
        field("At most", h("input", { name: "sample", type: "number", min: 1, value: 200 })),
        outline.has_runs && roundBox(outline)),
      picker,
    ],
    action: "Run the poll",
    request: (values) => ({
      ...run,
      text: values.text,
      options: values.options.trim() ? values.options.split(";").map((each) => each.trim()).filter(Boolean) : null,
      segment: values.segment || null,
      sample: Number(values.sample) || null,
      round: roundIn(values),
    }),
    show: ({ poll: result }) => tallied(result),
    none: "No polls yet.",
  });
}

function tallied({ tallies, responses, asked }) {
  const [whole, ...parts] = tallies;
  const options = Object.keys(whole.shares);
  return [
    h(".shares", options.map((option) =>
      [h("span", capital(option)), bar(whole.shares[option], 1, option), h("strong", percent(whole.shares[option]))])),
    parts.length > 0 && table(["Segment", ...options.map(capital)], parts.map(({ group, answered, shares }) =>
      [`${group} (${answered})`, ...options.map((option) => percent(shares[option]))])),
    h("details", h("summary", responses.length < whole.answered ? `${responses.length} of the answers` : "Each answer"),
      table(["Agent", "Answer"], responses.map(({ agent, answer }) => [agent, answer]))),
    note(`${whole.answered} of ${asked} answered. ${SIMULATED}`),
  ];
}
