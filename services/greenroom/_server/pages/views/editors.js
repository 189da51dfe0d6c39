// The cast, the segments and the ontology. Each can be edited until the rounds begin.

import { api } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { keep, keepingPlace, kept, remembered } from "../parts/kept.js";
import { button, confirmed, dialog, field, form, note, paged, pill, searchBox, select, table, toast } from "../parts/widgets.js";
import { capital, side, STANCES } from "../parts/words.js";

const KINDS = ["person", "organization", "place", "product"];

const REDRAWN = "The public is drawn again, so edits to its members are lost. Those to stakeholders are kept.";

export const stancePill = (stance, lead = "") => pill(capital(lead + stance), side(stance));

export function castEditor(study, editable) {
  const search = searchBox("Find an agent", () => list.reload());
  const cells = (agent) => [
    h("strong", agent.name), agent.segment, stancePill(agent.stance), agent.reason,
    editable && h(".row.tight",
      button(".quiet", "Edit", () => editAgent(study, agent, list.reload), `Edit ${agent.name}`),
      agent.stakeholder && button(".quiet.danger", "Remove", () => remove(agent.name), `Remove ${agent.name}`)),
  ];
  const remove = (name) => confirmed(`Remove ${name}?`, REDRAWN, "Remove them", () => study.steer("DELETE /stakeholders", undefined, { name }));
  const add = () => dialog("Add a stakeholder", (close) => remembered(`${study.id} stakeholder`, form([
    field("Name", h("input", { name: "name", required: true, maxlength: 80 })),
    field("Who they are", h("textarea", { name: "bio", rows: 4, required: true, maxlength: 4000 }), "They speak from this, so put nothing private in it."),
    note(REDRAWN),
  ], "Add them", async (body) => (await study.steer("POST /stakeholders", body), close()))));
  const list = paged(
    (cursor) => api(`GET ${study.path}/agents`, { query: { search: search.value, cursor, limit: 12 } }),
    (agents) => table(["Name", "Segment", "Starts", "Because (simulated)", ""], agents.map(cells)),
    note("No agent matches."));
  return [h(".row.filters", search, editable && button("", "Add a stakeholder", add)), list];
}

function editAgent(study, agent, saved) {
  const text = (name, rows) => h("textarea", { name, rows, value: agent[name], required: Boolean(agent[name]) });
  const share = (name) => h("input", { name, type: "number", min: 0, max: 1, step: "any", required: true, value: agent[name] });
  dialog(`Edit ${agent.name}`, (close) => remembered(`${study.id} agent ${agent.name}`, form([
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
    await api(`PATCH ${study.path}/agents/${agent.id}`, { body, query: { name: agent.name } });
    close();
    toast(`${agent.name} is saved.`);
    saved();
  })));
}

/** Records that are being edited. They are kept with the revision that they began from, until the server has them. */
function editing(study, name, stored, revision) {
  const key = `${study.id} unsaved ${name}`;
  const typed = kept(key);
  const edit = typed && !(typed.isSent && typed.revision !== revision) ? typed : { records: stored, revision };
  if (edit !== typed) keep(key, null);
  const status = h("p.warning", { role: "status" }, edit === typed && "These changes are not saved yet.");
  return {
    records: edit.records,
    touch: () => (keep(key, Object.assign(edit, { isSent: false })), fill(status, "These changes are not saved yet.")),
    beside: [button(".quiet", "Discard changes", () => (keep(key, null), study.dispatchEvent(new Event("redraw")))), status],
    async save(body) {
      keep(key, Object.assign(edit, { isSent: true }));
      try {
        await study.steer(`PUT /${name}`, body, { revision: edit.revision });
        keep(key, null);
      } catch (error) {
        if (error.status === 0) throw error;
        const isStale = error.message.startsWith("Someone has changed");
        if (isStale) edit.revision = (await api(`GET ${study.path}/outline`))[`${name}_revision`];
        this.touch();
        throw isStale ? new Error(`${error.message} Save again to replace that, or discard your changes to see it.`) : error;
      }
    },
  };
}

