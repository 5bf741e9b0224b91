// An update's report: plain sentences first, and every figure on request.

import { h } from "../dom.js";
import { table } from "./list.js";

export function report({ summary = [], ...figures }) {
  const rows = flattened(figures, []);
  return [
    h(
      "ul.sentences",
      summary.map((sentence) => h("li", sentence)),
    ),
    rows.length > 0 && h("details", h("summary", "All figures"), table(["Figure", "Value"], rows)),
  ];
}

const isNested = (value) => value !== null && typeof value === "object";

function flattened(value, path) {
  if (isNested(value) && (!Array.isArray(value) || value.some(isNested))) {
    return Object.entries(value).flatMap(([key, inner]) => flattened(inner, [...path, key.replaceAll("_", " ")]));
  }
  return [[path.join(" › "), [value].flat().map(shown).join(", ")]];
}

function shown(value) {
  return typeof value === "number" ? value.toLocaleString("en", { maximumFractionDigits: 3 }) : String(value ?? "–");
}
