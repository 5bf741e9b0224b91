import { request, session } from "../api.js";
import { h } from "../dom.js";
import { field, form, input } from "../widgets/controls.js";

export function signInPage(done) {
  async function signIn(values) {
    const key = values.key.trim();
    await request("GET", "versions?limit=1", null, key).catch((error) => {
      throw error.status === 401 ? new Error("That is not the admin key.") : error;
    });
    session.start(key);
    done();
  }
  const box = input("key", "", {
    type: "password",
    autofocus: true,
    autocomplete: "current-password",
    pattern: "[ -~]+",
  });
  return form(
    ".card.stack.narrow",
    signIn,
    field("Admin key", box),
    h("p.muted", "Run ", h("code", "tripletalk key"), " on the server to see it. It is kept until you close this tab."),
    h("div.buttons", h("button.primary", "Sign in")),
  );
}