/** A table whose cells write to its records. A column is [heading, get, set, options]. */
function sheet(records, columns, touch, [adding, blank]) {
  const place = h("div", { oninput: touch });
  const cell = (record, number, [heading, get, set, options]) => {
    if (!touch) return String(get(record) ?? "");
    const given = { "aria-label": heading, "data-key": `${adding} ${heading} ${number}`, value: get(record), oninput: (event) => set(record, event.target.value) };
    return Array.isArray(options) ? select(options, given) : h("input", { ...given, ...options });
  };
  const draw = () => keepingPlace(() => fill(place,
    table([...columns.map(([heading]) => heading), ""], records.map((record, number) => [
      ...columns.map((column) => cell(record, number, column)),
      touch && button(".quiet.danger", "Remove", () => (records.splice(number, 1), touch(), draw())),
    ])),
    touch && button(".quiet", adding, () => {
      records.push(structuredClone(blank));
      touch();
      draw();
      place.querySelector("tbody tr:last-child input").focus();
    })));
  draw();
  return place;
}

const plain = (heading, name, options) =>
  [heading, (record) => record[name], (record, value) => (record[name] = value), options];
const WEIGHT = { type: "number", min: 0, step: "any", required: true };
const AGE = { type: "number", min: 1, max: 120, required: true };

export async function segmentsEditor(study, outline, editable) {
  const stored = (await api(`GET ${study.path}/segments`)).segments;
  const edit = editable && editing(study, "segments", stored, outline.segments_revision);
  const segments = edit ? edit.records : stored;
  const stance = (name) => [capital(name), (s) => s.stances[name] ?? 0, (s, value) => (s.stances[name] = Number(value)), WEIGHT];
  const age = (heading, end) => [heading, (s) => s.ages[end], (s, value) => (s.ages[end] = Number(value)), AGE];
  const edited = sheet(segments, [
    plain("Name", "name", { required: true, maxlength: 80 }),
    ["Who they are", (s) => s.bio, (s, value) => (s.bio = value.trim() || null)],
    plain("Share", "share", WEIGHT), age("Youngest", 0), age("Oldest", 1), plain("Gender", "gender", ["any", "women", "men"]),
    ...(outline.proposition ? STANCES.map(stance) : []),
  ], edit.touch, ["Add a segment", { name: "", share: 1, stances: {}, ages: [18, 80], gender: "any" }]);
  const hint = note("Shares and stances are weights. With no stances, a segment's are dealt evenly.");
  if (!edit) return [edited, hint];
  return form([edited, hint, note(REDRAWN)], "Save and draw the public again", () => edit.save({
    segments: segments.map((s) => ({ ...s, stances: Object.fromEntries(Object.entries(s.stances).filter(([, n]) => n)) })),
  }), edit.beside);
}

export async function ontologyEditor(study, outline, editable) {
  const stored = await api(`GET ${study.path}/ontology`);
  stored.types.forEach((type) => (type.was = type.name));
  const edit = editable && editing(study, "ontology", stored, outline.ontology_revision);
  const { types, relations } = edit ? edit.records : stored;
  const sheets = h(".halves",
    sheet(types, [
      plain("Type of entity", "name", { required: true }),
      ["Kind", (type) => type.kind, (type, kind) => Object.assign(type, { kind, speaks: null }), KINDS],
    ], edit.touch, ["Add a type", { name: "", kind: "organization" }]),
    sheet(relations, [plain("Relation", "name", { required: true }), plain("Meaning", "description")], edit.touch, ["Add a relation", { name: "" }]));
  if (!edit) return sheets;
  const renamed = (names = []) => types.filter(({ was }) => names.includes(was)).map(({ name }) => name);
  return form([sheets, note("Only people and organizations can be cast. The cast is drawn again too.")], "Save and build the graph again", () => edit.save({
    types: types.map(({ was, ...type }) => type),
    relations: relations.map((each) => ({ ...each, sources: renamed(each.sources), targets: renamed(each.targets) })),
  }), edit.beside);
}
