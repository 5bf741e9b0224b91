import { remove, request } from "../../api.js";
import { h } from "../../dom.js";
import { announceChange } from "../../widgets/changes.js";
import { badge, button } from "../../widgets/controls.js";
import { openForm } from "../../widgets/dialog.js";
import { addFact, editFact, newFactFields } from "../../widgets/fact-forms.js";
import { pagedList, table } from "../../widgets/list.js";

export function factsTab() {
  const add = () =>
    openForm("Add a fact", newFactFields(), async (values) => announceChange("Fact added.", await addFact(values)));
  return pagedList({
    path: "facts",
    search: "Search facts",
    tools: [button("Add a fact", add, ".primary"), button("Export", download)],
    empty: "No facts yet. Drop a file above, or add one by hand.",
    draw: (facts) => table(["Entity", "Attribute", "Value", ""], facts.map(row)),
  });
}

function row(fact) {
  const validity = [fact.valid_from && `from ${fact.valid_from}`, fact.valid_until && `until ${fact.valid_until}`];
  const discard = async () => announceChange("Fact deleted.", await remove(`facts/${fact.id}`));
  return [
    [h("strong", fact.entity), fact.domain !== "default" && badge(fact.domain)],
    fact.attribute,
    [h("span.value", fact.value), validity.filter(Boolean).map((text) => badge(text, "info"))],
    [button("Edit", () => editFact(fact), ".quiet"), button("Delete", discard, ".quiet.danger")],
  ];
}

async function download() {
  const content = await (await request("GET", "export")).blob();
  // Without a byte-order mark, Excel takes UTF-8 for the local code page.
  const href = URL.createObjectURL(new Blob(["\ufeff", content], { type: "text/csv" }));
  h("a", { href, download: "facts.csv" }).click();
  URL.revokeObjectURL(href);
}
