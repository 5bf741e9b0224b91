import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { button, debounced } from "./controls.js";

const PAGE_SIZE = 50;
const MOST_AT_ONCE = 1000;

export function reloadLists() {
  for (const list of document.querySelectorAll(".list")) list.dispatchEvent(new Event("reload"));
}

/** One of the service's paged lists. `draw(items)` makes its content; `search` labels a search box. */
export function pagedList({ path, draw, empty, search = null, tools = [] }) {
  const content = h("div", { tabindex: -1 }, h("p.empty", "Loading…"));
  const box = search && h("input", { type: "search", placeholder: search, "aria-label": search });
  let items = [];
  let latestLoad = 0;

  async function load(cursor, limit = PAGE_SIZE) {
    const thisLoad = ++latestLoad;
    const q = box?.value.trim();
    const page = await get(path, { q, cursor, limit }).catch((error) => ({ error }));
    if (thisLoad !== latestLoad) return;
    if (page.error)
      return fill(
        content,
        h("p.problem", page.error.message),
        button("Try again", () => load()),
      );
    items = cursor ? [...items, ...page.items] : page.items;
    const hadFocus = content.contains(document.activeElement);
    fill(
      content,
      items.length ? draw(items) : h("p.empty", q ? "Nothing matches." : empty),
      page.next && button("Show more", () => load(page.next), ".more"),
    );
    if (hadFocus) content.focus({ preventScroll: true });
  }

  box?.addEventListener("input", debounced(load));
  load();
  const onreload = () => load(null, Math.min(Math.max(items.length, PAGE_SIZE), MOST_AT_ONCE));
  return h("section.list", { onreload }, (box || tools.length > 0) && h("div.toolbar", box, tools), content);
}

/** On a phone each row becomes a card, and each cell shows its heading. A heading of "" is for buttons. */
export function table(headings, rows) {
  const cell = (content, column) =>
    headings[column] ? h("td", { "data-heading": headings[column] }, h("div", content)) : h("td.actions", content);
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        headings.map((heading) => (heading ? h("th", { scope: "col" }, heading) : h("td"))),
      ),
    ),
    h(
      "tbody",
      rows.map((row) => h("tr", row.map(cell))),
    ),
  );
}
