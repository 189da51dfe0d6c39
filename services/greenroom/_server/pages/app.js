// The shell: who is signed in, and which page the address names.

import { adopt, api, checkSession, session } from "./parts/api.js";
import { fill, h } from "./parts/dom.js";
import { forget } from "./parts/kept.js";
import { button, empty, loading, toast } from "./parts/widgets.js";
import { person } from "./parts/words.js";
import { draftPage } from "./views/draft.js";
import { signInPage } from "./views/signin.js";
import { studiesPage } from "./views/studies.js";
import { studyPage } from "./views/study.js";
import { systemPage } from "./views/system.js";

const [main, top, door] = ["main", "top", "signin"].map((id) => document.getElementById(id));
const NEW = { compare: ["Compare drafts", "pretest"], new: ["New study", "study"] };
const place = () => location.hash.split("?")[0].split("/").slice(1).map(encodeURIComponent);
let visit = null;

function pageAt([first, ...rest], signal) {
  if (!first) return studiesPage(signal);
  if (Object.hasOwn(NEW, first) && session.role !== "viewer") {
    document.title = `${NEW[first][0]} · Greenroom`;
    return [h("h1", NEW[first][0]), draftPage(null, signal, NEW[first][1])];
  }
  if (first === "system") return systemPage(signal);
  if (first === "studies" && rest[0]) return studyPage(rest[0], rest[1], signal);
  return empty("There is no such page", h("a", { href: "#/" }, "Go to your studies"));
}

function drawHeader() {
  const [first] = place();
  const link = (name, text, here) => h("a", { href: `#/${name}`, "aria-current": here && "page" }, text);
  const signOut = async () => {
    leave();
    adopt(await api("DELETE /session"));
    forget();
  };
  fill(top, h("div.bar",
    h("button.skip", { onclick: () => main.focus() }, "Skip to the content"),
    h("a.brand", { href: "#/" }, h("img", { src: "assets/icon.svg", alt: "" }), "Greenroom"),
    session.name && [
      h("nav", { "aria-label": "Main" },
        link("", "Studies", !first || first === "studies"),
        session.role !== "viewer" && Object.entries(NEW).map(([name, [text]]) => link(name, text, first === name)),
        link("system", "System", first === "system")),
      session.has_keys && h("div.who", h("span", `${person(session.name)} · ${session.role}`), button(".quiet", "Sign out", signOut)),
    ]));
}

function leave() {
  visit?.abort();
  visit = null;
  document.querySelectorAll("dialog").forEach((dialog) => dialog.remove());
  fill(main);
}

function show(event) {
  leave();
  drawHeader();
  if (!session.name) return;
  const { signal } = (visit = new AbortController());
  fill(main, loading(() => pageAt(place(), signal)));
  if (event) main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

// When a session ends the page is only hidden, so that whoever signs in again finds it as it was.
addEventListener("session", () => {
  main.hidden = !session.name;
  fill(door, !session.name && signInPage(Boolean(visit)));
  if (session.name && !visit) return show();
  drawHeader();
  document.querySelectorAll("dialog").forEach((dialog) => (session.name ? dialog.resume() : dialog.suspend()));
});
addEventListener("hashchange", show);
addEventListener("unkept", () => toast("This is too long to outlast a reload until it is saved.", "failed"));
document.addEventListener("visibilitychange", () => document.hidden || checkSession().catch(() => {}));
fill(main, loading(checkSession));
