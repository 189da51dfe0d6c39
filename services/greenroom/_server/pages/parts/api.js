export const ROOT = "api/v1";
export const session = {};

/** An Idempotency-Key. `crypto.randomUUID` is missing over plain HTTP. */
export const token = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** api("GET /studies", {query, body, once}). A body is an object, JSON text or a file. */
export async function api(route, { query = {}, body, once } = {}) {
  const [method, path] = route.split(" ");
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const isFile = body instanceof Blob;
  if (isFile && body.size > session.upload_mb * 1e6) {
    throw new Error(`${body.name} is larger than this server's limit of ${session.upload_mb} MB.`);
  }
  const response = await fetch(`${ROOT}${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`, {
    method,
    body: isFile || typeof body === "string" ? body : JSON.stringify(body),
    keepalive: typeof body === "string" && body.length < 15000, // So a last edit outlives its page.
    headers: {
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
      ...(session.csrf && { "X-CSRF-Token": session.csrf }),
      ...(once && { "Idempotency-Key": once }),
    },
  }).catch(() => {
    throw Object.assign(new Error("The server does not answer. Check your connection, and try again."), { status: 0 });
  });
  const answer = await response.json().catch(() => ({}));
  if (response.ok) return answer;
  if (response.status === 401 && session.name) {
    session.name = session.csrf = null;
    dispatchEvent(new Event("signedout"));
  }
  const error = new Error(answer.message ?? `The server answered with status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

/** Calls `work` again and again until `signal` aborts. It may return false to stop. */
export async function every(milliseconds, signal, work) {
  while (await new Promise((done) => setTimeout(() => done(!signal.aborted), milliseconds))) {
    if (!document.hidden && (await work()) === false) return;
  }
}
