// A graph that can be zoomed, dragged and walked by keyboard. The server has laid it out.

import { fill, h, svg, whenSized } from "./dom.js";
import { button } from "./widgets.js";

const LABEL = { letter: 6.4, height: 15, longest: 26 };

/**
 * Returns the element, whose `show(nodes, edges)` draws. A node has `id`, `name`, `x` and `y` from -1
 * to 1, `radius`, `colour` and perhaps `square` and `faint`. Those that come first are labelled first.
 */
export function map(title, choose) {
  const view = { zoom: 1, x: 0, y: 0, width: 0, height: 0 };
  const canvas = svg("svg", { role: "group", "aria-label": title });
  let [marks, lines, chosen, grip] = [[], [], null, null];

  const at = (node) => [
    view.width / 2 + view.x + node.x * view.zoom * (view.width / 2 - 70),
    view.height / 2 + view.y + node.y * view.zoom * (view.height / 2 - 40),
  ];

  function place() {
    const taken = [];
    for (const { node, mark, label } of marks) {
      const [x, y] = at(node);
      const box = { x, y: y + node.radius, half: (label.textContent.length * LABEL.letter) / 2 };
      const clear = taken.every((other) =>
        Math.abs(other.x - box.x) > other.half + box.half || Math.abs(other.y - box.y) > LABEL.height);
      if (clear) taken.push(box);
      mark.setAttribute("transform", `translate(${x} ${y})`);
      mark.classList.toggle("crowded", !clear);
      mark.classList.toggle("chosen", node.id === chosen);
    }
    for (const { edge, ends, line } of lines) {
      line.setAttribute("d", `M${at(ends[0])}L${at(ends[1])}`);
      line.classList.toggle("chosen", edge.source === chosen || edge.target === chosen);
    }
  }

  function zoom(by) {
    const factor = Math.min(Math.max(view.zoom * by, 0.6), 12) / view.zoom;
    Object.assign(view, { zoom: view.zoom * factor, x: view.x * factor, y: view.y * factor });
    place();
  }

  const move = (x, y) => (Object.assign(view, { x: view.x + x, y: view.y + y }), place());
  const arrows = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };
  const frame = h(".map", {
    onpointerdown: (event) => (grip = event),
    onpointermove: (event) => {
      if (grip && event.buttons) move(event.clientX - grip.clientX, event.clientY - grip.clientY);
      grip = event.buttons && grip ? event : null;
    },
    onwheel: (event) => event.ctrlKey && (event.preventDefault(), zoom(event.deltaY < 0 ? 1.15 : 0.87)),
    onkeydown: (event) => arrows[event.key] && (event.preventDefault(), move(...arrows[event.key])),
  }, canvas, h(".zoom",
    button("", "+", () => zoom(1.4), "Zoom in"),
    button("", "−", () => zoom(1 / 1.4), "Zoom out"),
    button("", "Fit", () => (Object.assign(view, { zoom: 1, x: 0, y: 0 }), place()))));

  frame.show = (nodes, edges) => {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    marks = nodes.map((node) => {
      const { name, radius } = node;
      const label = svg("text", { y: radius + 13 }, name.length > LABEL.longest ? `${name.slice(0, LABEL.longest)}…` : name);
      const pick = () => ((chosen = node.id), place(), choose(node));
      const onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), pick());
      const shape = { x: -radius, y: -radius, width: 2 * radius, height: 2 * radius, rx: node.square ? 2 : radius };
      const mark = svg(`g.node${node.faint ? ".faint" : ""}`,
        { tabindex: 0, role: "button", "aria-label": name, onclick: pick, onkeydown },
        svg("rect", { ...shape, fill: node.colour }), label);
      return { node, mark, label };
    });
    lines = edges.map((edge) => ({
      edge,
      ends: [byId.get(edge.source), byId.get(edge.target)],
      line: svg(`path.edge${edge.dashed ? ".dashed" : ""}`, { "stroke-width": edge.width ?? 1.3 }, edge.name && svg("title", edge.name)),
    }));
    fill(canvas, lines.map(({ line }) => line), marks.map(({ mark }) => mark));
    place();
  };
  return whenSized(frame, (width) => (Object.assign(view, { width, height: frame.clientHeight }), place()));
}

export const key = (text, tint) => h("span", h("i.dot", { style: { background: tint } }), text);
