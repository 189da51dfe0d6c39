// Every node is made here. A string only ever becomes a text node, so it cannot become markup.

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = ["value", "checked"];

export const nodes = (children) =>
  [children].flat(Infinity).filter((child) => child || child === 0);

export const fill = (parent, ...children) => (parent.replaceChildren(...nodes(children)), parent);

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  const given = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.setAttribute("class", classes.join(" "));
  fill(element, rest);
  for (const [name, value] of Object.entries(given)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (PROPERTIES.includes(name)) element[name] = value ?? "";
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** h("a.brand", {href: "#/"}, "Greenroom") */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);

export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS(SVG, tag), selector, rest);

/** Calls `draw(width)` once the element is laid out, and whenever its width changes. */
export function whenSized(element, draw) {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth && element.clientWidth !== width) {
      width = element.clientWidth;
      requestAnimationFrame(() => draw(width));
    }
  }).observe(element);
  return element;
}
