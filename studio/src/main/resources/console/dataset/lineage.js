import { link } from "../routes.js";
import { h } from "../ui/dom.js";
import { table } from "../ui/parts.js";

/**
 * @typedef {import("../routes.js").Route} Route
 * @typedef {ReturnType<typeof import("../graph/lineage.js").traceColumn>} Trace
 */

/** @param {Route} route @param {ColumnName} name */
export function columnLink(route, { dataset, column }) {
  return h("a", { href: link(route, { dataset, column, tab: "lineage" }) }, column);
}

/**
 * One column's whole lineage, or else the direct sources of every column.
 * @param {Route} route
 * @param {Dataset} dataset
 * @param {Trace} [trace]
 */
export function lineageTab(route, dataset, trace) {
  if (trace) {
    const back = h("a", { href: link(route, { column: "" }) }, "All columns");
    return [
      h("div", { class: "title trace" }, h("h3", {}, route.params.column), back),
      h("h4", {}, "Comes from"),
      tree(route, trace.upstream) || h("p", { class: "muted" }, "No other column."),
      h("h4", {}, "Goes into"),
      tree(route, trace.downstream) || h("p", { class: "muted" }, "No column of this pipeline."),
    ];
  }
  const rows = dataset.columns.map(({ name, sources }) => [
    columnLink(route, { dataset: dataset.name, column: name }),
    sources.map((source) => qualified(route, source)),
  ]);
  return rows.length > 0 && table(["Column", "Computed from"], rows);
}

/** @param {Route} route @param {ColumnName} name */
function qualified(route, name) {
  return h("div", { class: "source" }, columnLink(route, name), " ", h("small", {}, name.dataset));
}

/** @param {Route} route @param {import("../graph/lineage.js").Branch[]} branches @returns {HTMLElement | false} */
function tree(route, branches) {
  const items = branches.map((branch) => h("li", {}, qualified(route, branch), tree(route, branch.next)));
  return items.length > 0 && h("ul", { class: "tree" }, items);
}
