// Shares from 0 to 1, by round.

import { fill, h, svg, whenSized } from "./dom.js";
import { colour, moment, percent } from "./words.js";

const DASHES = ["7 4", "none", "2 4", "10 3 2 3"];

/** A line has a `name`, `support` by round and perhaps a `band`. `events` are names by round. */
export function chart(title, lines, { rounds = 1, events = {}, height = 230 } = {}) {
  const last = Math.max(rounds, ...lines.flatMap((line) => Object.keys(line.support).map(Number)));
  const stroke = (place) => ({
    stroke: colour(place % 7),
    "stroke-width": 2.5,
    "stroke-dasharray": lines.length > 1 ? DASHES[place % 4] : "none",
    fill: "none",
  });
  const plot = whenSized(h("div", { style: { height: `${height}px` } }), (width) => {
    const x = (round) => 44 + ((width - 60) * round) / last;
    const y = (share) => height - 26 - (height - 40) * share;
    const points = (pairs) => pairs.map(([round, share]) => `${x(round)},${y(share)}`).join(" ");
    const stride = Math.ceil(last / Math.max(1, Math.floor(width / 90)));
    const ticks = Array.from({ length: Math.floor(last / stride) + 1 }, (_, n) => n * stride);
    fill(plot, svg("svg", { width, height, role: "img", "aria-label": title },
      [0, 0.25, 0.5, 0.75, 1].map((level) => [
        svg(level === 0.5 ? "line.middle" : "line.rule", { x1: x(0), x2: x(last), y1: y(level), y2: y(level) }),
        svg("text", { x: 36, y: y(level) + 4, "text-anchor": "end" }, percent(level)),
      ]),
      ticks.map((round) =>
        svg("text", { x: x(round), y: height - 6, "text-anchor": round === last ? "end" : "middle" }, moment(round))),
      Object.entries(events).map(([round, name], place) => [
        svg("line.event", { x1: x(round), x2: x(round), y1: y(1), y2: y(0) }),
        svg("text", { x: x(round) + (round > last / 2 ? -5 : 5), y: y(1) + 14 * (1 + (place % 3)), "text-anchor": round > last / 2 ? "end" : "start" }, name),
      ]),
      lines.map((line, place) => {
        const [band, tint] = [Object.entries(line.band ?? {}), colour(place % 7)];
        const outline = [...band.map(([n, [, high]]) => [n, high]), ...band.map(([n, [low]]) => [n, low]).reverse()];
        return [
          svg("polygon", { points: points(outline), fill: tint, opacity: 0.13 }),
          svg("polyline", { points: points(Object.entries(line.support)), ...stroke(place) }),
          Object.entries(line.support).map(([round, share]) =>
            svg("circle", { cx: x(round), cy: y(share), r: 3.5, fill: tint },
              svg("title", `${line.name}, ${moment(Number(round)).toLowerCase()}: ${percent(share)}`))),
        ];
      })));
  });
  return h("figure.chart", plot, h("figcaption.legend", lines.map((line, place) => {
    const latest = Object.values(line.support).at(-1);
    return h("span",
      svg("svg", { width: 24, height: 8, "aria-hidden": "true" }, svg("path", { d: "M0 4h24", ...stroke(place) })),
      line.name, latest != null && h("strong", percent(latest)));
  })));
}
