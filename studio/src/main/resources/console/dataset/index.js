import { kindIcon } from "../graph/card.js";
import { splitName } from "../graph/model.js";
import { link } from "../routes.js";
import { h } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { badge } from "../ui/states.js";

/**
 * The graph as a list, failures first. It is also the way in for a keyboard or a screen reader.
 * @param {import("../routes.js").Route} route
 * @param {import("../graph/model.js").Model} model
 * @param {Set<string>} found
 */
export function datasetIndex(route, { vertices }, found) {
  const listed = [...vertices.values()]
    .filter(({ dataset }) => found.has(dataset.name))
    .sort((a, b) => Number(b.state === "Failed") - Number(a.state === "Failed"));
  const entries = listed.map(({ dataset, state, rows }) => {
    const { parent, short } = splitName(dataset);
    return h(
      "a",
      { href: link(route, { dataset: dataset.name, column: "", search: "" }), title: dataset.name },
      kindIcon(dataset),
      h("span", {}, h("strong", { class: "clipped" }, short), h("small", { class: "clipped" }, parent)),
      h("small", {}, rows !== undefined && count(rows, "row")),
      state && badge(state),
    );
  });
  const share = listed.length < vertices.size ? `${listed.length} of ` : "";
  return h("nav", { class: "dataset-index" }, h("h2", {}, share + count(vertices.size, "dataset")), entries);
}
