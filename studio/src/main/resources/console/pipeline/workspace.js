import { datasetIndex } from "../dataset/index.js";
import { datasetPanel } from "../dataset/panel.js";
import { graphCanvas } from "../graph/canvas.js";
import { traceColumn } from "../graph/lineage.js";
import { around, buildModel } from "../graph/model.js";
import { amend, go } from "../routes.js";
import { h, patch } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { choices, follow, note } from "../ui/parts.js";
import { omission } from "./history.js";

/** How far from the selected dataset each value of the parameter focus looks. */
const STEPS = new Map([
  ["neighbours", 1],
  ["connected", Infinity],
]);

/** The graph with its tools, and beside it the datasets or the selected one. */
export function workspace() {
  const canvas = graphCanvas((dataset) => go({ dataset, column: "", search: "" }));
  const search = h("input", {
    type: "search",
    name: "search",
    placeholder: "Find a dataset",
    "aria-label": "Find a dataset",
  });
  const focus = h("nav", { class: "segments", "aria-label": "Focus" });
  const notes = h("div", { class: "graph-notes" });
  const side = h("aside", { class: "side" });
  const zoom = h(
    "div",
    { class: "zoom" },
    tool("minus", "Zoom out", () => canvas.zoom(1 / 1.4)),
    tool("plus", "Zoom in", () => canvas.zoom(1.4)),
    tool("frame", "Show everything", canvas.fit),
  );
  const legend = h("div", { class: "legend" }, h("i"), "stream", h("i", { class: "batch" }), "whole read");
  const tools = h("div", { class: "tools" }, search, focus, legend, zoom);
  /** @type {string[]} */
  let names = [];
  /** @param {string} text */
  const matching = (text) => names.filter((name) => name.toLowerCase().includes(text.trim().toLowerCase()));

  search.addEventListener("input", () => amend({ search: search.value, dataset: "", column: "" }));
  search.addEventListener("keydown", ({ key }) => {
    const [dataset] = matching(search.value);
    if (key === "Enter" && dataset) {
      search.blur();
      go({ dataset, search: "" });
    }
  });

  return {
    element: h("div", { class: "workspace" }, h("div", { class: "stage" }, tools, notes, canvas.element), side),
    close: canvas.close,

    /** @param {import("../routes.js").Route} route @param {import("./loader.js").Snapshot} snapshot */
    show(route, { graph, update }) {
      const { dataset = "", column, tab, search: text = "" } = route.params;
      const status = update.value?.status;
      const model = buildModel(graph.value?.datasets ?? [], status?.flows ?? []);
      const selected = model.vertices.get(dataset);
      const steps = selected && STEPS.get(route.params.focus ?? "");
      const trace = selected && tab === "lineage" && column ? traceColumn(model, { dataset, column }) : undefined;
      names = [...model.vertices.keys()];
      const lit = trace?.datasets ?? new Set(matching(text));

      follow(search, text);
      patch(focus, selected && choices(route, "focus", ["All", "Neighbours", "Connected"]));
      patch(
        notes,
        note(graph.refusal && `The graph is not shown. ${graph.refusal}`),
        note(
          !graph.value && !graph.refusal && "The graph comes with the first update that finds the definition valid.",
        ),
        note(Boolean(graph.value && dataset && !selected) && `The graph has no dataset ${dataset}.`),
        status && note(omission(status)),
      );
      patch(side, selected ? datasetPanel(route, selected, trace) : datasetIndex(route, model, lit));
      canvas.show(steps ? around(model, dataset, steps) : model, selected?.dataset.name, (name) => lit.has(name));
    },
  };
}

/** @param {import("../ui/icons.js").IconName} picture @param {string} title @param {() => void} action */
function tool(picture, title, action) {
  const button = h("button", { type: "button", title, "aria-label": title }, icon(picture));
  button.addEventListener("click", action);
  return button;
}
