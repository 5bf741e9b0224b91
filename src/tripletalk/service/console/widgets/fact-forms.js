import { get, patch, post } from "../api.js";
import { h } from "../dom.js";
import { announceChange } from "./changes.js";
import { field, input, select, suggesting, textarea } from "./controls.js";
import { openForm } from "./dialog.js";

export const MODES = [
  ["", "Ask me first"],
  ["replace", "Replace it"],
  ["add", "Keep both"],
];

export function entityField() {
  const names = async (q) => (await get("facts", { q, limit: 200 })).items.map((fact) => fact.entity);
  return field("Entity", suggesting(input("entity"), names));
}

export function attributeField() {
  let known;
  const names = async () => (await (known ??= get("attributes", { limit: 1000 }))).items.map(({ name }) => name);
  return field("Attribute", suggesting(input("attribute"), names));
}

export const newFactFields = () => [
  entityField(),
  attributeField(),
  field("Value", textarea("value")),
  field("If it already has a value", select("mode", MODES)),
];

/** The domain of the stored entity with this name, or undefined if there is none. */
export async function domainOf(entity) {
  const { items } = await get("facts", { entity, limit: 1000 });
  const domains = [...new Set(items.map((fact) => fact.domain))];
  if (domains.length > 1) throw new Error(`“${entity}” is in several domains (${domains.join(", ")}). Use the API.`);
  return domains[0];
}

export async function addFact({ entity, attribute, value, mode }) {
  const fact = [entity.trim(), attribute.trim(), value.trim()];
  return post("facts", { facts: [fact], domain: await domainOf(fact[0]), mode: mode || null });
}

export function editFact(fact, remark = null) {
  const date = (name, label) => field(label, input(name, fact[name] ?? "", { type: "date", required: false }));
  const fields = [
    remark && h("p.notice", remark),
    field("Entity", input("entity", fact.entity)),
    field("Attribute", input("attribute", fact.attribute)),
    field("Value", textarea("value", fact.value, { autofocus: true })),
    h("div.columns", date("valid_from", "Valid from"), date("valid_until", "Valid until")),
    fact.source && h("p.muted", `From ${fact.source}. Your edit stands until that source changes this value.`),
  ];
  openForm("Edit fact", fields, async (values) => {
    const dates = { valid_from: values.valid_from || null, valid_until: values.valid_until || null };
    announceChange("Fact saved.", await patch(`facts/${fact.id}`, { ...values, ...dates }));
  });
}

/** Edits the fact that a reply cited, or the one that has since taken its place. */
export async function correctFact({ entity, attribute, domain, value }) {
  const { items } = await get("facts", { entity, attribute, domain, limit: 1000 });
  const same = items.find((fact) => fact.value === value);
  if (same) return editFact(same);
  if (items.length === 1) return editFact(items[0], `The reply used “${value}”. This fact has changed since.`);
  throw new Error("This fact has since been changed or deleted. Look it up under Knowledge.");
}
