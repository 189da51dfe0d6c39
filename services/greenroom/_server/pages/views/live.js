// A study as it plays.

import { api } from "../parts/api.js";
import { chart } from "../parts/chart.js";
import { fill, h } from "../parts/dom.js";
import { remembered } from "../parts/kept.js";
import { openThread, post } from "../parts/posts.js";
import { bar, button, card, dialog, empty, field, form, isInUse, loading, note, paged, runPicker, select, tile, toast } from "../parts/widgets.js";
import { capital, moment, number, plain, span } from "../parts/words.js";

const RESTING = { queued: "Waiting in the queue", review: "Ready to review" };

export function progressTiles(study, signal) {
  const [tiles, latest] = [h(".tiles"), h("p.latest")];
  const draw = () => {
    const { state, progress: now } = study.now;
    const running = state === "running";
    fill(tiles,
      tile(running ? now.stage || "Starting" : RESTING[state] ?? capital(state),
        running && now.steps > 1 ? `${number(now.done)} of ${number(now.steps)} steps` : "stage",
        running && bar(now.done, now.steps > 1 && now.steps, "Progress of this stage")),
      tile(running && now.seconds_left ? span(now.seconds_left) : "–", "left in this stage"),
      !study.now.is_pretest && tile(now.rounds ? `${number(now.rounds_played)} of ${number(now.rounds)}` : "–", "rounds, over all runs"),
      tile(number(now.tokens), "tokens used"));
    fill(latest, running && now.latest && [h("strong", "Just now (simulated): "), now.latest]);
  };
  study.on("progress", draw, signal);
  draw();
  return [tiles, latest];
}

export function livePage(study, outline, signal) {
  const lines = h("ol.log", { tabindex: 0, "aria-label": "Log" });
  const drawLog = () => fill(lines, study.notices.toReversed().map(({ time, text }) =>
    h("li", h("time", new Date(time).toLocaleTimeString("en-GB")), plain(text))));
  study.on("notice", drawLog, signal);
  drawLog();
  if (study.now.is_pretest) return [progressTiles(study, signal), card("Log", lines)];
  const debate = outline?.has_cast
    ? played(study, outline, signal)
    : empty("The debate has not begun", "Greenroom first reads the documents, builds their graph and casts the agents.");
  return [progressTiles(study, signal), debate, card("Log", lines)];
}

function played(study, outline, signal) {
  const [run, picker] = runPicker(outline, () => feeds.forEach((feed) => feed.reload()));
  const platforms = outline.platforms.filter((platform) => platform !== "backchannel");
  const deed = ({ round, what, text, simulated }) =>
    h("li", h("small", moment(round), simulated && " · simulated"), h("strong", { dir: "auto" }, what), text && h("p", { dir: "auto" }, text));
  const feeds = platforms.map((platform) => outline.is_game
    ? paged(
      (cursor) => api(`GET ${study.path}/actions`, { query: { ...run, cursor, limit: 40 } }),
      (deeds) => h("ul.facts", deeds.map(deed)),
      note("Nothing has happened yet in this run."))
    : paged(
      (cursor) => api(`GET ${study.path}/posts`, { query: { ...run, platform, cursor, limit: 15 } }),
      (posts) => posts.map((each) => post(each, (id) => openThread(study.id, run, id))),
      note("Nothing has been posted here yet in this run.")));
  const newer = feeds.map((feed, place) =>
    button(".quiet", "Show the latest", () => ((newer[place].hidden = true), feed.reload())));
  newer.forEach((each) => (each.hidden = true));
  const opinion = outline.proposition && loading(async () => {
    const { lines } = await api(`GET ${study.path}/opinion`);
    return chart("Public support by round", lines, { rounds: outline.rounds, height: 190 });
  });
  const pending = loading(async () => {
    const events = await api(`GET ${study.path}/injections`);
    const withdraw = async (id) => (await api(`DELETE ${study.path}/injections/${id}`), toast("The event is withdrawn."), pending.reload());
    return events.length > 0 && card("Events still to come", h("ul.documents", events.map(({ id, variant, round, origin, text }) => h("li",
      h(".about", text, h("small", `${capital(origin)} · round ${round} · ${variant ?? "every variant"}`)),
      study.now.may_steer && study.now.state !== "cancelled" && button(".quiet.danger", "Withdraw", () => withdraw(id))))));
  });
  let due = null;
  study.on("round stage state", () => {
    due ??= setTimeout(() => {
      due = null;
      if (signal.aborted) return;
      feeds.forEach((feed, place) => (isInUse(feed) ? (newer[place].hidden = false) : feed.reload()));
      opinion?.reload();
      pending.reload();
    }, 600);
  }, signal);
  const controls = h(".row");
  const drawControls = () => {
    const { may_steer: maySteer, state } = study.now;
    fill(controls, maySteer && state !== "cancelled" && [
      state !== "finished" && (study.now.playing_branch || !study.now.has_result) && button("", "Inject an event", () => addEvent(study, run, false)),
      button("", "Branch from a round", () => addEvent(study, run, true)),
      study.now.has_result && h("a.button.primary", { href: `#${study.path}/results` }, "See the results"),
    ]);
  };
  study.on("state", drawControls, signal);
  drawControls();
  return [
    opinion && card(`Public ${outline.support_is_disagreement ? "disagreement with" : "support"}: “${outline.proposition}”`, opinion),
    h(".heading", picker, controls),
    pending,
    h(".feeds", feeds.map((feed, place) =>
      h("section.card", h(".heading", h("h2", capital(platforms[place])), newer[place]), h(".feed", { tabindex: 0 }, feed)))),
  ];
}

