import { h } from "../dom.js";
import { toast } from "./toast.js";

/** Runs `work` once at a time. Unlike `disabled`, `aria-busy` keeps the keyboard's focus where it is. */
export async function whileBusy(element, work, onError = (error) => toast(error.message, { failed: true })) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    onError(error);
  } finally {
    element.ariaBusy = null;
  }
}

export function button(label, work, look = "") {
  const element = h(`button${look}`, { type: "button", onclick: () => whileBusy(element, work) }, label);
  return element;
}

/** A form that hands its values to `submit`, and shows what goes wrong below its fields. */
export function form(look, submit, ...children) {
  const problem = h("p.problem", { role: "alert" });
  const element = h(`form${look}`, children, problem);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    problem.textContent = "";
    const values = Object.fromEntries(new FormData(element));
    whileBusy(
      element,
      () => submit(values),
      (error) => (problem.textContent = error.message),
    );
  });
  return element;
}

export const field = (label, control) => h("label.field", h("span", label), control);

export const input = (name, value = "", more = {}) =>
  h("input", { name, value, required: true, autocomplete: "off", ...more });

export function textarea(name, value = "", more = {}) {
  const element = h("textarea", { name, required: true, rows: 3, ...more });
  element.value = value;
  return element;
}

/** `options` are [value, label] pairs. */
export const select = (name, options, chosen, more = {}) =>
  h(
    "select",
    { name, ...more },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

export const checkbox = (label, attributes) => h("label.check", h("input", { type: "checkbox", ...attributes }), label);

export const link = (href, label, isCurrent) => h("a", { href, "aria-current": isCurrent && "page" }, label);

export const badge = (text, tone = "") => h(`span.badge${tone && "."}${tone}`, text);

let suggestionLists = 0;

/** A text box that offers what `lookUp(text)` finds. */
export function suggesting(control, lookUp) {
  const list = h("datalist", { id: `suggestions-${++suggestionLists}` });
  control.setAttribute("list", list.id);
  const offer = async () => {
    const found = await lookUp(control.value).catch(() => []);
    list.replaceChildren(...[...new Set(found)].map((value) => h("option", { value })));
  };
  control.addEventListener("focus", offer);
  control.addEventListener("input", debounced(offer));
  return [control, list];
}

export function debounced(work) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, 200);
  };
}
