import { get, post } from "../api.js";
import { fill, h } from "../dom.js";
import { button, form, input, link } from "../widgets/controls.js";
import { message, reply } from "../widgets/turn.js";

// These make poor examples of "What is the … of …?".
const AWKWARD_ATTRIBUTE = /^(alias|aliases|别名|sku|id)$|(ed|[ _](by|in|at))$/i;
const FLAG = /^(yes|no|true|false|是|否)$/i;

// Kept while other pages are open, so that a fact can be changed and the question asked again.
const newConversation = () => ({ id: null, log: h("div.log", { role: "log", "aria-label": "Conversation" }) });
let conversation = newConversation();
addEventListener("signedout", () => (conversation = newConversation()));

export function chatPage() {
  const box = input("message", "", { autofocus: true, maxlength: 4000, "aria-label": "Message" });
  box.placeholder = "Ask a question";
  const starters = h("div.starters");

  async function send({ message: text }) {
    if (!text.trim()) return;
    const current = conversation;
    const waiting = h("p.bubble.bot.muted", "…");
    const turn = h("div.turn", message(text), waiting);
    current.log.append(turn);
    box.value = "";
    try {
      const answer = await post("chat", { message: text, conversation_id: current.id });
      current.id = answer.conversation_id;
      waiting.replaceWith(reply(answer));
    } catch (error) {
      turn.remove();
      box.value ||= text;
      throw error;
    }
    turn.scrollIntoView({ block: "nearest" });
  }

  function restart() {
    const { log } = conversation;
    conversation = newConversation();
    log.replaceWith(conversation.log);
    box.focus();
  }

  function ask(question) {
    box.value = question;
    composer.requestSubmit();
    box.focus();
  }

  const composer = form(".composer", send, box, h("button.primary", "Send"), button("New chat", restart));
  get("facts", { limit: 200 }).then(
    ({ items }) => fill(starters, suggestions(items, ask)),
    (error) => fill(starters, h("p.problem", error.message)),
  );
  return [
    h("p.lead", "Each reply shows its route, its facts and the version that wrote it. Choose a fact to correct it."),
    h("div.chat", conversation.log, starters, composer),
  ];
}

function suggestions(facts, ask) {
  if (!facts.length) return h("p.empty", "No facts yet. ", link("#/knowledge", "Import a file"), " to begin.");
  const askable = facts.filter(({ attribute, value }) => !AWKWARD_ATTRIBUTE.test(attribute) && !FLAG.test(value));
  const byAttribute = [...Map.groupBy(askable, (fact) => fact.attribute).values()];
  const questions = byAttribute.slice(0, 3).map((group, place) => questionAbout(group[place] ?? group[0]));
  if (!questions.length) return null;
  return [h("p.muted", "Try one of these"), questions.map((question) => button(question, () => ask(question)))];
}

function questionAbout({ entity, attribute }) {
  if (/\p{Script=Han}/u.test(attribute)) return `${entity}的${attribute}是什么？`;
  return `What is the ${attribute.replace(/[_.]/g, " ").toLowerCase()} of ${entity}?`;
}