async function addEvent(study, run, branching) {
  const outline = await api(`GET ${study.path}/outline`);
  const { items } = await api(`GET ${study.path}/runs`, { query: { limit: 200 } });
  const reached = Math.max(0, ...items.map(({ round }) => round));
  const round = branching ? Math.ceil(outline.rounds / 2) : Math.min(reached + 2, outline.rounds);
  const author = field("Made by", h("input", { name: "author" }), "The name of someone in the cast.");
  const kind = select([["news", "A piece of news"], ["text", "A statement"], ["rumour", "A rumour, told to three at random"]].slice(0, outline.is_game ? 1 : 3), {
    name: "kind",
    onchange: () => (author.hidden = !(author.control.required = kind.value === "text")),
  });
  author.hidden = true;
  const variants = branching ? outline.variants : [...(study.now.playing_branch ? [] : [["", "Every variant"]]), ...outline.open_variants];
  dialog(branching ? "Branch from a round" : "Inject an event", (close) => remembered(`${study.id} event ${branching}`, form([
    note(branching
      ? "A branch is a new variant. It keeps the rounds before this one, and plays the rest with your event."
      : "A run that is already past this round goes back to it, and plays on from there."),
    outline.is_game && note("News changes what everyone knows, and none of the rules."),
    branching && field("Name of the branch", h("input", { name: "name", required: true, maxlength: 80 })),
    field("What happens", h("textarea", { name: "words", rows: 4, required: true })),
    h(".grid",
      field("Kind", kind),
      field("In round", h("input", { name: "round", type: "number", min: 1, max: outline.rounds, value: round, required: true })),
      field(branching ? "Branch from" : "Variant", select(variants, { name: "variant", value: branching ? run.variant : [variants[0]].flat()[0] }))),
    author,
  ], branching ? "Add the branch" : "Inject it", async (values) => {
    const event = {
      round: Number(values.round),
      [values.kind]: values.words,
      ...{ text: { author: values.author }, rumour: { count: 3 } }[values.kind],
    };
    const variant = values.variant || null;
    if (branching) await study.steer("POST /branches", { name: values.name, variant, events: [event] });
    toast(branching ? `The branch “${values.name}” is added.` : (await api(`POST ${study.path}/injections`, { body: { variant, event } })).message);
    close();
    study.dispatchEvent(new Event("stage"));
  })));
}
