// A draft's fields, kept in step with the server. Each change is sent on its own, so two tabs can share a draft.

import { api, every, token } from "./api.js";
import { keep, kept } from "./kept.js";

export class Drafting extends EventTarget {
  #queue = Promise.resolve();
  #timer = null;
  #typist;
  /** By field: what was typed and is not yet saved, and what the server had then. */
  #changes = {};
  #seen = {};
  /** The fields that another tab changed while they were being typed in here. */
  contested = new Set();
  /** What else has to reach the server before the study starts. Each rejects if it cannot. */
  unfinished = new Map();

  /** With no `id`, the study is made by the first change, from `blank`. */
  constructor(id, drafted, signal, blank) {
    super();
    Object.assign(this, { id, drafted, blank, key: `draft ${id ?? location.hash}` });
    const { changes = {}, seen = {}, once = token(), typist = token() } = kept(this.key) ?? {};
    [this.#changes, this.#seen, this.once, this.#typist] = [changes, seen, once, typist];
    if (this.isUnsaved) this.#later(0);
    const flush = () => this.#timer && this.save().catch(() => {});
    signal.addEventListener("abort", flush);
    addEventListener("pagehide", flush, { signal });
    addEventListener("beforeunload", (event) => this.failure && this.isUnsaved && event.preventDefault(), { signal });
    every(4000, signal, () => (this.id && !this.isUnsaved ? this.send("GET /draft").catch(() => {}) : null));
  }

  get isUnsaved() {
    return Object.keys(this.#changes).length > 0;
  }

  get(name) {
    return this.#changes[name] ?? this.drafted.fields[name] ?? "";
  }

  get variants() {
    const added = Object.keys(this.#changes).filter((name) => name.startsWith("variant/")).map((name) => name.split("/")[1]);
    return [...new Set([...this.drafted.variant_keys, ...added])].filter((key) => !this.get(`variant/${key}/removed`));
  }

  set(changes) {
    for (const [name, value] of Object.entries(changes)) {
      this.#seen[name] ??= this.drafted.fields[name] ?? "";
      this.#changes[name] = String(value);
    }
    this.#later(400);
    this.#say("Saving…");
  }

  settle(name, keepsOwn) {
    this.contested.delete(name);
    this.#seen[name] = this.drafted.fields[name];
    if (!keepsOwn) this.#drop(name);
    this.set({});
  }

  async save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    try {
      await this.send("PATCH /draft");
    } catch (error) {
      if (error.status === 0 || error.status >= 500) this.#later(3000);
      this.#say("Not saved", error.message);
      throw error;
    }
  }

  /** One request at a time, so that they land in order. */
  send(route, options) {
    const sent = this.#queue.then(async () => {
      if (!this.id) await this.#create();
      const changes = route === "PATCH /draft" ? { ...this.#changes } : null;
      const given = changes ? { body: { changes, seen: this.#seen, typist: this.#typist } } : options;
      this.drafted = await api(route.replace(" ", ` /studies/${this.id}`), given);
      for (const [name, value] of Object.entries(changes ?? {})) {
        if ((this.drafted.fields[name] ?? "") !== value) this.contested.add(name);
        else if (this.#changes[name] === value) this.#drop(name);
        else this.#seen[name] = value;
      }
      this.#say(this.contested.size ? "Not saved" : this.isUnsaved ? "Saving…" : route === "GET /draft" ? this.status : "Saved");
    });
    this.#queue = sent.catch(() => {});
    return sent;
  }

  async #create() {
    this.#say("Saving…");
    const { id } = await api("POST /studies", { once: this.once });
    const { fields: seen } = await api(`GET /studies/${id}/draft`);
    await api(`PATCH /studies/${id}/draft`, { body: { changes: this.blank, seen, typist: this.#typist } });
    if (this.key === `draft ${location.hash}`) history.replaceState(null, "", `#/studies/${id}`);
    keep(this.key, null);
    Object.assign(this, { id, key: `draft ${id}` });
    this.#say("Saving…");
  }

  #drop(name) {
    delete this.#changes[name];
    delete this.#seen[name];
    this.contested.delete(name);
  }

  #later(milliseconds) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save().catch(() => {}), milliseconds);
  }

  #say(status, failure) {
    Object.assign(this, { status, failure });
    keep(this.key, this.isUnsaved || !this.id ? { changes: this.#changes, seen: this.#seen, once: this.once, typist: this.#typist } : null);
    this.dispatchEvent(new Event("change"));
  }

  /** Calls `draw` now, and whenever `of()` gives something else. */
  watch(of, draw) {
    let last;
    const check = () => last !== (last = JSON.stringify(of() ?? null)) && draw();
    this.addEventListener("change", check);
    check();
  }

  /** Ties a control to a field. */
  bound(name, control) {
    control.addEventListener("input", () => this.set({ [name]: control.value }));
    this.watch(() => this.get(name), () => control.value !== this.get(name) && (control.value = this.get(name)));
    return control;
  }
}
