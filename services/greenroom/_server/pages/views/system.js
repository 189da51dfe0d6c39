// The stack and the queue and, for admins, the keys and the audit log.

import { adopt, api, every, session } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { bar, button, card, confirmed, dialog, field, form, loading, note, paged, pill, problem, row, searchBox, select, table, waiting } from "../parts/widgets.js";
import { capital, counted, number, person, plain, when } from "../parts/words.js";

const WORK = {
  play: "Study", digest: "Preparing a study's pages", erase: "Deletion", smoke: "Smoke test", backtest: "Backtest",
  interview: "Interview", poll: "Poll", analyst: "Question to the analyst",
};
const verdict = (ok) => pill(ok ? "OK" : "Failed", ok ? "finished" : "failed");

export function systemPage(signal) {
  document.title = "System · Greenroom";
  const isAdmin = session.role === "admin";
  const stack = loading(async () => {
    const { version, model, workers, record, studies_at_once: atOnce } = await api("GET /system");
    return [
      h("dl", Object.entries({ Model: model, Workers: workers }).map(([name, { ok, detail }]) =>
        [h("dt", name), h("dd", verdict(ok), " ", plain(detail))]), record && [h("dt", "Its record"), h("dd", plain(record))]),
      note(`Greenroom ${version}. It runs ${counted(atOnce, "study", "studies")} at a time, and a comparison beside them. `,
        h("a", { href: "api/v1/openapi.json" }, "The API's OpenAPI document")),
    ];
  });
  const queue = paged(
    (cursor) => api("GET /system/queue", { query: { cursor } }),
    (tasks) => table(["Work", "Study", "Status"], tasks.map((task) => [
      WORK[task.kind],
      task.study ? h("a", { href: `#/studies/${task.study}` }, task.title) : ["smoke", "backtest"].includes(task.kind) ? "–" : "Someone else's",
      task.running ? pill("Running", "running") : pill(`Waiting since ${when(task.since)}`),
    ])),
    note("Nothing is running or waiting."));
  every(3000, signal, queue.refresh);
  every(30000, signal, stack.reload);
  return [
    h("h1", "System"),
    h(".halves", card("Model and workers", stack), card("Queue", queue)),
    card("Smoke test", smoke(isAdmin, signal)),
    isAdmin && [card("Backtest", backtest(signal, stack.reload)), card("Keys", keys(signal)), card("Audit log", audit(signal))],
  ];
}

function smoke(isAdmin, signal) {
  const shown = loading(async () => {
    const { running, ended, result, error } = await api("GET /system/smoke");
    return [
      running && waiting("Checking the stack…"),
      error && problem(error),
      result && table(["Check", "Result", "Detail"], [
        ...result.checks.map((check) => [capital(check.name), verdict(!check.exit_status), plain(check.detail)]),
        ...result.not_reached.map((name) => [capital(name), pill("Not reached"), ""]),
      ]),
      result?.load.length > 0 && table(["Requests at once", "Turns a minute"], result.load.map((level) =>
        [level.concurrency, number(Math.round(level.turns_a_minute))])),
      !running && note(ended ? `Run on ${when(ended)}.` : "It has not been run here yet. It checks the model, the embedder, FalkorDB and Ray."),
    ];
  });
  every(2000, signal, () => shown.contains(document.activeElement) || shown.reload());
  const start = (load) => async () => (await api("POST /system/smoke", { body: { load } }), shown.reload());
  return [shown, isAdmin && row(button("", "Run the checks", start(false)), button("", "Check and measure speed", start(true)))];
}

