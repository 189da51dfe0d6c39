export const number = (value) => value.toLocaleString("en");
/** A half goes to the even number, as in the report. */
export function rounded(figure) {
  const near = Number(figure.toFixed(6));
  return Math.abs(near % 1) === 0.5 ? 2 * Math.round(near / 2) : Math.round(near);
}
export const percent = (share) => `${rounded(100 * share)}%`;
export const signed = (points) => `${points >= 0.05 ? "+" : points <= -0.05 ? "−" : ""}${Math.abs(points).toFixed(1)}`;
export const MEASURES = { support: "Support", trust: "Trust", belief: "Belief", anger: "Anger", action: "Will to act" };
export const shift = ({ measure, difference, clear }) => `${MEASURES[measure].toLowerCase()} ${signed(difference)}${clear ? "" : " (not clear)"}`;
export const person = (name) => (/[@\d._]/.test(name) ? name : name.replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase()));
export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const moment = (round) => (round ? `Round ${round}` : "Start");
export const when = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function span(seconds) {
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const SIMULATED = "Simulated: no real person or body said or thought any of this.";
export const STANCES = ["strongly against", "against", "undecided", "for", "strongly for"];
export const COLOURS = ["#5b4b9e", "#1d6b52", "#b5482f", "#946b00", "#1f6f9c", "#a3407c", "#5c7a1e"];
export const colour = (place) => COLOURS[place] ?? "#7b8480";
export const side = (stance) =>
  stance.endsWith("against") ? "opponents" : stance.endsWith("for") ? "supporters" : "undecided";

// The server's messages are the commands' too. A page's reader has no terminal and no study file.
const TERMS = [
  [/ \((?:vLLM|llama\.cpp): [^)]*\)/g, ""],
  [/See the text with `greenroom read`; test/g, "Read each document in the draft, to see that it has names and facts in it; test"],
  [/`greenroom smoke`/g, "the smoke test, under System"],
  [/--statements, --topic and --scale are/g, "A scale is"],
  [/run greenroom advise again/g, "ask for it again"],
  [/ with `greenroom \w+`/g, ""],
  [/--token-budget/g, "budget"],
  [/give --encoding/g, "save it as UTF-8 or name its encoding"],
  [/--(encoding|scale)/g, (_, name) => `the ${name}`],
  [/the right the/g, "the right"],
  [/^The (?:request|query|study): (?:[\w ]+ > )*(?=\w+:|`)/gm, ""],
  [/String should match pattern '.*'/g, "This has a character that is not allowed"],
  [/^(\w+): (?:Input|String|Value|List) should/gm, (_, key) => `The ${key.replaceAll("_", " ")} should`],
  [/while its state is `(\w+)`/g, (_, state) => `while it is ${{ draft: "a draft", review: "in review" }[state] ?? state}`],
  [/a `proposition`/g, "a statement to poll"],
  [/`([a-z_]+)`/g, (_, key) => key.replaceAll("_", " ")],
  [/the study file/g, "the study"],
];
export const plain = (message) => TERMS.reduce((text, [term, words]) => text.replace(term, words), message);
