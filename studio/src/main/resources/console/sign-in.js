import { token } from "./api.js";
import { h } from "./ui/dom.js";

/** @param {() => void} onToken @returns {import("./main.js").Page} */
export function signInPage(onToken) {
  const input = h("input", {
    type: "password",
    name: "token",
    required: true,
    autocomplete: "off",
    pattern: String.raw`\s*[!-~]+\s*`,
    title: "A token is one word of ASCII characters.",
  });
  const form = h(
    "form",
    { class: "sign-in surface" },
    h("h1", {}, "Sign in"),
    h("p", { class: "muted" }, "You will see what Kubernetes lets your token see. The token stays in this tab."),
    h("label", { class: "field" }, "Kubernetes token", input),
    h("button", { class: "primary" }, "Sign in"),
    h("p", { class: "muted" }, "To see everything, as the cluster's administrator:"),
    h("code", {}, "kubectl create token millrace --namespace millrace --audience millrace-console"),
    h("p", { class: "muted" }, "For any other service account:"),
    h("code", {}, "kubectl create token NAME --audience millrace-console"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    token.set(input.value.trim());
    form.reset();
    onToken();
  });
  return { element: form, show: async () => {} };
}
