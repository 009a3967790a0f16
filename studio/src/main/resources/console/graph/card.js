import { h } from "../ui/dom.js";
import { count, shortNumber, words } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { badge } from "../ui/states.js";
import { splitName } from "./model.js";

/** @type {Record<string, import("../ui/icons.js").IconName>} */
const KINDS = {
  StreamingTable: "stream",
  View: "eye",
  Sink: "exit",
  Quarantine: "shield",
  Files: "folder",
  Source: "enter",
};

/** @param {Dataset} dataset */
export const kindIcon = ({ kind }) => icon(KINDS[kind] ?? "table");

/** What a dataset's card in the graph says. @param {import("./model.js").Vertex} vertex */
export function card({ dataset, state, rows, rules }) {
  const { parent, short } = splitName(dataset);
  const violations = [...rules.values()].reduce((sum, rule) => sum + rule.failed, 0);
  return [
    h(
      "div",
      { class: "card-title" },
      kindIcon(dataset),
      h("strong", { class: "clipped" }, short),
      violations > 0 && h("span", { class: "violations warn" }, icon("warning"), shortNumber(violations)),
    ),
    h("small", { class: "clipped" }, words(dataset.kind), parent && ` · ${parent}`),
    h(
      "div",
      { class: "card-state" },
      state && badge(state),
      rows !== undefined && h("span", { class: "rows" }, count(rows, "row", shortNumber)),
    ),
  ];
}
