import { h } from "../dom.js";
import { button, form } from "./controls.js";

/** A modal form. It closes when `submit` succeeds, and otherwise stays open with what was typed. */
export function openForm(title, fields, submit, verb = "Save") {
  const save = async (values) => {
    await submit(values);
    dialog.close();
  };
  const buttons = h(
    "div.buttons",
    h("button.primary", verb),
    button("Cancel", () => dialog.close()),
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    form(".stack", save, h("h2", title), fields, buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
}
