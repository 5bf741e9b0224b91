import { h } from "../../dom.js";
import { counted } from "../../format.js";
import { table } from "../../widgets/list.js";

const COUNTS = ["added", "replaced", "removed", "unchanged"];

export function importPreview(result) {
  const { read, preview } = result;
  const figure = (kind) => h(`p.count.${kind}`, h("strong", result[kind].toLocaleString("en")), " ", kind);
  return [
    h("div.counts", COUNTS.map(figure)),
    h(
      "ul.sentences",
      [read.summary[0], ...read.tables.map(layoutOf)].map((sentence) => h("li", sentence)),
    ),
    read.notes.map((note) => h("p.notice", note)),
    preview.length > 0 &&
      h("div.sample", { tabindex: 0 }, table(["Entity", "Attribute", "Value"], preview.map(difference))),
  ];
}

function layoutOf({ name, layout, rows, entity_column, key_column }) {
  const shape = {
    wide: `named by “${entity_column}”${key_column ? `, with “${key_column}” as the key` : ""}`,
    long: "of entity, attribute and value",
    faq: "of questions and answers",
  };
  return `${name && `${name}: `}${counted(rows, "row")} ${shape[layout]}.`;
}

const difference = ({ entity, attribute, before, after }) => [
  entity,
  attribute,
  h(
    "span.value",
    before.length > 0 && [h("del", before.join(", ")), " "],
    after.length > 0 && h("ins", after.join(", ")),
  ),
];
