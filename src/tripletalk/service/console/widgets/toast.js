import { fill, h } from "../dom.js";

const SHOWN_MS = 12_000;
let timer;

/** One message at a time, with an optional button beside it. */
export function toast(message, { failed = false, action = null } = {}) {
  const place = document.querySelector("#toast");
  const close = h("button.quiet", { onclick: () => fill(place), "aria-label": "Close message" }, "×");
  fill(place, h(failed ? "div.toast.failed" : "div.toast", h("span", message), action, close));
  clearTimeout(timer);
  if (!failed) timer = setTimeout(() => fill(place), SHOWN_MS);
}
