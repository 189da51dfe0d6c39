// What has been typed and not yet sent. It outlasts a redraw and a reload, and ends with the tab or at signing out.

let isShut = false;

export const kept = (key) => JSON.parse(sessionStorage.getItem(`kept ${key}`));

export function keep(key, value) {
  if (isShut) return;
  try {
    if (value == null) sessionStorage.removeItem(`kept ${key}`);
    else sessionStorage.setItem(`kept ${key}`, JSON.stringify(value));
  } catch {
    dispatchEvent(new Event("unkept")); // The browser's store is full.
  }
}

export const keptUnder = (start) => Object.keys(sessionStorage).filter((key) => key.startsWith(`kept ${start}`));
export const forget = () => sessionStorage.clear();

/** For another person. Nothing that this page holds, or was about to send, reaches them. */
export function startAfresh() {
  isShut = true;
  forget();
  location.reload();
}

/** Fills a form's named fields with what was last typed in them, and keeps what is typed next. */
export function remembered(key, made) {
  const typed = kept(key) ?? {};
  for (const control of made.elements) {
    if (!control.name) continue;
    control.dataset.key = `${key} ${control.name}`;
    if (!Object.hasOwn(typed, control.name)) continue;
    control.value = typed[control.name];
    control.dispatchEvent(new Event("change"));
  }
  made.addEventListener("input", ({ target }) => target.name && keep(key, { ...kept(key), [target.name]: target.value }));
  made.addEventListener("sent", () => keep(key, null));
  return made;
}

/** Runs `redraw`, and puts the cursor back in the field that takes the place of the one in use. */
export function keepingPlace(redraw) {
  const { dataset, selectionStart, selectionEnd } = document.activeElement ?? {};
  redraw();
  if (!dataset?.key || document.activeElement.dataset.key === dataset.key) return;
  const again = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === dataset.key);
  again?.focus({ preventScroll: true });
  if (selectionStart != null) again?.setSelectionRange(selectionStart, selectionEnd);
}
