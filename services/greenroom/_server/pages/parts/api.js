import { startAfresh } from "./kept.js";
import { plain } from "./words.js";

export const ROOT = "api/v1";
export const session = {};
const tabs = new BroadcastChannel("session");
let person = sessionStorage.getItem("person");

/** An Idempotency-Key. `crypto.randomUUID` is missing over plain HTTP. */
export const token = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Whenever someone signs in or out, here or in another tab. What was typed is only for who typed it. */
export function adopt(now, { isNews = true, isSamePerson = false } = {}) {
  const before = session.name;
  if (isNews) tabs.postMessage(null);
  if (now.name && person && now.name !== person && !isSamePerson) return startAfresh();
  if (now.name) sessionStorage.setItem("person", (person = now.name));
  Object.assign(session, now);
  if (before !== now.name) dispatchEvent(new Event("session"));
}

export const checkSession = async () => adopt(await api("GET /session"), { isNews: false });
tabs.onmessage = () => checkSession().catch(() => {});

async function send(route, { query = {}, body, once } = {}, isRepeat = false) {
  const [method, path] = route.split(" ");
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const isFile = body instanceof Blob;
  if (isFile && body.size > session.upload_mb * 1e6) {
    throw new Error(`${body.name} is larger than this server's limit of ${session.upload_mb} MB.`);
  }
  const sent = isFile ? body : JSON.stringify(body);
  const response = await fetch(`${ROOT}${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`, {
    method,
    body: sent,
    keepalive: sent?.length < 15000, // So a last edit outlives its page.
    headers: {
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
      ...(session.csrf && { "X-CSRF-Token": session.csrf }),
      ...(once && { "Idempotency-Key": once }),
    },
  }).catch(() => {
    throw Object.assign(new Error("The server does not answer. Check your connection, and try again."), { status: 0 });
  });
  if (response.ok) return response;
  // The session has ended or been replaced. The request waits for the same person to sign in again.
  if ([401, 403].includes(response.status) && path !== "/session" && !isRepeat) {
    const csrf = session.csrf;
    await checkSession();
    if (!session.name) await new Promise((done) => addEventListener("session", done, { once: true }));
    if (response.status === 401 || session.csrf !== csrf) return send(route, { query, body, once }, true);
  }
  const { message = `The server answered with status ${response.status}.` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(plain(message)), { status: response.status });
}

/** api("GET /studies", {query, body, once}). A body is an object or a file. */
export const api = async (route, options) => (await send(route, options)).json();

/** A link would show nothing if this failed. */
export async function download(path, query) {
  const response = await send(`GET ${path}`, { query });
  const [, name] = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/** Calls `work` again and again until `signal` aborts. It may return false to stop. */
export async function every(milliseconds, signal, work) {
  while (await new Promise((done) => setTimeout(() => done(!signal.aborted), milliseconds))) {
    if (!document.hidden && session.name && (await work()) === false) return;
  }
}
