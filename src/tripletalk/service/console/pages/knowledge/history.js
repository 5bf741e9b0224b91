import { changeCounts, moment } from "../../format.js";
import { undo } from "../../widgets/changes.js";
import { badge, button } from "../../widgets/controls.js";
import { pagedList, table } from "../../widgets/list.js";

const ACTIONS = { add: "Added", edit: "Edited", delete: "Deleted", erase: "Erased for good" };

export const historyTab = () =>
  pagedList({
    path: "changes",
    empty: "Nothing has been changed yet.",
    draw: (changes) => table(["Number", "When", "What", "Effect", ""], changes.map(row)),
  });

function row(change) {
  const { id, action, source, undoes, undone_by } = change;
  return [
    id,
    moment(change.created_at),
    undoes ? `Undid change ${undoes}` : source ? `Imported ${source}` : (ACTIONS[action] ?? action),
    changeCounts(change),
    undone_by ? badge("undone") : action !== "erase" && button("Undo", () => undo(id), ".quiet"),
  ];
}
