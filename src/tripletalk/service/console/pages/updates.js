import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { moment } from "../format.js";
import { badge, button } from "../widgets/controls.js";
import { table } from "../widgets/list.js";
import { lossCurve } from "../widgets/loss-curve.js";
import { report } from "../widgets/report.js";

const TONES = { queued: "info", running: "info", activated: "good", held: "warn", rejected: "warn", failed: "bad" };
const POLL_MS = 1000;
const LATEST = 20;
const EXAMPLES_PER_KIND = 4;

export function updatesPage() {
  const problem = h("p.problem", { role: "alert" });
  const list = h("div");
  const cards = new Map();

  async function refresh() {
    const { items } = await get("updates", { limit: LATEST });
    if (!items.length) return fill(list, h("p.empty", "No updates yet. New knowledge queues one."));
    list.querySelector(":scope > .empty")?.remove();
    for (const update of items.toReversed()) {
      if (!cards.has(update.id)) {
        cards.set(update.id, updateCard(update, update === items[0], refresh));
        list.prepend(cards.get(update.id).element);
      }
      cards.get(update.id).show(update);
    }
  }

  async function poll() {
    if (!document.hidden)
      problem.textContent = await refresh().then(
        () => "",
        (error) => error.message,
      );
    setTimeout(() => list.isConnected && poll(), POLL_MS);
  }

  poll();
  return [
    h("p.lead", "Updates teach the bot to word new knowledge. Answers never wait for one."),
    h(
      "div.toolbar",
      button("Start an update", () => post("updates").then(refresh), ".primary"),
    ),
    problem,
    list,
  ];
}

/** Only the parts that changed are drawn again, so that polling leaves the focus and open sections alone. */
function updateCard({ id, created_at }, open, refresh) {
  const [status, curve, ending] = [h("span"), h("div"), h("div.stack")];
  const [bar, stage] = [h("progress", { max: 1, "aria-label": "Progress" }), h("span.muted")];
  const cancel = button("Cancel", () => post(`updates/${id}/cancel`).then(refresh), ".danger");
  const progress = h("div.progress", bar, stage, cancel);
  const summary = h("summary", h("strong", `Update ${id}`), status, h("span.muted", moment(created_at)));
  let shown = {};

  function show(update) {
    progress.hidden = !["queued", "running"].includes(update.status);
    bar.value = update.progress;
    stage.textContent = `${update.stage} · ${Math.round(100 * update.progress)}%`;
    if (String(update.losses) !== String(shown.losses)) fill(curve, lossCurve(update.losses));
    if (update.status !== shown.status) {
      fill(status, badge(update.status, TONES[update.status]), update.version && badge(`version ${update.version}`));
      fill(ending, update.report && [report(update.report), examples(id)]);
    }
    shown = update;
  }

  return { element: h("details.card.fold", { open }, summary, h("div.stack", progress, curve, ending)), show };
}

function examples(id) {
  const content = h("div");
  async function load({ target }) {
    if (!target.open || content.querySelector("table")) return;
    try {
      const { items } = await get(`updates/${id}/examples`, { limit: 10_000 });
      fill(content, items.length ? sampleOf(items) : h("p.muted", "This update made none."));
    } catch (error) {
      fill(content, h("p.problem", error.message));
    }
  }
  return h("details", { ontoggle: load }, h("summary", "Sample dialogues"), content);
}

function sampleOf(examples) {
  const kinds = Map.groupBy(examples, ({ strategy, language }) => `${strategy} ${language}`);
  const sample = [...kinds.values()].flatMap((kind) =>
    kind.filter((_, place) => place % Math.ceil(kind.length / EXAMPLES_PER_KIND) === 0),
  );
  const rows = sample.map(({ strategy, facts, question, reply }) => [badge(strategy), facts, question, reply]);
  return [
    h("p.muted", "The model never sees a name or a value: <E> stands for the entity, and <1>, <2>, <3> for values."),
    table(["Made by", "Facts", "Question", "Reply"], rows),
  ];
}
