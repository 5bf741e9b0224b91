// Every write to the knowledge is announced with a way back, and the lists on the page follow it.

import { post } from "../api.js";
import { button } from "./controls.js";
import { reloadLists } from "./list.js";
import { toast } from "./toast.js";

export function announceChange(message, { change_id }) {
  toast(message, { action: change_id && button("Undo", () => undo(change_id)) });
  reloadLists();
}

export async function undo(id) {
  const { unchanged } = await post(`changes/${id}/undo`);
  toast(unchanged ? "Undone, except for what was changed again later." : "Undone.");
  reloadLists();
}
