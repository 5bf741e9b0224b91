import { get, post, put, remove } from "../api.js";
import { h } from "../dom.js";
import { counted, moment } from "../format.js";
import { announceChange } from "../widgets/changes.js";
import { badge, button, field, input } from "../widgets/controls.js";
import { openForm } from "../widgets/dialog.js";
import { addFact, attributeField, domainOf, entityField, newFactFields } from "../widgets/fact-forms.js";
import { faqFields, faqOf } from "../widgets/faq-forms.js";
import { pagedList, reloadLists } from "../widgets/list.js";

// The ways to deal with a question. A gate test guards an answer but does not supply one.
const REMEDIES = [
  { label: "Fact", title: "Add the missing fact", fields: newFactFields, save: addFact },
  {
    label: "FAQ",
    title: "Answer it word for word",
    fields: (question) => faqFields({ questions: [question] }),
    save: (values) => post("faqs", { faqs: [faqOf(values)] }),
  },
  {
    label: "Alias",
    title: "Give an entity another name",
    fields: () => [entityField(), field("Other name, as in the question", input("value"))],
    async save({ entity, value }) {
      if (!(await domainOf(entity.trim()))) throw new Error(`No entity is called “${entity}”.`);
      return addFact({ entity, attribute: "alias", value, mode: "add" });
    },
  },
  {
    label: "Wording",
    title: "Teach a way to ask for an attribute",
    fields: (question) => [attributeField(), field("Question", input("question", question))],
    async save({ attribute, question }) {
      const path = `attributes/${encodeURIComponent(attribute.trim())}`;
      const { questions } = await get(path);
      return put(path, { questions: [...new Set([...questions, question])] });
    },
  },
  {
    label: "Gate test",
    title: "Test every update with this question",
    fields: () => [h("p.muted", "The fact that must answer it:"), entityField(), attributeField()],
    save: ({ entity, attribute }, question) =>
      post("gate-tests", { question, expected: [{ entity: entity.trim(), attribute: attribute.trim() }] }),
    leavesOpen: true,
  },
];

export const unansweredPage = () => [
  h("p.lead", "Questions that got “I don't know”, the most asked first."),
  pagedList({ path: "unanswered", empty: "No unanswered questions.", draw: (groups) => groups.map(card) }),
];

function card(group) {
  async function dismiss() {
    await remove(`unanswered/${group.id}`);
    reloadLists();
  }
  return h(
    "article.card.stack",
    h(
      "div.headline",
      h("h2", { dir: "auto" }, group.question),
      badge(counted(group.count, "time"), "warn"),
      h("span.muted", moment(group.updated_at)),
    ),
    h(
      "div.buttons",
      h("span.muted", "Add:"),
      REMEDIES.map((remedy) => button(remedy.label, () => apply(remedy, group))),
      button("Dismiss", dismiss, ".quiet"),
    ),
  );
}

function apply({ title, fields, save, leavesOpen }, { id, question }) {
  openForm(title, [h("blockquote", question), fields(question)], async (values) => {
    const change = await save(values, question);
    announceChange(leavesOpen ? "Saved." : `Saved. ${await askAgain(id, question)}`, change);
  });
}

/** The question leaves the list only once the bot really answers it. The change is stored whatever happens here. */
async function askAgain(id, question) {
  try {
    const answer = await post("chat", { messages: [{ role: "user", content: question }] });
    if (["unknown", "open"].includes(answer.route)) return "Asked on its own, the question still has no answer.";
    await remove(`unanswered/${id}`);
    return `The bot now says: ${answer.reply}`;
  } catch (error) {
    return `It could not be asked again: ${error.message}`;
  }
}
