import { kindIcon } from "../graph/card.js";
import { splitName } from "../graph/model.js";
import { link } from "../routes.js";
import { h } from "../ui/dom.js";
import { words } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { choices, nothing, table } from "../ui/parts.js";
import { badge } from "../ui/states.js";
import { columnLink, lineageTab } from "./lineage.js";
import { qualityTab } from "./quality.js";
import { queryTab } from "./query.js";

/**
 * @typedef {import("../routes.js").Route} Route
 * @typedef {import("../graph/model.js").Vertex} Vertex
 * @typedef {import("./lineage.js").Trace} Trace
 */

/** @param {Route} route @param {Vertex} vertex @param {Trace} [trace] */
export function datasetPanel(route, vertex, trace) {
  const { dataset, state } = vertex;
  const close = { class: "button close", href: link(route, { dataset: "", column: "" }), "aria-label": "Close" };
  return h(
    "section",
    { class: "dataset" },
    h(
      "header",
      {},
      h(
        "div",
        { class: "title" },
        kindIcon(dataset),
        h("h2", {}, splitName(dataset).short),
        state && badge(state),
        h("a", close, icon("close")),
      ),
      h("small", {}, `${words(dataset.kind)} · ${dataset.name}`),
      dataset.comment && h("p", {}, dataset.comment),
    ),
    h("nav", { class: "tabs" }, choices(route, "tab", ["Query", "Schema", "Quality", "Lineage"])),
    h("div", { class: "tab" }, tab(route, vertex, trace)),
  );
}

/** @param {Route} route @param {Vertex} vertex @param {Trace} [trace] */
function tab(route, vertex, trace) {
  const { dataset } = vertex;
  const unknown = !dataset.columns.length && nothing("Its columns are not known.");
  switch (route.params.tab) {
    case "schema":
      return unknown || schemaTab(route, dataset);
    case "quality":
      return qualityTab(vertex);
    case "lineage":
      return lineageTab(route, dataset, trace) || unknown;
    default:
      return queryTab(vertex);
  }
}

/** @param {Route} route @param {Dataset} dataset */
function schemaTab(route, { name: dataset, columns }) {
  return table(
    ["Column", "Type"],
    columns.map(({ name, type, comment }) => [
      [columnLink(route, { dataset, column: name }), h("small", {}, comment)],
      h("code", {}, type),
    ]),
  );
}
