import { h } from "../ui/dom.js";
import { number, place } from "../ui/format.js";
import { nothing } from "../ui/parts.js";

/** Rounded down, so that one failed row in a million does not read as 100%. */
const share = (/** @type {number} */ part) => `${Math.floor(part * 1000) / 10}%`;

/** Each rule, with its counts in the shown update. @param {import("../graph/model.js").Vertex} vertex */
export function qualityTab({ dataset, rules }) {
  const names = new Set([...dataset.expectations.map((rule) => rule.name), ...rules.keys()]);
  if (!names.size) {
    return nothing("It has no expectations.");
  }
  return [...names].map((name) => {
    const definition = dataset.expectations.find((rule) => rule.name === name);
    const { action = definition?.action, passed = 0, failed = 0 } = rules.get(name) ?? {};
    const judged = passed + failed;
    return h(
      "article",
      { class: "rule" },
      h(
        "div",
        { class: "title" },
        h("h3", {}, name),
        h("span", { class: "label" }, action),
        judged > 0 && h("strong", { class: "share" }, share(passed / judged)),
      ),
      definition && h("code", {}, definition.condition),
      judged > 0 && h("progress", { max: judged, value: passed, "aria-label": "Rows that passed" }),
      h(
        "div",
        { class: "rule-foot" },
        h(
          "small",
          {},
          judged ? `${number(passed)} passed · ${number(failed)} failed` : "No rows counted in this update",
        ),
        definition && h("small", {}, place(definition.place)),
      ),
    );
  });
}