function backtest(signal, onEnd) {
  let wasRunning = false;
  const shown = loading(async () => {
    const { name, running, progress, result, error } = await api("GET /system/backtest");
    if (wasRunning && !running) onEnd();
    wasRunning = running;
    return [
      running && [waiting(`Measuring the model on ${name}…`), progress?.steps > 1 && bar(progress.done, progress.steps, "Progress")],
      error && problem(error),
      result && [h("h3", name), h("pre.scroll", { tabindex: 0 }, plain(result))],
    ];
  });
  every(2000, signal, () => (wasRunning ? shown.reload() : null));
  const start = async ({ file, scale }, made) => {
    await api("POST /system/backtest", { query: { name: file.name, scale: scale.trim() }, body: file });
    made.reset();
    await shown.reload();
  };
  return [
    note("Measure the model against real people. A table of message experiments gives it the record that every verdict shows. A survey tests its personas. The file is deleted afterwards."),
    form(h(".halves",
      field("Experiments or a survey", h("input", { name: "file", type: "file", accept: ".csv,.tsv,.txt,.xlsx", required: true })),
      field("Scale", h("input", { name: "scale", placeholder: "1:5" }), "Only if answers are numbers: those for disagreeing and agreeing most.")),
    "Run the backtest", start),
    shown,
  ];
}

function keys(signal) {
  const revoke = (name) => confirmed("Revoke this key?", `${name} will be signed out at once. Their studies are kept.`, "Revoke it",
    async () => (await api(`DELETE /keys/${encodeURIComponent(name)}`), list.reload()));
  const reveal = async (made, route, body, close) => {
    const { name, key } = await api(route, { body });
    const box = h("input", { value: key, readonly: true });
    // The first key shuts out whoever made it, and so does replacing one's own.
    if (!session.has_keys || name === session.name) adopt(await api("POST /session", { body: { key } }), { isSamePerson: true });
    fill(made.parentNode, field(`The key of ${name}`, box, "Copy it now. It cannot be shown again."), button(".primary", "Done", close));
    box.select();
    list.reload();
  };
  const replace = (name) => dialog("Replace this person's key?", (close) => form(
    note(`The old key stops working at once. ${name} keeps their role, studies, shares and questions.`),
    "Replace it",
    (_, made) => reveal(made, `POST /keys/${encodeURIComponent(name)}/replacement`, {}, close)));
  const list = paged(
    (cursor) => api("GET /keys", { query: { cursor } }),
    (all) => table(["Name", "Role", "Zep project", "Made", ""], all.map(({ name, role, project, created, revoked }) => [
      h("strong", person(name)), capital(role), project, when(created),
      revoked ? pill("Revoked") : row(
        button(".quiet", "Replace", () => replace(name), `Replace the key of ${name}`),
        button(".quiet.danger", "Revoke", () => revoke(name), `Revoke ${name}`)),
    ])),
    note(session.has_keys ? "Only the first admin's key is in use." : "With no keys, only the user who started the server can use it. Once there is one, everyone signs in."));
  const add = () => dialog("Add a key", (close) => form(
    h(".grid",
      field("Name", h("input", { name: "name", required: true, maxlength: 64, autocomplete: "off" }), "Such as Mary Jones"),
      field("Role", select(session.has_keys ? ["analyst", "viewer", "admin"] : ["admin"], { name: "role" }),
        "A viewer reads, an analyst runs studies, an admin sees all."),
      field("Zep project", h("input", { name: "project", autocomplete: "off" }), "Keys of one project share its graphs. Leave it empty for a new one.")),
    "Make the key",
    ({ project, ...body }, made) => reveal(made, "POST /keys", { ...body, name: body.name.trim(), project: project.trim() || null }, close)));
  every(5000, signal, list.refresh);
  return [list, button("", "Add a key", add)];
}

function audit(signal) {
  const match = searchBox("Search the audit log", () => list.reload());
  const list = paged(
    (cursor) => api("GET /audit", { query: { match: match.value.trim(), cursor, limit: 15 } }),
    (deeds) => table(["When", "Who", "Did", "To", "From"], deeds.map((deed) =>
      [when(deed.time), person(deed.who) || "–", deed.action, deed.title ? h("a", { href: `#/studies/${deed.target}` }, deed.title) : deed.target, deed.address])),
    note("Nothing matches."));
  every(5000, signal, list.refresh);
  return [h(".row.filters", match), list];
}
