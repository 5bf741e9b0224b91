import { h } from "../dom.js";
import { link } from "../widgets/controls.js";
import { factsTab } from "./knowledge/facts.js";
import { faqsTab } from "./knowledge/faqs.js";
import { historyTab } from "./knowledge/history.js";
import { importer } from "./knowledge/importer.js";
import { gateTestsTab, passagesTab } from "./knowledge/material.js";

const TABS = new Map([
  ["facts", ["Facts", factsTab]],
  ["faqs", ["FAQs", faqsTab]],
  ["passages", ["Passages", passagesTab]],
  ["tests", ["Gate tests", gateTestsTab]],
  ["history", ["History", historyTab]],
]);

export function knowledgePage(wanted) {
  const current = TABS.has(wanted) ? wanted : "facts";
  const links = [...TABS].map(([name, [label]]) => link(`#/knowledge/${name}`, label, name === current));
  const [, tab] = TABS.get(current);
  return [
    h("p.lead", "A change holds from the very next question, and can be undone."),
    importer(),
    h("nav.tabs", { "aria-label": "Kinds of knowledge" }, links),
    tab(),
  ];
}
