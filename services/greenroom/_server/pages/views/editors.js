// The cast, the segments and the ontology. Each can be edited until the rounds begin.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { button, dialog, field, form, loading, note, paged, pill, searchBox, select, table, toast } from "../parts/widgets.js";
import { capital, side, STANCES } from "../parts/words.js";

const KINDS = ["person", "organization", "place", "product"];

export const stancePill = (stance) => pill(capital(stance), side(stance));

export function castEditor(study, editable) {
  const search = searchBox("Find an agent", () => list.reload());
  const cells = (agent) => [
    h("strong", agent.name), agent.segment, stancePill(agent.stance), agent.reason,
    editable && button(".quiet", "Edit", () => editAgent(study, agent, list.reload), `Edit ${agent.name}`),
  ];
  const list = paged(
    (cursor) => api(`GET ${study.path}/agents`, { query: { search: search.value, cursor, limit: 12 } }),
    (agents) => table(["Name", "Segment", "Starts", "Because (simulated)", ""], agents.map(cells)),
    note("No agent matches."));
  return [h(".row.filters", search), list];
}

function editAgent(study, agent, saved) {
  const text = (name, rows) => h("textarea", { name, rows, value: agent[name], required: Boolean(agent[name]) });
  const share = (name) => h("input", { name, type: "number", min: 0, max: 1, step: "any", required: true, value: agent[name] });
  dialog(`Edit ${agent.name}`, (close) => form([
    h(".grid",
      field("Starting stance", select(STANCES.map((each) => [each, capital(each)]), { name: "stance", value: agent.stance })),
      field("Activity, 0 to 1", share("activity")),
      field("Influence, 0 to 1", share("influence"))),
    field("Why they think so", text("reason", 2), "If you change the stance, change this to match."),
    field("Who they are", text("bio", 4)),
    field("What is at stake for them", text("stake", 2)),
    field("Goal", text("goal", 2)),
  ], "Save", async (values) => {
    const body = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== String(agent[name])));
    await api(`PATCH ${study.path}/agents/${agent.id}`, { body });
    close();
    toast(`${agent.name} is saved.`);
    saved();
  }));
}

/** A table whose cells write to its records. A column is [heading, get, set, options]. */
function sheet(records, columns, editable, [adding, blank]) {
  const touch = () => place.classList.add("unsaved");
  const place = h("div", { oninput: touch });
  const cell = (record, [heading, get, set, options]) => {
    if (!editable) return String(get(record) ?? "");
    const given = { "aria-label": heading, value: get(record), oninput: (event) => set(record, event.target.value) };
    return Array.isArray(options) ? select(options, given) : h("input", { ...given, ...options });
  };
  const draw = () => fill(place,
    table([...columns.map(([heading]) => heading), ""], records.map((record, number) => [
      ...columns.map((column) => cell(record, column)),
      editable && button(".quiet.danger", "Remove", () => (records.splice(number, 1), touch(), draw())),
    ])),
    editable && button(".quiet", adding, () => {
      records.push(structuredClone(blank));
      touch();
      draw().querySelector("tbody tr:last-child input").focus();
    }));
  return draw();
}

const plain = (heading, name, options) =>
  [heading, (record) => record[name], (record, value) => (record[name] = value), options];
const WEIGHT = { type: "number", min: 0, step: "any", required: true };

export function segmentsEditor(study, editable, polled) {
  return loading(async () => {
    const { segments } = await api(`GET ${study.path}/segments`);
    const stance = (name) => [capital(name), (s) => s.stances[name] ?? 0, (s, value) => (s.stances[name] = Number(value)), WEIGHT];
    const edited = sheet(segments, [
      plain("Name", "name", { required: true }),
      ["Who they are", (s) => s.bio, (s, value) => (s.bio = value.trim() || null)],
      plain("Share", "share", WEIGHT),
      ...(polled ? STANCES.map(stance) : []),
    ], editable, ["Add a segment", { name: "", share: 1, stances: {} }]);
    const hint = note("Shares and stances are weights. With no stances, a segment's are dealt evenly.");
    if (!editable) return [edited, hint];
    return form([edited, hint], "Save and draw the public again", () => study.steer("PUT /segments", {
      segments: segments.map((s) => ({ ...s, stances: Object.fromEntries(Object.entries(s.stances).filter(([, n]) => n)) })),
    }), note("Edits to members of the public are lost. Those to stakeholders are kept."));
  });
}

export function ontologyEditor(study, editable) {
  return loading(async () => {
    const { types, relations } = await api(`GET ${study.path}/ontology`);
    const sheets = h(".halves",
      sheet(types, [
        plain("Type of entity", "name", { required: true }),
        ["Kind", (type) => type.kind, (type, kind) => Object.assign(type, { kind, speaks: null }), KINDS],
      ], editable, ["Add a type", { name: "", kind: "organization" }]),
      sheet(relations, [plain("Relation", "name", { required: true }), plain("Meaning", "description")], editable, ["Add a relation", { name: "" }]));
    if (!editable) return sheets;
    const before = new Map(types.map((type) => [type.name, type]));
    const renamed = (names = []) => names.map((name) => before.get(name)).filter((type) => types.includes(type)).map(({ name }) => name);
    return form(sheets, "Save and build the graph again", () => study.steer("PUT /ontology", {
      types,
      relations: relations.map((each) => ({ ...each, sources: renamed(each.sources), targets: renamed(each.targets) })),
    }), note("Only people and organizations can be cast. The cast is drawn again too."));
  });
}
