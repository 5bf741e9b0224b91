import { remove } from "../api.js";
import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { button } from "../widgets/controls.js";
import { openForm } from "../widgets/dialog.js";
import { pagedList, reloadLists } from "../widgets/list.js";
import { message, reply, routeBadge } from "../widgets/turn.js";

export function conversationsPage() {
  // A correction reloads the list, which should not fold up what is being read.
  const unfolded = new Set();
  return [
    h("p.lead", "Find a wrong answer, then choose the fact beside it to correct it."),
    pagedList({
      path: "conversations",
      search: "Search messages and replies",
      empty: "No conversations yet.",
      draw: (conversations) => conversations.map((conversation) => card(conversation, unfolded)),
    }),
  ];
}

function card({ id, updated_at, turns }, unfolded) {
  async function discard() {
    await remove(`conversations/${encodeURIComponent(id)}`);
    reloadLists();
  }
  const confirm = () => openForm("Delete this conversation?", h("p", "This cannot be undone."), discard, "Delete");
  return h(
    "details.card.fold",
    { open: unfolded.has(id), ontoggle: ({ target }) => (target.open ? unfolded.add(id) : unfolded.delete(id)) },
    h(
      "summary",
      h("strong", turns[0].message),
      h("span", [...new Set(turns.map(({ route }) => route))].map(routeBadge)),
      h("span.muted", `${counted(turns.length, "turn")} · ${moment(updated_at)}`),
    ),
    h(
      "div.log",
      turns.map((turn) => h("div.turn", message(turn.message), reply(turn))),
    ),
    h("div.buttons", button("Delete conversation", confirm, ".quiet.danger")),
  );
}
