import { session } from "./api.js";
import { fill, h } from "./dom.js";
import { chatPage } from "./pages/chat.js";
import { conversationsPage } from "./pages/conversations.js";
import { knowledgePage } from "./pages/knowledge.js";
import { signInPage } from "./pages/sign-in.js";
import { unansweredPage } from "./pages/unanswered.js";
import { updatesPage } from "./pages/updates.js";
import { versionsPage } from "./pages/versions.js";
import { link } from "./widgets/controls.js";

const PAGES = new Map([
  ["chat", ["Chat", chatPage]],
  ["knowledge", ["Knowledge", knowledgePage]],
  ["conversations", ["Conversations", conversationsPage]],
  ["unanswered", ["Unanswered", unansweredPage]],
  ["updates", ["Updates", updatesPage]],
  ["versions", ["Versions", versionsPage]],
]);

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const signOut = document.querySelector("#sign-out");

// The server prints an address that ends in the key. It must not stay in the address bar or the history.
function takeKeyFromAddress() {
  if (!location.hash.startsWith("#key=")) return;
  session.start(decodeURIComponent(location.hash.slice("#key=".length)));
  history.replaceState(null, "", "#/chat");
}

function show() {
  takeKeyFromAddress();
  document.querySelector("dialog")?.close();
  const [, wanted, part] = location.hash.split("/");
  const current = PAGES.has(wanted) ? wanted : "chat";
  const signedIn = Boolean(session.key());
  const [title, page] = signedIn ? PAGES.get(current) : ["Sign in", () => signInPage(show)];
  document.title = `${title} · Tripletalk`;
  signOut.hidden = !signedIn;
  fill(nav, signedIn && [...PAGES].map(([name, [label]]) => link(`#/${name}`, label, name === current)));
  fill(main, h("h1", { tabindex: -1 }, title), page(part));
  (main.querySelector("[autofocus]") ?? main.firstChild).focus();
}

signOut.addEventListener("click", session.end);
addEventListener("hashchange", show);
addEventListener("signedout", show);
// A file dropped beside the drop zone would replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
}
show();
