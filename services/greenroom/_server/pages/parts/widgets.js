// What every page is made of, with its loading, empty and error states.

import { fill, h } from "./dom.js";
import { keepingPlace } from "./kept.js";
import { capital, number, plain } from "./words.js";

const STATES = { review: "Ready to review", deleting: "Deleting…" };

export const problem = (message, ...more) => h(".problem", { role: "alert" }, h("p", plain(message)), more);
export const note = (...text) => h("p.note", text);
export const empty = (title, ...more) => h(".empty", h("strong", title), more.map((m) => h("div", m)));
export const waiting = (text = "Loading…") => h("p.waiting", { role: "status" }, text);
export const pill = (text, kind = "plain") => h(`span.pill.${kind}`, text);
export const statePill = (state) => pill(STATES[state] ?? capital(state), state);
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const row = (...content) => h(".row", content);
export const tile = (value, label, ...more) => h(".tile", h("strong", value), h("span", label), more);

export function toast(message, kind = "plain") {
  const shown = h(`p.toast.${kind}`, message);
  document.getElementById("toasts").append(shown);
  setTimeout(() => shown.remove(), kind === "failed" ? 12000 : 5000);
}

/** A place whose content is being fetched. `reload()` keeps the old until the new has come. */
export function loading(make) {
  const place = h(".place", waiting());
  let turn = 0;
  place.reload = async () => {
    const own = ++turn;
    const content = await Promise.resolve().then(make).catch((error) =>
      problem(error.message, button("", "Try again", place.reload)));
    if (own === turn) keepingPlace(() => fill(place, content));
  };
  place.ready = place.reload();
  return place;
}

/** While `work` runs, another press does nothing. It keeps the focus, as `disabled` would not. */
function guarded(control, work, failed) {
  return async (event) => {
    event.preventDefault();
    if (control.hasAttribute("aria-busy")) return;
    control.setAttribute("aria-busy", "true");
    try {
      await work(event);
    } catch (error) {
      failed(error.message);
    } finally {
      control.removeAttribute("aria-busy");
    }
  };
}

export function button(classes, text, work, label) {
  const made = h(`button${classes}`, { type: "button", "aria-label": label, "data-key": label }, text);
  made.addEventListener("click", guarded(made, work, (message) => toast(message, "failed")));
  return made;
}

/** `work` gets the named fields' values. */
export function form(fields, action, work, ...beside) {
  const submit = h("button.primary", action);
  const said = h("div");
  const made = h("form", fields, said, h(".row.actions", submit, beside));
  const send = async () => {
    fill(said);
    await work(Object.fromEntries(new FormData(made)), made);
    made.dispatchEvent(new Event("sent"));
  };
  made.addEventListener("submit", guarded(submit, send, (message) => fill(said, problem(message))));
  return made;
}

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

/** An option is its value, or [value, text]. */
export const select = (options, given = {}) =>
  h("select", given, options.map((option) => {
    const [value, text = value] = [option].flat();
    return h("option", { value: String(value) }, String(text));
  }));

export function dialog(title, content) {
  const shown = h("dialog", { "aria-label": title, onclose: () => shown.hidden || shown.open || shown.remove() });
  const close = () => (shown.close(), shown.remove());
  shown.suspend = () => ((shown.hidden = true), shown.close());
  shown.resume = () => shown.hidden && ((shown.hidden = false), shown.showModal());
  const body = h(".body", content(close));
  document.body.append(fill(shown, h("header", h("h2", title), button(".quiet", "Close", close)), body));
  shown.showModal();
  body.querySelector("input, textarea, select")?.focus();
}

export const confirmed = (title, text, action, work, otherwise = "Keep it") =>
  dialog(title, (close) =>
    form(h("p", text), action, async () => (await work(), close()), button("", otherwise, close)));

export const table = (head, rows) =>
  h(".scroll", { tabindex: 0 }, h("table",
    h("thead", h("tr", head.map((cell) => h("th", { scope: "col" }, cell)))),
    h("tbody", rows.map((cells) => h("tr", cells.map((cell) => h("td", cell)))))));

/** A list that grows a page at a time. `fetch(cursor)` gives a page, and `show(items)` its nodes. */
export function paged(fetch, show, none) {
  let first;
  const list = loading(async () => {
    const [items, shown, foot] = [[], h("div"), h(".row.more")];
    const add = async (cursor) => {
      const page = await fetch(cursor);
      if (cursor == null) first = JSON.stringify(page);
      items.push(...page.items);
      list.isExtended = cursor != null;
      fill(shown, items.length || page.next != null ? show(items) : typeof none === "function" ? none() : none);
      fill(foot, page.next != null && [
        button("", "Show more", () => add(page.next)),
        page.total && note(`${number(items.length)} of ${number(page.total)}`),
      ]);
    };
    await add();
    return [shown, foot];
  });
  /** Only if it has changed, and never under its reader's hands. */
  list.refresh = async () => {
    const now = JSON.stringify(await fetch().catch(() => null));
    if (now !== "null" && now !== first && !(list.isExtended || list.querySelector("[aria-busy]"))) await list.reload();
  };
  return list;
}

/** Whether replacing its content would lose the reader's place. */
export const isInUse = (list) => list.isExtended || list.contains(document.activeElement) || list.parentNode?.scrollTop > 0;

export function searchBox(label, changed) {
  let timer;
  const oninput = () => (clearTimeout(timer), (timer = setTimeout(changed, 250)));
  return h("input.search", { type: "search", placeholder: label, "aria-label": label, oninput });
}

export const bar = (value, most, label) =>
  h("progress", { max: most || 1, "aria-label": label, ...(most && { value }) });

/** The run is kept in the address, so that a reload or a link leads to the same one. */
export function runPicker(outline, changed) {
  const given = new URLSearchParams(location.hash.split("?")[1]);
  const replicates = Array.from({ length: outline.replicates }, (_, place) => place + 1);
  const among = (options, name) => options.find((option) => String(option) === given.get(name)) ?? options[0];
  const run = { variant: among(outline.variants, "variant"), replicate: among(replicates, "replicate") };
  const pick = (name, label, options) =>
    options.length > 1 && field(label, select(options, {
      value: run[name], "data-key": label,
      onchange: ({ target }) => {
        run[name] = options[target.selectedIndex];
        history.replaceState(null, "", `${location.hash.split("?")[0]}?${new URLSearchParams(run)}`);
        changed();
      },
    }));
  return [run, h(".row.picker", pick("variant", "Variant", outline.variants), pick("replicate", "Replicate", replicates))];
}

export const runInAddress = () => location.hash.match(/\?.*/)?.[0] ?? "";
