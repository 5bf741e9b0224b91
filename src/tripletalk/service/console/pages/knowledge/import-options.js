import { fill, h } from "../../dom.js";
import { checkbox, field, input, select, suggesting } from "../../widgets/controls.js";
import { MODES } from "../../widgets/fact-forms.js";

const LAYOUTS = [
  ["", "Automatic"],
  ["wide", "A row for each entity"],
  ["long", "Entity, attribute, value"],
  ["faq", "Questions and answers"],
];

/** The options of POST /v1/imports. Only what the user sets is sent, so the source's remembered choices hold. */
export function importOptions(fileName, onChange) {
  const published = new Map();
  let headings = [];
  let sources = [];
  const optional = (name, placeholder, more) => input(name, "", { required: false, placeholder, ...more });
  const column = (name) => suggesting(optional(name, "Automatic"), async () => headings);
  const source = input("source", fileName);
  const columns = h("fieldset.chips", { hidden: true });
  const more = h(
    "details",
    h("summary", "Options"),
    h(
      "div.columns",
      field(
        "Source",
        suggesting(source, async () => sources),
      ),
      field("Layout", select("layout", LAYOUTS)),
      field("Entity column", column("entity_column")),
      field("Key column", column("key_column")),
      field("Header row", optional("header_row", "Automatic", { type: "number", min: 1 })),
      field("Sheet", optional("sheets", "All visible")),
      field("Encoding", optional("encoding", "Automatic")),
      field("Domain", optional("domain", "default")),
      field("If another source has a value", select("mode", MODES)),
    ),
    checkbox("Sync: remove what this source no longer lists", { name: "sync", value: "true" }),
    checkbox("Force: let sync remove more than a fifth", { name: "force", value: "true" }),
  );
  const element = h("form.stack", { onchange: onChange, onsubmit: (event) => event.preventDefault() }, columns, more);

  return {
    element,
    reveal: () => (more.open = true),

    /** A file that was imported by its path is the same source when it is dropped here. */
    offerSources(names) {
      sources = names;
      const alike = names.filter((name) => name.split(/[\\/]/).at(-1) === fileName);
      if (alike.length === 1) source.value = alike[0];
    },

    showColumns(tables) {
      headings = tables.flatMap((table) => table.columns);
      const offered = [...new Set(tables.flatMap((table) => [...table.included, ...table.left_out]))];
      const focusedName = document.activeElement.value;
      const chip = (name) =>
        checkbox(tables.some((table) => table.new.includes(name)) ? `${name} (new)` : name, {
          value: name,
          checked: tables.some((table) => table.included.includes(name)),
          onchange: (event) => published.set(name, event.target.checked),
        });
      const hadFocus = columns.contains(document.activeElement);
      const chips = [...new Set(headings)].filter((name) => offered.includes(name)).map(chip);
      fill(columns, h("legend", "People can ask about"), chips).hidden = !chips.length;
      if (hadFocus) [...columns.elements].find(({ value }) => value === focusedName)?.focus();
    },

    formData() {
      const body = new FormData();
      for (const [name, value] of new FormData(element)) if (value.trim()) body.append(name, value.trim());
      for (const [name, isPublished] of published) body.append(isPublished ? "include" : "exclude", name);
      return body;
    },
  };
}
