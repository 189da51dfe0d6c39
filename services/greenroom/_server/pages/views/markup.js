// A draft, with what each sentence did to its readers.

import { h } from "../parts/dom.js";
import { dialog, note, pill } from "../parts/widgets.js";
import { capital, counted, percent, shift, SIMULATED } from "../parts/words.js";

const FEELINGS = ["reassured", "angered", "confused", "disbelieved"];

export const voice = ({ agent, segment, text }) =>
  h("figure.quote", h("blockquote", { dir: "auto" }, text), h("figcaption", `${agent} · ${segment} · simulated`));

/** Before there is a `markup`, it marks the sentences that struck readers most. `segment` may be empty. */
export function markedUp(text, markup, comments, segment, conflicts = []) {
  const isOwn = (each) => !segment || each.segment === segment;
  const shareOf = (each) => (segment ? each.segments[segment] ?? 0 : each.share);
  const struck = [...new Set(comments.filter(isOwn).map(({ sentence }) => sentence))].filter((each) => each && text.includes(each));
  const sentences = markup?.sentences ?? struck.sort((a, b) => text.indexOf(a) - text.indexOf(b)).map((each) => ({ text: each, markings: [] }));
  let end = 0;
  const pieces = sentences.map((sentence) => {
    const start = text.indexOf(sentence.text, end);
    if (start < 0) return null;
    const before = text.slice(end, start);
    end = start + sentence.text.length;
    const markings = sentence.markings.filter(shareOf).sort((a, b) => shareOf(b) - shareOf(a));
    const said = comments.filter((each) => isOwn(each) && each.sentence === sentence.text);
    const against = conflicts.filter(({ number }) => number === sentence.number);
    if (!markings.length && !said.length && !against.length) return [before, sentence.text];
    const open = () => dialog("What readers made of it", () => [
      h("p.extract", { dir: "auto" }, sentence.text),
      against.map(({ source }) => h(".problem", h("strong", `It conflicts with ${source.document}: `), source.passage)),
      sentence.removal && note(`Without it: ${sentence.removal.map(shift).join("; ")}.`),
      markings.map((each) => [h("h3", `${capital(each.response)}: ${percent(shareOf(each))}`), each.voices.filter(isOwn).map(voice)]),
      said.length > 0 && [h("h3", "It struck these readers most"), said.map(voice)],
      note(SIMULATED),
    ]);
    const [first] = markings;
    // A button could not wrap with the text around it.
    return [before, h(`span.sentence.${first?.response ?? "struck"}`, {
      role: "button", tabindex: 0, onclick: open,
      onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), open()),
    }, sentence.text, first && h("sup", ` ${percent(shareOf(first))} ${first.response}`), against.length > 0 && h("sup.danger", " conflict"))];
  });
  const missing = markup?.missing.filter(shareOf) ?? [];
  return [
    h("p.extract", { dir: "auto" }, pieces, text.slice(end)),
    markup
      ? [h(".row", FEELINGS.map((name) => pill(capital(name), name))), note(`Marked up by ${counted(markup.readers, "simulated reader")} in all.`)]
      : struck.length > 0 && note("Choose a marked sentence for the words of those whom it struck most."),
    missing.length > 0 && [h("h4", "It leaves unanswered"), h("ul", missing.map((gap) => h("li", { dir: "auto" }, gap.text, " ", pill(percent(shareOf(gap))))))],
  ];
}
