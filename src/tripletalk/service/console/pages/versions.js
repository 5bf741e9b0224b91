import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { moment } from "../format.js";
import { badge, button, field, form, input, select } from "../widgets/controls.js";
import { pagedList, reloadLists, table } from "../widgets/list.js";
import { toast } from "../widgets/toast.js";
import { reply } from "../widgets/turn.js";

export function versionsPage() {
  const sides = [side("Left version"), side("Right version")];
  const question = input("question", "", { placeholder: "Ask both the same question", "aria-label": "Question" });
  const compare = (values) => Promise.all(sides.map(({ ask }) => ask(values.question)));

  function draw(versions) {
    const active = versions.find((version) => version.active) ?? versions[0];
    const other = versions.find(({ id }) => id === active.parent) ?? versions.find(({ id }) => id !== active.id);
    sides[0].offer(versions, other ?? active);
    sides[1].offer(versions, active);
    return table(
      ["Version", "Made", "Report", ""],
      versions.map((version) => row(version, active)),
    );
  }

  return [
    h("p.lead", "A version holds how the bot words things. Rolling back never changes the knowledge."),
    form(
      ".card.stack",
      compare,
      h("div.toolbar", question, h("button.primary", "Compare")),
      h(
        "div.columns.comparison",
        sides.map(({ element }) => element),
      ),
    ),
    pagedList({ path: "versions", draw }),
  ];
}

function side(label) {
  const answer = h("div", { "aria-live": "polite" });
  const choice = select(null, [], null, { onchange: () => fill(answer) });
  return {
    element: h("div.stack", field(label, choice), answer),
    offer(versions, fallback) {
      const chosen = choice.value || String(fallback.id);
      const options = versions.map(({ id, active }) => [String(id), `Version ${id}${active ? " (active)" : ""}`]);
      fill(choice, [...select(null, options, chosen).options]).value = chosen;
    },
    async ask(content) {
      fill(answer);
      fill(answer, reply(await post("chat", { messages: [{ role: "user", content }], version: Number(choice.value) })));
    },
  };
}

function row({ id, created_at, report }, active) {
  async function change(path, body, consequence = "") {
    await post(path, body);
    toast(`Version ${id} is active.${consequence}`);
    reloadLists();
  }
  const held = " Automatic updates are held until you activate a version or start an update.";
  return [
    [h("strong", `Version ${id}`), id === active.id && badge("active", "good")],
    id ? moment(created_at) : "Shipped",
    h("span.value", (report.summary ?? []).join(" ")),
    [
      id < active.id && button("Roll back to this", () => change("versions/rollback", { to: id }, held), ".quiet"),
      id > active.id && button("Activate", () => change(`versions/${id}/activate`), ".quiet"),
    ],
  ];
}
