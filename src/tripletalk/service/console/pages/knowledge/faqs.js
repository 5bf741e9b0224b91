import { post, put, remove } from "../../api.js";
import { h } from "../../dom.js";
import { announceChange } from "../../widgets/changes.js";
import { button } from "../../widgets/controls.js";
import { openForm } from "../../widgets/dialog.js";
import { faqFields, faqOf } from "../../widgets/faq-forms.js";
import { pagedList, table } from "../../widgets/list.js";

export function faqsTab() {
  const save = async (values) => announceChange("FAQ added.", await post("faqs", { faqs: [faqOf(values)] }));
  return pagedList({
    path: "faqs",
    search: "Search FAQs",
    tools: [button("Add an FAQ", () => openForm("Add an FAQ", faqFields(), save), ".primary")],
    empty: "No FAQs yet. Drop a file with the columns question and answer, or add one by hand.",
    draw: (faqs) => table(["Questions", "Answer", ""], faqs.map(row)),
  });
}

function row(faq) {
  const save = async (values) => announceChange("FAQ saved.", await put(`faqs/${faq.id}`, faqOf(values)));
  const discard = async () => announceChange("FAQ deleted.", await remove(`faqs/${faq.id}`));
  return [
    h("span.value", faq.questions.join("\n")),
    h("span.value", faq.answer),
    [
      button("Edit", () => openForm("Edit FAQ", faqFields(faq), save), ".quiet"),
      button("Delete", discard, ".quiet.danger"),
    ],
  ];
}
