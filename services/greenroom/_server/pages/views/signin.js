import { adopt, api } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { field, form, note } from "../parts/widgets.js";

export function signInPage(hasPage) {
  if (!hasPage) document.title = "Sign in · Greenroom";
  const key = h("input", { name: "key", type: "password", required: true, autocomplete: "current-password" });
  setTimeout(() => key.focus());
  return h("section.card.signin",
    h("h1", "Sign in"),
    note(hasPage ? "Your session has ended. Sign in to go on where you were." : "Rehearse public reaction to a confidential draft. Nothing leaves this server's network."),
    form(field("Your key", key, "Whoever runs this server can give you one."), "Sign in", async (values) => {
      adopt(await api("POST /session", { body: { key: values.key.trim() } }));
    }));
}
