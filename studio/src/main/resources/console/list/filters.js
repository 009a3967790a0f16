import { amend } from "../routes.js";
import { h, patch } from "../ui/dom.js";
import { follow } from "../ui/parts.js";

const TYPING_MILLIS = 250;

/** The controls above the list. Each is named after the parameter that it sets. */
export function filters() {
  const search = h("input", { type: "search", name: "search", placeholder: "Part of a name", maxlength: 253 });
  const selector = h("input", { type: "search", name: "selector", placeholder: "team=sales, env in (dev,prod)" });
  const namespace = h("select", { name: "namespace" });
  const serviceAccount = h("select", { name: "serviceAccount" });
  const element = h(
    "search",
    { class: "filters" },
    h("label", { class: "field" }, "Name", search),
    h("label", { class: "field" }, "Label selector", selector),
    h("label", { class: "field" }, "Namespace", namespace),
    h("label", { class: "field" }, "Service account", serviceAccount),
  );

  let timer = 0;
  for (const input of [search, selector]) {
    input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(
        () => element.isConnected && amend({ search: search.value, selector: selector.value, page: "" }),
        TYPING_MILLIS,
      );
    });
  }
  for (const select of [namespace, serviceAccount]) {
    select.addEventListener("change", () => amend({ [select.name]: select.value, page: "" }));
  }

  return {
    element,
    /** @param {Record<string, string>} params @param {PipelineList} [list] */
    show(params, list) {
      follow(search, params.search);
      follow(selector, params.selector);
      if (list) {
        offer(namespace, list.namespaces, params.namespace);
        offer(serviceAccount, list.serviceAccounts, params.serviceAccount);
      }
    },
  };
}

/** @param {HTMLSelectElement} select @param {string[]} values */
function offer(select, values, chosen = "") {
  patch(
    select,
    [...new Set(["", ...values, chosen])].map((value) => h("option", { value }, value || "All")),
  );
  if (select.value !== chosen) {
    select.value = chosen;
  }
}
