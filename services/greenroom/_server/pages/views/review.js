// The gate and the knowledge graph, above what can be edited.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { key, map } from "../parts/map.js";
import { button, card, dialog, empty, loading, note, paged, pill, searchBox, select } from "../parts/widgets.js";
import { capital, colour, counted, MEASURES, number } from "../parts/words.js";
import { castEditor, ontologyEditor, segmentsEditor } from "./editors.js";
import { progressTiles } from "./live.js";

export async function reviewPage(study, outline, signal) {
  const { state, may_steer: maySteer } = study.now;
  const busy = ["queued", "running"].includes(state);
  const editable = maySteer && !outline?.has_runs && ["review", "paused", "failed"].includes(state);
  if (outline?.is_game) return outline.has_cast ? card("Cast", castEditor(study, editable)) : progressTiles(study, signal);
  if (busy ? !outline?.has_runs : !outline?.gate) {
    return busy
      ? [progressTiles(study, signal), empty("Building the graph and the cast", "This page fills in when they are ready. You can leave it meanwhile.")]
      : [empty("There is no graph to review", "The study stopped before its graph passed the gate. Go back to the draft, and add a document that names the people and bodies concerned."),
        outline?.has_ontology && card("Ontology", await ontologyEditor(study, outline, editable))];
  }
  const { nodes, typed_nodes: typed, edges } = outline.gate;
  return [
    h("p.gate", pill("Gate passed", "finished"),
      `${counted(nodes, "entity", "entities")}, ${number(typed)} with a type, and ${counted(edges, "fact")}.`),
    outline.proposition && card("What the polls ask",
      h("dl", Object.entries(outline.measures).map(([name, question]) => [h("dt", MEASURES[name]), h("dd", { dir: "auto" }, question)])),
      note("Each is reported from 0 to 100. First reactions to drafts are asked in several wordings.",
        outline.support_is_disagreement && " The statement is worded against the author, so support counts disagreement with it.")),
    card("Knowledge graph", graph(study)),
    outline.has_cast && card("Cast", castEditor(study, editable)),
    card("Segments of the public", await segmentsEditor(study, outline, editable)),
    card("Ontology", await ontologyEditor(study, outline, editable)),
  ];
}

function graph(study) {
  const panel = h(".panel", { "aria-live": "polite" }, note("Choose an entity to see its facts and where they come from."));
  const drawn = map("Knowledge graph", (node) => fill(panel, entity(study, node)));
  const search = searchBox("Find an entity", () => legend.reload());
  const type = select([["", "Every type"]], { "aria-label": "Type", onchange: () => legend.reload() });
  const legend = loading(async () => {
    const found = await api(`GET ${study.path}/graph`, { query: { type: type.value, search: search.value } });
    const types = Object.keys(found.types);
    if (type.length === 1) type.append(...types.map((name) => h("option", { value: name }, `${capital(name)} (${found.types[name]})`)));
    drawn.show(
      found.nodes.map((node) => ({ ...node, colour: colour(types.indexOf(node.type)), radius: Math.min(6 + 1.5 * Math.sqrt(node.facts), 16) })),
      found.edges.map((edge) => ({ ...edge, name: edge.relation, dashed: edge.superseded })));
    return [
      h(".legend", types.slice(0, 7).map((name, place) => key(capital(name), colour(place))), types.length > 7 && key("Other", colour(7))),
      note(found.matching ? `Showing ${number(found.nodes.length)} of ${number(found.matching)}. A dashed line is a superseded fact.` : "No entity matches."),
    ];
  });
  return [h(".row.filters", search, type), h(".beside", h("div", drawn, legend), panel)];
}

function entity(study, node) {
  const path = `${study.path}/entities/${node.id}`;
  const mentions = loading(async () => {
    const { passages } = await api(`GET ${path}`);
    return h(".row.mentions", note(`Named in ${counted(passages.length, "passage")}:`),
      passages.slice(0, 12).map((id) => button(".link", String(id + 1), () => openPassage(study, id, node.name), `Passage ${id + 1}`)));
  });
  const fact = (each) => h(`li${each.superseded ? ".superseded" : ""}`,
    h("strong", `${each.source} · ${each.relation} · ${each.target}`),
    each.superseded && pill("Superseded", "paused"),
    h("p", { dir: "auto" }, each.sentence),
    button(".link", each.citation, () => openPassage(study, each.passage, each.sentence)));
  return [
    h("h3", node.name, " ", pill(node.type)),
    mentions,
    paged((cursor) => api(`GET ${path}/facts`, { query: { cursor } }),
      (facts) => h("ul.facts", facts.map(fact)), note("No fact ties it to another entity.")),
  ];
}

function openPassage(study, id, marked) {
  dialog("Source passage", () => loading(async () => {
    const { text, document: name, page, role } = await api(`GET ${study.path}/passages/${id}`);
    return [
      h("p.extract", { dir: "auto" }, text.split(marked).flatMap((part, place) => [place > 0 && h("mark", marked), part])),
      note(name, page && `, page ${page}`, " ", pill(capital(role))),
    ];
  }));
}
