import { lines } from "../format.js";
import { field, textarea } from "./controls.js";

export const faqFields = ({ questions = [], answer = "" } = {}) => [
  field("Questions, one on each line", textarea("questions", questions.join("\n"))),
  field("Answer, given word for word", textarea("answer", answer, { rows: 4 })),
];

export const faqOf = ({ questions, answer }) => ({ questions: lines(questions), answer });
