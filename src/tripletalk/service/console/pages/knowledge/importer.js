// Drop a file, see what it would change, then import it.

import { get, post } from "../../api.js";
import { fill, h } from "../../dom.js";
import { changeCounts } from "../../format.js";
import { announceChange } from "../../widgets/changes.js";
import { button } from "../../widgets/controls.js";
import { importOptions } from "./import-options.js";
import { importPreview } from "./import-preview.js";

export function importer() {
  const place = h("div");
  const open = (file) => {
    if (!file) return;
    fill(
      place,
      importCard(file, () => (fill(place), picker.focus())),
    );
    place.firstChild.focus();
    picker.value = "";
  };
  const picker = h("input.unseen", { type: "file", onchange: () => open(picker.files[0]) });
  const zone = h(
    "label.drop-zone",
    {
      ondragover: () => zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      ondrop(event) {
        zone.classList.remove("over");
        open(event.dataTransfer.files[0]);
      },
    },
    picker,
    h("strong", "Drop a file here, or choose one"),
    h("span.muted", "Excel, CSV, JSON, RDF or text. You see a preview first."),
  );
  return h("div.importer", zone, place);
}

function importCard(file, close) {
  const outcome = h("div.stack", { "aria-live": "polite" });
  const options = importOptions(file.name, preview);
  const confirm = button("Import", commit, ".primary");
  let latestPreview = 0;

  function upload(dryRun) {
    const body = options.formData();
    body.set("dry_run", dryRun);
    body.set("file", file);
    return post("imports", body);
  }

  async function preview() {
    const thisPreview = ++latestPreview;
    // Only what has been previewed can be imported.
    confirm.disabled = true;
    outcome.ariaBusy = "true";
    const result = await upload(true).catch((error) => ({ error }));
    if (thisPreview !== latestPreview) return;
    outcome.ariaBusy = null;
    confirm.disabled = Boolean(result.error);
    if (result.error) options.reveal();
    else options.showColumns(result.read.tables);
    fill(outcome, result.error ? h("p.problem", { role: "alert" }, result.error.message) : importPreview(result));
  }

  async function commit() {
    const result = await upload(false);
    close();
    announceChange(`${file.name}: ${changeCounts(result)}.`, result);
  }

  fill(outcome, h("p.muted", "Reading the file…"));
  confirm.disabled = true;
  get("sources", { limit: 1000 })
    .then(
      ({ items }) => options.offerSources(items.map(({ name }) => name)),
      () => {},
    )
    .then(preview);
  return h(
    "section.import.card.stack",
    { tabindex: -1, "aria-label": "Import preview" },
    h("h2", file.name),
    outcome,
    options.element,
    h("div.buttons", confirm, button("Cancel", close)),
  );
}
