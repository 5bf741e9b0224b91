// What updates learn from and are tested on. The bot never answers from these.

import { remove } from "../../api.js";
import { announceChange } from "../../widgets/changes.js";
import { button } from "../../widgets/controls.js";
import { pagedList, table } from "../../widgets/list.js";

const deleteButton = (path) =>
  button("Delete", async () => announceChange("Deleted.", await remove(path)), ".quiet.danger");

export const passagesTab = () =>
  pagedList({
    path: "passages",
    search: "Search passages",
    empty: "No passages yet. Drop a text or Markdown file, such as reviews, for updates to learn wordings from.",
    draw: (passages) =>
      table(
        ["Passage", ""],
        passages.map(({ id, text }) => [text, deleteButton(`passages/${id}`)]),
      ),
  });

export function gateTestsTab() {
  const row = ({ id, question, expected }) => [
    question,
    expected.map((pair) => pair.join(" · ")).join(", ") || "No fact",
    deleteButton(`gate-tests/${id}`),
  ];
  return pagedList({
    path: "gate-tests",
    search: "Search gate tests",
    empty: "No gate tests yet. Make one from an unanswered question, and no update may break its answer.",
    draw: (tests) => table(["Question", "Must be answered from", ""], tests.map(row)),
  });
}
