// A message and its reply, with what the reply rests on.

import { h } from "../dom.js";
import { badge, button } from "./controls.js";
import { correctFact } from "./fact-forms.js";

const TONES = { knowledge: "good", faq: "good", clarify: "info", unknown: "warn", open: "" };
const WRITERS = { model: "worded by the model", template: "fixed wording", verbatim: "word for word" };
const FACTS_AT_FIRST = 4;

export const routeBadge = (route) => badge(route, TONES[route]);

export const message = (text) => h("p.bubble.user", { dir: "auto" }, text);

export function reply({ reply: text, route, writer, model_version, facts, attention = [] }) {
  const more = facts.slice(FACTS_AT_FIRST);
  return h(
    "div.reply",
    h("p.bubble.bot", { dir: "auto" }, text),
    h(
      "div.grounds",
      h("p", routeBadge(route), h("span.muted", `version ${model_version} · ${WRITERS[writer]}`)),
      facts.slice(0, FACTS_AT_FIRST).map(citation),
      more.length > 0 && h("details", h("summary", `${more.length} more`), more.map(citation)),
      attention.length > 1 && heatMap(attention),
    ),
  );
}

function heatMap(attention) {
  const sentences = attention.map(({ sentence, weight }) => {
    const element = h("span", { title: `${Math.round(weight * 100)}% of the attention` }, `${sentence} `);
    element.style.setProperty("--weight", weight);
    return element;
  });
  return h("details", { open: true }, h("summary", "Why this sentence"), h("p.heat", { dir: "auto" }, sentences));
}

function citation(fact) {
  const parts = [h("span.muted", `${fact.entity} · ${fact.attribute}`), h("span.value", fact.value)];
  const element = button(parts, () => correctFact(fact), ".citation");
  element.title = "Correct this fact";
  return element;
}
