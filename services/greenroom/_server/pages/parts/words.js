export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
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
