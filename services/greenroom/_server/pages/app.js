// The shell: who is signed in, and which page the address names.

import { api, session } from "./parts/api.js";
import { h } from "./parts/dom.js";
import { button, empty, loading } from "./parts/widgets.js";
import { draftPage } from "./views/draft.js";
import { signInPage } from "./views/signin.js";
import { studiesPage } from "./views/studies.js";
import { studyPage } from "./views/study.js";
import { systemPage } from "./views/system.js";

const main = document.getElementById("main");
let visit = new AbortController();

function pageAt([first, ...rest], signal) {
  if (!session.name) return signInPage(show);
  if (!first) return studiesPage(signal);
  if (first === "new") return [h("h1", "New study"), draftPage(null, signal)];
  if (first === "system") return systemPage(signal);
  if (first === "studies" && rest[0]) return studyPage(rest[0], rest[1], signal);
  return empty("There is no such page", h("a", { href: "#/" }, "Go to your studies"));
}

function header(first) {
  const link = (name, text, here) =>
    h("a", { href: `#/${name}`, "aria-current": here && "page" }, text);
  const signOut = async () => {
    visit.abort();
    Object.assign(session, await api("DELETE /session"));
    show();
  };
  return [
    h("button.skip", { onclick: () => main.focus() }, "Skip to the content"),
    h("a.brand", { href: "#/" }, h("img", { src: "assets/icon.svg", alt: "" }), "Greenroom"),
    session.name && [
      h("nav", { "aria-label": "Main" },
        link("", "Studies", !first || first === "studies"),
        session.role !== "viewer" && link("new", "New study", first === "new"),
        link("system", "System", first === "system")),
      session.has_keys &&
        h("div.who", h("span", `${session.name} · ${session.role}`), button(".quiet", "Sign out", signOut)),
    ],
  ];
}

function show(event) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const path = location.hash.split("/").slice(1).map(encodeURIComponent);
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  main.replaceChildren(loading(async () => {
    if (!session.name) Object.assign(session, await api("GET /session"));
    document.getElementById("top").replaceChildren(h("div.bar", header(path[0])));
    return pageAt(path, signal);
  }));
  if (event) main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
addEventListener("signedout", show);
show();
